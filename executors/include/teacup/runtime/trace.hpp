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
    /// The receiver.
    int task;
    /// How far it has come.
    State state = State::Queued;
  };

  /// Its number among the topology's tuples, from 1.
  std::uint64_t id = 0;
  ///@{
  /// Where it was emitted.
  int task = 0;
  std::string component;
  std::string stream;
  ///@}
  /// What it holds.
  Values values;
  /// Null unless it roots a tree.
  Value messageId = {};
  /// Its anchors or, if it has none, the tuple that was being executed.
  std::vector<std::uint64_t> parents = {};
  /// Whether its parents are anchors.
  bool anchored = false;
  /// The tuples that are anchored to it.
  std::vector<std::uint64_t> children = {};
  /// One for each receiver, and one more for each duplicate.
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
    /// One of the user's.
    Timer,
    /// An exception, or reportError().
    Error
  };

  /// What has happened.
  Kind kind;
  /// On the cluster's clock.
  TimePoint time;
  /// The task that it has happened to.
  int task;
  /// A TupleRecord's id, or 0.
  std::uint64_t tuple = 0;
  /// How long an Execute or a Tick took.
  Duration duration = {};
  /// The event as a sentence.
  std::string text = {};
  /// Its place among all events of its topology, from 1.
  std::uint64_t number = 0;

  /// Member by member.
  bool operator==(const TraceEvent&) const = default;
};

/// Which events LocalCluster::findEvents() is to give.
struct EventQuery {
  /// It gives the latest so many.
  std::size_t most = SIZE_MAX;
  /// Only those with a lower number.
  std::uint64_t before = UINT64_MAX;
  /// Only those whose text has this in it.
  std::string containing = {};
  /// Only those of these kinds; if there is none, of all.
  std::vector<TraceEvent::Kind> kinds = {};
};

/// What a task did in one step of a simulation.
struct TaskTurn {
  /// Counts the turns of its topology in which a task had something to do. 0 before the first.
  std::uint64_t number = 0;
  /// The task's id.
  int task = 0;
  /// The turn as a sentence.
  std::string text = {};
  /// The events from this number on are the turn's.
  std::uint64_t firstEvent = 0;
};

/// A spout tuple that has had neither ack nor fail.
struct PendingTree {
  /// The task that has emitted it.
  int spoutTask;
  /// As the spout gave it.
  Value messageId;
  /// The TupleRecord at its root.
  std::uint64_t tuple;
  /// What it waits for.
  std::string reason;
};

}  // namespace teacup
