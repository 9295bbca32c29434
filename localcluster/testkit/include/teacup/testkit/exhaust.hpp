#pragma once

#include <teacup/testkit/explore.hpp>

namespace teacup::testkit {

struct ExhaustOptions {
  /// The search may run this many schedules.
  std::uint64_t schedules = 20'000;
  /// A schedule that takes more steps fails.
  std::uint64_t stepLimit = 100'000;
  ///@{
  /// These mean what they do in ExploreOptions.
  std::string replayFile = {};
  std::string replayFrom = {};
  ///@}
};

/// Says how far an exhaustive search has got.
struct Proof {
  /// It is true if the search has run every order, and all have passed.
  bool complete = false;
  /// This many distinct orders have passed.
  std::uint64_t orders = 0;
  /// This many schedules have run. In a cycle, or where the order of acks matters, some lead to no new order.
  std::uint64_t schedules = 0;
  /// If an order has failed, this is its shrunk run.
  std::optional<Counterexample> failure = {};
  /// It says "all 8 orders pass", or how far the search got, or it is the failure's report.
  std::string report = {};
  /// If the search has come to its end, this says which parts of the job never ran.
  Coverage coverage = {};
};

/// Runs completeTopology() and `check` once for each distinct order in which the tasks can receive their tuples and
/// timers, and for each way in which a shuffle can deal the tuples out. It takes no faults.
///
/// It assumes that tasks share no memory, that time passes only while all of them wait, and that `check` does not
/// depend on how the emits of different tasks are interleaved.
[[nodiscard]] Proof exhaust(const StormTopology& topology, const CompleteOptions& run, const Check& check,
                            const ExhaustOptions& options = {});
/// Calls exhaust(), and throws ExplorationFailure for a failure, and teacup::Error if it cannot run every order.
Proof prove(const StormTopology& topology, const CompleteOptions& run, const Check& check,
            const ExhaustOptions& options = {});

}  // namespace teacup::testkit
