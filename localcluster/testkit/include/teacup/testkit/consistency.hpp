#pragma once

#include <teacup/testkit/explore.hpp>

namespace teacup::testkit {

/// Names something that a topology puts out, and says how two runs are compared on it. By default they are compared
/// as bags: the same tuples, each as often, in any order.
struct Output {
  enum class Kind { Emitted, Received, State };
  enum class Compare { AsBag, InOrder, AsSet, LastByKey };

  /// Names what a component emits. Exactly once, that is without what a rollback has undone.
  static Output emittedBy(std::string component, std::string_view stream = kDefaultStream) {
    return {Kind::Emitted, std::move(component), std::string(stream)};
  }
  /// Names what a bolt is given, repeats included. For a BaseTwoPhaseCommitBolt, that is what it has had in
  /// committed transactions.
  static Output receivedBy(std::string bolt) { return {Kind::Received, std::move(bolt)}; }
  /// Names the committed entries of all of a component's tasks, as tuples with the fields "key" and "value".
  static Output stateOf(std::string component) { return {Kind::State, std::move(component)}; }

  /// Both runs must have the same tuples in the same order.
  Output inOrder() const { return {kind, component, stream, Compare::InOrder}; }
  /// Both runs must have the same tuples, however often each comes.
  Output asSet() const { return {kind, component, stream, Compare::AsSet}; }
  /// Both runs must have the same last tuple for each key, as in a table that takes upserts.
  Output lastByKey(Fields fields) const { return {kind, component, stream, Compare::LastByKey, std::move(fields)}; }

  Kind kind = Kind::Emitted;
  std::string component = {};
  /// Only Kind::Emitted uses it.
  std::string stream = std::string(kDefaultStream);
  Compare compare = Compare::AsBag;
  /// Only Compare::LastByKey uses it.
  Fields key = {};
};

struct ConsistencyOptions {
  /// These outputs are compared. By default the kit compares, as bags, each stream that has no subscriber, the
  /// state of each stateful bolt, and what each other bolt receives that emits nothing in the plain run.
  std::vector<Output> outputs = {};
  /// If it is set, half of the schedules have faults: those of CompleteOptions::faults or, if there are none, a
  /// crash, a drop and a duplicate anywhere. Mocked tuples that fail are then emitted again.
  bool underFaults = true;
  int schedules = 1000;
  /// A schedule that takes more steps fails.
  std::uint64_t stepLimit = 100'000;
  ///@{
  /// These mean what they do in ExploreOptions.
  std::string replayFile = {};
  std::string replayFrom = {};
  int shrinkRuns = ExploreOptions().shrinkRuns;
  ///@}
};

/// This test needs no expected values. It runs the topology once, plainly, and then under many schedules, in which
/// time passes while tasks work. It returns the first run whose outputs differ from the plain run's, shrunk. Each
/// run keeps its state in memory, whatever provider the topology names.
[[nodiscard]] std::optional<Counterexample> findInconsistency(const StormTopology& topology,
                                                              const CompleteOptions& run,
                                                              const ConsistencyOptions& options = {});
/// Calls findInconsistency(), and throws ExplorationFailure with the report if there is one.
void checkConsistency(const StormTopology& topology, const CompleteOptions& run,
                      const ConsistencyOptions& options = {});

}  // namespace teacup::testkit
