#pragma once

#include "services/operator_runtime.hpp"

namespace teacup::detail {

/// What the wrappers that take checkpoints need in order to stop, inspect and restart their task.
class CheckpointService {
 public:
  /// How often a tuple from that task has gone missing or come twice, as of the input at hand. It is counted only
  /// if the topology's Coordination numbers its records.
  virtual std::uint64_t flawsInInputFrom(int task) const = 0;
  virtual std::uint64_t failedInputs() const = 0;
  /// For a wrapper that drops or puts aside what some tasks send: `passes` says whether it takes that task's now.
  virtual void gateInput(std::function<bool(int sender)> passes) = 0;
  /// While it is paused, a spout is not polled.
  virtual void pauseSpout(bool paused) = 0;
  /// Whether a simulator wants the next checkpoint at once.
  virtual bool hurriesCheckpoint() = 0;
  /// When the present call has returned, the task is made anew, as after a crash.
  virtual void restart() = 0;
  /// Does for a wrapper what TopologyContext::setBusy does for the user's component.
  virtual void setWorking(bool working) = 0;
  virtual bool isUserBusy() const = 0;
  /// Tells the reports that this task has just stored a checkpoint.
  virtual void noteCheckpoint(std::int64_t txid) = 0;
  /// These two let the reports tell which of the task's work a rollback has undone.
  virtual void notePrepared(std::int64_t txid) = 0;
  virtual void noteReturnTo(std::int64_t txid) = 0;
  /// For a wrapper that starts its component late. The fibers that `start` launches are no work in hand.
  virtual void runStart(const std::function<void()>& start) = 0;

 protected:
  ~CheckpointService() = default;
};

}  // namespace teacup::detail
