#pragma once

#include "executors/src/observing/journal.hpp"
#include "executors/src/routing/router.hpp"

namespace teacup {

/// All that watches one task: the journal, the debug log and the task hooks. Unless active(), it is not called.
class Observer {
 public:
  Observer(const TopologyLayout& layout, int task, const Scheduler& scheduler, const Log& log, Journal* journal)
      : layout_(layout), task_(task), scheduler_(scheduler), log_(log), journal_(journal) {}

  bool active() const { return active_; }
  void start(bool debug);
  void addHook(std::unique_ptr<ITaskHook> hook);
  void cleanUpHooks();
  /// Drops the hooks.
  void forget(bool died);

  /// Returns the tuple's trace id, or 0.
  std::uint64_t emitted(const Route& route, ValuesView values, Anchors anchors, const Value& messageId,
                        std::uint64_t root);
  void executing(const Tuple& input);
  void executed(const Tuple& input);
  /// Before the tuple is marked.
  void answering(const Tuple& input, bool ack);
  void treeAnswered(TraceEvent::Kind kind, std::uint64_t root, const Value& messageId);
  void struck(TraceEvent::Kind fault, int receiver, std::uint64_t tuple);
  void error(std::string_view message);

 private:
  void debug(const std::string& what) const;
  void findParents(TupleRecord& tuple, Anchors anchors);

  bool active_ = false;
  bool debug_ = false;
  const TopologyLayout& layout_;
  int task_;
  const Scheduler& scheduler_;
  const Log& log_;
  Journal* journal_;
  std::vector<std::unique_ptr<ITaskHook>> hooks_;
  const Tuple* input_ = nullptr;
  TimePoint inputSince_;
};

}  // namespace teacup
