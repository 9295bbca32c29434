#pragma once

#include <teacup/runtime/trace.hpp>

#include <deque>
#include <mutex>
#include <set>

#include "graph/layout.hpp"
#include "tracing/log.hpp"
#include "warn_once.hpp"

namespace teacup {

/// The latest tuples and events of a topology, without a lock of its own.
struct History {
  const TopologyLayout& layout;
  std::deque<TupleRecord> tuples = {};
  std::deque<TraceEvent> events = {};  // Only those that no tuple explains have a text.
  /// This maps a tree's id to its first tuple.
  std::map<std::uint64_t, std::uint64_t> pending = {};
  /// This maps a task to the tuple that it is executing.
  std::map<int, std::uint64_t> executing = {};
  /// This maps a task to the times at which the user's timers are due.
  std::map<int, std::multiset<TimePoint>> timers = {};
  /// This was the latest tuple at the latest death of a task.
  std::uint64_t lastTupleBeforeADeath = 0;
  /// Its text lacks the task.
  TaskTurn lastTurn = {};

  const TupleRecord* find(std::uint64_t id) const {
    if (tuples.empty() || id < tuples.front().id || id > tuples.back().id) return nullptr;
    return &tuples[id - tuples.front().id];
  }
  TupleRecord* find(std::uint64_t id) { return const_cast<TupleRecord*>(std::as_const(*this).find(id)); }
};

/// Returns whether the topology has a Journal.
bool keepsExplanations(const TopologyLayout& layout);

/// Records what happens to each tuple, when explanations are on. Any thread may call it.
class Journal {
 public:
  Journal(const TopologyLayout& layout, const Log& log, std::size_t limit)
      : history_{layout}, log_(log), limit_(limit) {}
  ~Journal();

  /// Numbers the tuple. `root` is the tree that it starts, or 0.
  std::uint64_t emitted(TupleRecord tuple, std::uint64_t root, TimePoint now);
  /// Records an event, and moves the delivery that it concerns to its next state.
  void note(const TraceEvent& event);
  /// An Execute or a Tick is over.
  void finished(int task, TimePoint now);
  void beginTurn(int task, std::string_view action);
  void timerSet(int task, TimePoint due);
  void timerRuns(int task, TimePoint due, TimePoint now);
  /// The task's component is gone.
  void forget(int task);
  void lost(int task, std::uint64_t tuple);
  void answered(TraceEvent::Kind kind, std::uint64_t root, const Value& messageId, TimePoint now);
  /// A bolt has emitted while it was executing a tuple of a tree.
  void noteAnchoring(int task, bool anchored);
  /// Warns once for each kind of mistake and component.
  void warn(int task, std::string_view kind, const std::string& message);

  std::vector<std::string> warnings() const;
  /// Returns why the latest trees timed out.
  std::vector<std::string> timeouts() const;
  /// Calls `reader` with the history, under the lock.
  template <class Reader>
  auto read(const Reader& reader) const {
    const std::scoped_lock lock(mutex_);
    return reader(history_);
  }

 private:
  void append(const TraceEvent& event);
  void move(int task, std::uint64_t tuple, TupleRecord::State from, TupleRecord::State to);
  void noteTimeout(std::uint64_t root);
  std::vector<std::string> anchoringWarnings() const;

  mutable std::mutex mutex_;
  History history_;
  const Log& log_;
  std::size_t limit_;
  std::size_t heldBytes_ = 0;
  std::uint64_t lastId_ = 0;
  std::uint64_t eventCount_ = 0;
  std::map<int, std::uint64_t> executing_;  // This maps a task to the number of its open event.
  std::map<std::string, bool> everAnchors_;
  std::map<std::string, WarnOnce> warnedByComponent_;
  std::vector<std::string> warnings_;
  std::deque<std::string> timeouts_;
};

}  // namespace teacup
