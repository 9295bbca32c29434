#pragma once

#include <teacup/testkit/explore.hpp>

namespace teacup::testkit {

/// Something that a topology puts out, and how two runs' are compared. By default that is as a bag: the same
/// tuples, each as often, in any order.
struct Output {
  /// Where it is taken from.
  enum class Kind { Emitted, Received, State };
  /// When two runs' count as equal.
  enum class Compare { AsBag, InOrder, AsSet, LastByKey };

  /// What a component emits. Exactly once, that is without what a rollback has undone.
  static Output emittedBy(std::string component, std::string_view stream = kDefaultStream) {
    return {Kind::Emitted, std::move(component), std::string(stream)};
  }
  /// What a bolt is given, repeats included. For a BaseTwoPhaseCommitBolt, what it has had in committed
  /// transactions.
  static Output receivedBy(std::string bolt) { return {Kind::Received, std::move(bolt)}; }
  /// The committed entries of all of a component's tasks, as tuples with the fields "key" and "value".
  static Output stateOf(std::string component) { return {Kind::State, std::move(component)}; }

  /// The same tuples in the same order.
  Output inOrder() const { return {kind, component, stream, Compare::InOrder}; }
  /// The same tuples, however often each comes.
  Output asSet() const { return {kind, component, stream, Compare::AsSet}; }
  /// The same last tuple for each key, as in a table that takes upserts.
  Output lastByKey(Fields fields) const { return {kind, component, stream, Compare::LastByKey, std::move(fields)}; }

  /// Where it is taken from.
  Kind kind = Kind::Emitted;
  /// Whose it is.
  std::string component = {};
  /// For what is emitted.
  std::string stream = std::string(kDefaultStream);
  /// When two runs' count as equal.
  Compare compare = Compare::AsBag;
  /// For LastByKey.
  Fields key = {};
};

/// For checkConsistency() and findInconsistency().
struct ConsistencyOptions {
  /// What to compare. By default, as bags: each stream that has no subscriber, the state of each stateful bolt, and
  /// what each other bolt receives that emits nothing in the plain run.
  std::vector<Output> outputs = {};
  /// Whether half of the schedules have faults: those of CompleteOptions::faults or, if there are none, a crash, a
  /// drop and a duplicate anywhere. Mocked tuples that fail are then emitted again.
  bool underFaults = true;
  /// How many it runs.
  int schedules = 1000;
  /// For each of them.
  std::uint64_t stepLimit = 100'000;
  /// As for explore().
  std::string replayFile = {};
  /// As for explore().
  std::string replayFrom = {};
  /// As for explore().
  int shrinkRuns = ExploreOptions().shrinkRuns;
};

/// A test with no expected values. It runs the topology once, plainly, and then under many schedules, in which time
/// passes while tasks work. It returns the first run whose outputs differ from the plain run's, shrunk. Each run
/// keeps its state in memory, whatever provider the topology names.
[[nodiscard]] std::optional<Counterexample> findInconsistency(const StormTopology& topology,
                                                              const CompleteOptions& run,
                                                              const ConsistencyOptions& options = {});
/// findInconsistency(), which throws ExplorationFailure with the report if there is one.
void checkConsistency(const StormTopology& topology, const CompleteOptions& run,
                      const ConsistencyOptions& options = {});

}  // namespace teacup::testkit
