#pragma once

#include <teacup/time.hpp>
#include <teacup/values/values.hpp>

#include <cstdint>
#include <optional>

namespace teacup {

/// An emitted tuple, as the explanations remember it.
struct TupleRecord {
  /// What has become of it at one receiver.
  enum class State { Queued, Received, Acked, Failed, Dropped, Lost };
  /// Its way to one receiver.
  struct Delivery {
    int task;
    State state = State::Queued;
    /// If its tree has timed out, this was the state at that moment.
    std::optional<State> atTimeout = {};
    /// It is true if the tuple came too late for the receiver's windows.
    bool isLate = false;
  };

  /// A topology's tuples are numbered from 1.
  std::uint64_t id = 0;
  /// This task has emitted the tuple.
  int task = 0;
  std::string component;
  std::string stream;
  Values values;
  /// This is null unless it roots a tree.
  Value messageId = {};
  /// These are its anchors or, if it has none, the tuple that was being executed.
  std::vector<std::uint64_t> parents = {};
  /// This says whether its parents are anchors.
  bool anchored = false;
  /// These are the tuples that are anchored to it.
  std::vector<std::uint64_t> children = {};
  /// There is one for each receiver, and one more for each duplicate.
  std::vector<Delivery> deliveries = {};
};

/// One thing that has happened in a topology.
struct TraceEvent {
  /// Ack and Fail are a bolt's calls, the three of a tree reach a spout, and Drop, Delay and Duplicate are faults.
  enum class Kind {
    Emit,
    Execute,
    Tick,
    Ack,
    Fail,
    TreeAcked,
    TreeFailed,
    TreeTimedOut,
    Drop,
    Delay,
    Duplicate,
    Death,
    /// One of the user's timers has run.
    Timer,
    /// The component has thrown, or has called reportError().
    Error,
    /// A bolt has set or removed an entry of its state.
    StateChange,
    /// A window has fired.
    Firing,
    /// An input has come too late for a window.
    Late,
    /// The task's watermark has moved.
    Watermark,
    /// A checkpoint has been stored.
    Checkpoint,
    /// The topology, or a stateful spout, goes back to a checkpoint.
    Rollback
  };

  Kind kind;
  /// The time is on the cluster's clock.
  TimePoint time;
  int task;
  /// This is a TupleRecord's id, or 0.
  std::uint64_t tuple = 0;
  /// This is how long an Execute or a Tick took.
  Duration duration = {};
  /// This is the event as a sentence.
  std::string text = {};
  /// A topology's events are numbered from 1.
  std::uint64_t number = 0;

  bool operator==(const TraceEvent&) const = default;
};

/// Which events LocalCluster::findEvents() is to give.
struct EventQuery {
  /// It gives at most this many events, the latest ones.
  std::size_t most = SIZE_MAX;
  /// It gives only events with a lower number.
  std::uint64_t before = UINT64_MAX;
  /// It gives only events whose text contains this.
  std::string containing = {};
  /// It gives only events of these kinds, unless the list is empty.
  std::vector<TraceEvent::Kind> kinds = {};
  /// Without this, it leaves out the emits, executes and answers of the runtime's own tuples, such as barriers.
  bool withRuntimeTuples = true;
};

/// What a task did in one step of a simulation.
struct TaskTurn {
  /// This counts the turns of its topology in which a task had something to do. It is 0 before the first.
  std::uint64_t number = 0;
  int task = 0;
  /// This is the turn as a sentence.
  std::string text = {};
  /// The events from this number on are the turn's.
  std::uint64_t firstEvent = 0;
};

/// A spout tuple that has had neither ack nor fail.
struct PendingTree {
  int spoutTask;
  Value messageId;
  /// This is the TupleRecord at its root.
  std::uint64_t tuple;
  /// This says what the tree waits for.
  std::string reason;
};

}  // namespace teacup
