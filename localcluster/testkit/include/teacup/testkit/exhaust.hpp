#pragma once

#include <teacup/testkit/explore.hpp>

namespace teacup::testkit {

/// For exhaust() and prove().
struct ExhaustOptions {
  /// The budget: how many schedules it may run.
  std::uint64_t schedules = 20'000;
  /// For each of them.
  std::uint64_t stepLimit = 100'000;
  /// As for explore().
  std::string replayFile = {};
  /// As for explore().
  std::string replayFrom = {};
};

/// How far an exhaustive search has got.
struct Proof {
  /// Whether it has run every order, and all have passed.
  bool complete = false;
  /// The distinct orders that have passed.
  std::uint64_t orders = 0;
  /// The schedules that it has run. In a cycle, or where the order of acks matters, some lead to no new order.
  std::uint64_t schedules = 0;
  /// The order that failed, shrunk.
  std::optional<Counterexample> failure = {};
  /// "all 8 orders pass", or how far it got, or the failure's report.
  std::string report = {};
};

/// Runs completeTopology() and `check` once for each distinct order in which the tasks can receive their tuples and
/// timers, and for each way in which a shuffle can deal the tuples out. It takes no faults.
///
/// It assumes that tasks share no memory, that time passes only while all of them wait, and that `check` does not
/// depend on how the emits of different tasks are interleaved.
[[nodiscard]] Proof exhaust(const StormTopology& topology, const CompleteOptions& run, const Check& check,
                            const ExhaustOptions& options = {});
/// exhaust(), which throws ExplorationFailure for a failure, and teacup::Error if it cannot run every order.
Proof prove(const StormTopology& topology, const CompleteOptions& run, const Check& check,
            const ExhaustOptions& options = {});

}  // namespace teacup::testkit
