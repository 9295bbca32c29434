#pragma once

#include <teacup/testkit/explore.hpp>

namespace teacup::testkit {

/// The tuples that the mocked spouts have emitted in one run.
class RunInputs {
 public:
  explicit RunInputs(const std::map<GlobalStreamId, std::vector<Values>>& tuples) : tuples_(tuples) {}
  /// Throws teacup::Error for a stream that is not mocked.
  const std::vector<Values>& of(const std::string& spout, std::string_view stream = kDefaultStream) const;

 private:
  const std::map<GlobalStreamId, std::vector<Values>>& tuples_;
};

/// Names something that a topology puts out, and says how two runs are compared on it. By default they are compared
/// as bags: the same tuples, each as often, in any order. A result of a window or of a stream's aggregate is left
/// out if a later one replaces it.
struct Output {
  enum class Kind { Emitted, Received, State, Windows };
  enum class Compare { AsBag, InOrder, AsSet, LastByKey, AsTable };
  /// Returns the right tuples for those inputs.
  using Model = std::function<std::vector<Values>(const RunInputs& inputs)>;

  /// Names what a component emits. Exactly once, that is without what a rollback has undone.
  static Output emittedBy(std::string component, std::string_view stream = kDefaultStream) {
    return {Kind::Emitted, std::move(component), std::string(stream)};
  }
  /// Names what a bolt is given, repeats included. For a BaseTwoPhaseCommitBolt, that is what it has had in
  /// committed transactions.
  static Output receivedBy(std::string bolt) { return {Kind::Received, std::move(bolt)}; }
  /// Names the rows that a sink with a key is left with, after each input has replaced a row or been added to one.
  static Output tableOf(std::string sink) {
    return {.kind = Kind::Received, .component = std::move(sink), .compare = Compare::AsTable};
  }
  /// Names the committed entries of all of a component's tasks, as tuples with the fields "key" and "value".
  static Output stateOf(std::string component) { return {Kind::State, std::move(component)}; }
  /// Names the windows that a bolt fires, as tuples with the fields "key", "start", "end" and "content". The
  /// content is the aggregate, or a sorted list of the window's tuples.
  static Output windowsOf(std::string bolt) { return {Kind::Windows, std::move(bolt)}; }

  /// Both runs must have the same tuples in the same order.
  Output inOrder() const { return with(&Output::compare, Compare::InOrder); }
  /// Both runs must have the same tuples, however often each comes.
  Output asSet() const { return with(&Output::compare, Compare::AsSet); }
  /// Both runs must have the same last tuple for each key, as in a table that takes upserts.
  Output lastByKey(Fields fields) const {
    return with(&Output::compare, Compare::LastByKey).with(&Output::key, std::move(fields));
  }
  /// Compares two tuples with this function, or with another Tolerance.
  Output comparedBy(SameTuple function) const { return with(&Output::isSame, std::move(function)); }
  /// Compares each run with what this function returns, and not with a plain run.
  Output expecting(Model function) const { return with(&Output::model, std::move(function)); }

  Kind kind = Kind::Emitted;
  std::string component = {};
  /// Only Kind::Emitted uses it.
  std::string stream = std::string(kDefaultStream);
  Compare compare = Compare::AsBag;
  /// Only Compare::LastByKey uses it.
  Fields key = {};
  /// If this is not set, ConsistencyOptions::tolerance decides.
  SameTuple isSame = {};
  Model model = {};

 private:
  template <class Member>
  Output with(Member Output::*member, Member value) const {
    Output changed = *this;
    changed.*member = std::move(value);
    return changed;
  }
};

/// Says what the kit varies in a job's life. Where nothing is said, it varies what the job should not depend on.
struct LifeOptions {
  /// The spouts pause between records, sometimes for longer than the idle timeout. By default they do unless the
  /// job goes by the clock, through ticks, timers or windows.
  std::optional<bool> pace = {};
  /// The input is cut into several runs, and the job is restarted from checkpoints. By default it is if the job has
  /// state, and ConsistencyOptions::underFaults is set.
  std::optional<bool> runs = {};
  /// Bolts get other numbers of tasks. Only those bolts do that have several tasks, or only fields groupings.
  bool tasks = true;
};

struct ConsistencyOptions {
  /// These outputs are compared, and must be the same under faults too. By default the kit compares each stream
  /// that has no subscriber, the state of each stateful bolt, and what each bolt that emits nothing is given. Under
  /// faults, it asks of those only what the job's guarantee promises.
  std::vector<Output> outputs = {};
  /// If it is set, half of the schedules have faults: those of CompleteOptions::faults or, if there are none, a
  /// crash, a killed worker, a drop and a duplicate anywhere. Mocked tuples that fail are then emitted again.
  bool underFaults = true;
  int schedules = 1000;
  /// A schedule that takes more steps fails.
  std::uint64_t stepLimit = 100'000;
  ///@{
  /// These mean what they do in ExploreOptions.
  std::string replayFile = {};
  std::string replayFrom = {};
  int shrinkRuns = ExploreOptions().shrinkRuns;
  bool printsCoverage = true;
  ///@}
  LifeOptions varies = {};
  /// Its absolute part is multiplied by the greatest double in the input, since a sum's error grows with its terms.
  Tolerance tolerance = {};
};

/// This test needs no expected values. It runs the topology once, plainly, and then under many schedules, each with
/// a life of its own. It returns the first run whose outputs differ from the plain run's, shrunk. Each run keeps
/// its state in memory, whatever provider the topology names.
[[nodiscard]] std::optional<Counterexample> findInconsistency(const StormTopology& topology,
                                                              const CompleteOptions& run,
                                                              const ConsistencyOptions& options = {});
/// Calls findInconsistency(), and throws ExplorationFailure with the report if there is one. Otherwise it returns
/// what the schedules have covered.
Coverage checkConsistency(const StormTopology& topology, const CompleteOptions& run,
                          const ConsistencyOptions& options = {});

/// Checks that `next` goes on rightly from the state of `old`. In each schedule `old` gets the first part of the
/// input, and `next` gets its state and the rest. From then on, the outputs must be those that `next` gives if it
/// has had all of the input. It throws and returns as checkConsistency() does.
Coverage checkUpgrade(const StormTopology& old, const StormTopology& next, const CompleteOptions& run,
                      const ConsistencyOptions& options = {});

}  // namespace teacup::testkit
