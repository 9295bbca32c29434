#pragma once

#include "executors/src/acking/pending_trees.hpp"
#include "executors/src/tasks/component_task.hpp"

namespace teacup {

class SpoutTask final : public ComponentTask, private SpoutOutputCollector {
 public:
  SpoutTask(Environment& environment, int id);

 private:
  void open(const TaskCode& code, bool active) override;
  void closeInstance() override;
  void reset(bool died) override;
  void onActive(bool active) override;
  unsigned possibleWork() override;
  void perform(Work work, std::uint32_t calls) override;
  TimePoint nextDeadline() override;
  void onClock() override;

  TaskIds send(const Destination& to, ValuesView values, const Value& messageId) override;
  void finish() override;
  void waitForWake() override;
  void report(std::string_view message) override { ComponentTask::reportError(message); }

  bool mayEmit() const { return active_ && !finished_ && pending_.size() < maxPending_; }
  void poll(std::uint32_t calls);
  void idle();
  void readAnswers(std::uint32_t batches);
  void answer(std::uint64_t root, TraceEvent::Kind kind);
  [[gnu::noinline]] TaskIds sendSlowly(const Destination& to, ValuesView values, const Value& messageId,
                                       const int* chosen);
  void emitRouted(const Route& route, ValuesView values, const Value& messageId);
  void setFinished(bool finished);

  IRichSpout* spout_ = nullptr;
  bool opened_ = false;
  bool active_ = false;
  bool finished_ = false;
  bool emitted_ = false;
  std::size_t maxPending_ = SIZE_MAX;
  Duration pollInterval_{};
  TimePoint pollAt_;
  TimePoint idleSince_ = kNever;
  PendingTrees pending_;
  /// Without ackers a tree is complete at once, but its ack waits until the emitting call has returned.
  std::vector<std::uint64_t> complete_, completing_;
  // One tree at a time is timed.
  std::uint64_t timedRoot_ = 0;
  TimePoint timedSince_;
};

}  // namespace teacup
