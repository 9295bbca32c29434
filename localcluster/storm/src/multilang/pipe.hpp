#pragma once

#include <teacup/components/context.hpp>

#include <deque>
#include <thread>

#include "descriptor.hpp"
#include "multilang/framing.hpp"

namespace teacup::storm {

/// The child's side of the multi-language protocol. It takes standard input and output for itself; what the program
/// prints from then on goes to the worker's log.
class WorkerPipe {
 public:
  WorkerPipe();

  // From the serving thread.
  /// Empty after the deadline or an interrupt(), or once the worker has gone.
  std::optional<Value> receive(TimePoint deadline = kNever);
  /// The answer to an emit. Other messages wait for receive().
  std::vector<int> receiveTaskIds();
  bool isOpen() const { return open_; }
  /// Whether the worker has asked this process to end, and has not just died.
  static bool wasTerminated();
  /// Once the handshake is answered.
  void forwardPrints();
  /// From then on, slow user code does not make Storm miss the heartbeat that it expects within `timeout`.
  void beatWhileBusy(Duration timeout);

  // From any thread.
  void interrupt();
  /// The serving thread's messages leave when it next waits; another thread's, at once.
  void send(const Value& message);
  void log(LogLevel level, std::string_view message);
  void reportError(std::string_view message);
  void flush();

 private:
  bool onServingThread() const { return std::this_thread::get_id() == servingThread_; }
  std::optional<Value> read(TimePoint deadline, bool interruptible);
  void flushLocked();

  Descriptor input_, output_, interrupts_, prints_;
  std::thread::id servingThread_ = std::this_thread::get_id();
  MessageReader reader_;
  std::deque<Value> putOff_;
  bool open_ = true;
  std::atomic<bool> reading_{false};  // It orders nothing.
  std::mutex mutex_;
  std::string unsent_;
};

}  // namespace teacup::storm
