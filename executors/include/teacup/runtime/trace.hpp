#pragma once

#include <teacup/time.hpp>
#include <teacup/values/values.hpp>

#include <optional>

namespace teacup {

/// An emitted tuple, as the explanations remember it.
struct TupleRecord {
  enum class State { Queued, Received, Acked, Failed, Dropped, Lost };
  struct Delivery {
    int task;
    State state = State::Queued;
  };

  std::uint64_t id = 0;
  int task = 0;
  std::string component;
  std::string stream;
  Values values;
  /// Null unless it roots a tree.
  Value messageId = {};
  /// Its anchors or, if it has none, the tuple that was being executed.
  std::vector<std::uint64_t> parents = {};
  bool anchored = false;
  std::vector<std::uint64_t> children = {};
  std::vector<Delivery> deliveries = {};
};

struct TraceEvent {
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
    Death
  };

  Kind kind;
  TimePoint time;
  int task;
  /// A TupleRecord's id, or 0.
  std::uint64_t tuple = 0;
  /// How long an Execute or a Tick took.
  Duration duration = {};
  /// The event as a sentence.
  std::string text = {};

  bool operator==(const TraceEvent&) const = default;
};

/// A spout tuple that has had neither ack nor fail.
struct PendingTree {
  int spoutTask;
  Value messageId;
  /// The TupleRecord at its root.
  std::uint64_t tuple;
  /// What it waits for.
  std::string reason;
};

}  // namespace teacup
