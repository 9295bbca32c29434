#pragma once

#include "routing/router.hpp"
#include "tracing/journal.hpp"

namespace teacup {

/// All that watches one task: the journal, the debug log and the task hooks. It only looks. Unless active(), it is
/// not told of tuples.
class Observer {
 public:
  /// `log` and `journal` are null outside a local cluster.
  Observer(const TopologyLayout& layout, int task, const TopologyContext& clock, const Log* log, Journal* journal)
      : layout_(layout), task_(task), clock_(clock), log_(log), journal_(journal) {}

  bool hasJournal() const { return journal_ != nullptr; }
  bool active() const { return active_; }
  void start(bool debug);
  void addHook(std::unique_ptr<ITaskHook> hook);
  void cleanUpHooks();
  /// Drops the hooks, and tells the journal that the component is gone.
  void forget(bool died);

  /// Returns the tuple's trace id, or 0.
  std::uint64_t emitted(const Route& route, ValuesView values, Anchors anchors, const Value& messageId,
                        std::uint64_t root);
  void executing(const Tuple& input);
  void executed(const Tuple& input);
  /// The answer is on its way to the ackers.
  void answered(const Tuple& input, bool ack);
  void answeredAgain(const Tuple& input, bool ack);
  void treeAnswered(TraceEvent::Kind kind, std::uint64_t root, const Value& messageId);
  void error(std::string_view message);
  /// Records what an operator has done, if there is a journal.
  void note(TraceEvent::Kind kind, std::string sentence, std::uint64_t tuple = 0);
  // These record the user's timers, and need hasJournal().
  void timerSet(TimePoint due) { journal_->timerSet(task_, due); }
  void timerRuns(TimePoint due) { journal_->timerRuns(task_, due, clock_.now()); }

 private:
  void debug(const std::string& what) const;
  void answeredOne(const Tuple& input, bool ack);
  void findParents(TupleRecord& tuple, Anchors anchors);

  bool active_ = false;
  bool debug_ = false;
  const TopologyLayout& layout_;
  int task_;
  const TopologyContext& clock_;
  const Log* log_;
  Journal* journal_;
  std::vector<std::unique_ptr<ITaskHook>> hooks_;
  const Tuple* input_ = nullptr;
  TimePoint inputSince_;
};

/// Returns the warning for an anchor to a tuple that has had its answer.
std::string describeLateAnchor(const Tuple& anchor);

}  // namespace teacup
