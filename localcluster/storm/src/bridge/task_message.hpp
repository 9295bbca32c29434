#pragma once

#include <map>

#include "bridge/link.hpp"
#include "services/message_service.hpp"

// A message may hold a task's whole state, so between workers it goes in parts, of which a JVM holds only so many.
namespace teacup::storm {

struct TaskMessage {
  int sender;
  detail::Message values;
};

/// Returns a frame for each part of the message. `id` tells the message from the sender's other messages.
std::string framesOf(const TaskMessage& message, int receiver, std::uint64_t id);

/// Puts the parts of messages together. A message with a missing part is lost.
class MessageAssembler {
 public:
  /// Reads the rest of a frame, after its receiver. Returns the message if the frame held its last part.
  std::optional<TaskMessage> add(int receiver, WireReader& frame);

 private:
  struct Partial {
    std::uint64_t id = 0;
    std::string bytes;
  };
  std::map<std::pair<int, int>, Partial> partials_;
};

}  // namespace teacup::storm
