#pragma once

#include "services/operator_runtime.hpp"

namespace teacup::detail {

/// Its first value is its topic. It may be lost, doubled or overtaken, and one to a task that is down is lost.
using Message = std::shared_ptr<const ValueList>;

/// Messages from one task to another, spouts included, which travel beside the streams.
class MessageService {
 public:
  using Handler = std::function<void(int sender, const ValueList& message)>;

  virtual void send(int task, Message message) = 0;
  void send(int task, std::initializer_list<Value> values) {
    send(task, std::make_shared<const ValueList>(values));
  }
  /// Sends a message that wakes nobody. It waits until the receiver calls receive().
  virtual void leave(int task, Message message) = 0;
  /// The handler runs between two calls of the component.
  virtual void onMessage(std::string_view topic, Handler handler) = 0;
  /// Lets handlers run while a call waits, too. They must then not emit.
  virtual void receiveDuringWaits() = 0;
  /// Handles the messages that have come, after waiting up to `patience` for one.
  virtual void receive(Duration patience = {}) = 0;
  /// Takes the first message of one topic, and handles no other. It returns null if none comes in time. Call it
  /// only if the runtime is distributed.
  virtual Message await(std::string_view topic, Duration patience) = 0;

 protected:
  ~MessageService() = default;
};

}  // namespace teacup::detail
