#pragma once

#include "services/operator_runtime.hpp"

namespace teacup::detail {

/// For bolts that keep their input for a while and emit later, as windows, timers and combiners do.
class WindowService {
 public:
  /// A drain does not wait for the tuples that this task keeps.
  virtual void keepsTuplesOnPurpose() = 0;
  /// Call it in prepare() if the task may emit far more at once than it has just been given. From then on, the
  /// topology's trees do not time out merely because bolts are still working off their queues, or are waiting in an
  /// emit. Tuples that the task keeps still need keepAlive(), four times in each message timeout.
  virtual void emitsInBursts() = 0;
  /// Starts the timeouts of the tuple's trees again.
  virtual void keepAlive(const Tuple& kept) = 0;
  /// Counts a late tuple, which stands for that many elements. The task's first is logged, with what `describe`
  /// returns.
  virtual void noteLate(const Tuple& input, std::int64_t elements,
                        const std::function<std::string()>& describe) = 0;
  /// Whether the present drain is to end in the task's cleanup, or in that of a spout.
  virtual bool isAboutToStop() const = 0;
  /// If the input is over, asks for another round of onFlush.
  virtual void requestFlush() = 0;
  /// Calls `callback` once, when the bolt has executed all the input that has come. It replaces any earlier one.
  virtual void onInputDrained(std::function<void()> callback) = 0;

 protected:
  ~WindowService() = default;
};

}  // namespace teacup::detail
