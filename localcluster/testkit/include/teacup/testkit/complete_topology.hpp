#pragma once

#include <teacup/cluster/local_cluster.hpp>

namespace teacup::testkit {

/// How a test runs a topology.
struct CompleteOptions {
  /// By spout, what it emits on its default stream in place of its own tuples. Message ids count from 0.
  std::map<std::string, std::vector<Values>> mockedSources = {};
  /// TEACUP_SEED in the environment overrides it.
  std::uint64_t seed = 0;
  /// The same as mockedSources, for any stream.
  std::map<GlobalStreamId, std::vector<Values>> mockedStreams = {};
  /// Whether a mocked tuple that fails is emitted again.
  bool replayFailed = false;
  /// Passed to the submission.
  Config conf = {};
  /// Only in the simulator.
  std::vector<Fault> faults = {};
  /// In place of the simulator.
  bool realThreads = false;
  /// On real threads. A simulation has its step limit instead.
  Duration timeout = std::chrono::seconds(60);
  /// Of the simulator. Under explore(), each seed draws its own.
  EngineTuning tuning = {};
  /// How long it runs on after its input is done, for a job that emits on ticks or timers.
  Duration runOn = {};
  /// Lets the connectors write to their real files, databases and brokers, and keeps state in the real provider.
  /// Without it the run is a dry run, and CompletedTopology::written() has what each sink would have written.
  bool realOutputs = false;
};

/// One emit.
struct CapturedTuple {
  /// What it holds.
  Values values;
  /// The task that emitted it, and those that it went to.
  int task;
  /// See `task`.
  std::vector<int> receivers;
  /// Its number for lineage().
  std::uint64_t id;
};

/// All that a topology did. An unknown component or stream throws teacup::Error.
class CompletedTopology {
 public:
  struct Record;
  /// For completeTopology().
  explicit CompletedTopology(std::shared_ptr<const Record> record) : record_(std::move(record)) {}

  /// What a component emitted, in the order of the emits.
  std::vector<Values> readTuples(const std::string& component, std::string_view stream = kDefaultStream) const;
  /// The same, with each tuple's task and receivers.
  const std::vector<CapturedTuple>& captured(const std::string& component,
                                             std::string_view stream = kDefaultStream) const;
  /// The rows that a connector's sink would have written, in their order. Exactly once, only committed rows count.
  /// It throws if the sink has really written them.
  const std::vector<Values>& written(const std::string& sink) const;
  /// The mocked tuples of a spout. While explore() shrinks a failure, they are fewer than those given.
  const std::vector<Values>& inputs(const std::string& spout, std::string_view stream = kDefaultStream) const;
  ///@{
  /// The message ids that a spout was given, in the order of the answers.
  const std::vector<Value>& acked(const std::string& spout) const;
  const std::vector<Value>& failed(const std::string& spout) const;
  ///@}

  /// As it was at its completion.
  const TopologyInfo& info() const;
  // The rest need teacup.explain, which is on by default in a simulation.
  /// The tuple's way back to its spout tuples.
  std::string lineage(const CapturedTuple& tuple) const;
  /// Likely mistakes, such as a second ack or a missing anchor.
  const std::vector<std::string>& warnings() const;
  /// A sentence for each task that had set a timer which never ran.
  const std::vector<std::string>& pendingTimers() const;
  /// Why its latest trees timed out.
  const std::string& explanation() const;

 private:
  std::shared_ptr<const Record> record_;
};

/// Runs a topology until it completes, and kills it. Throws what awaitCompletion() throws, and
/// TopologyStalledException after the timeout.
CompletedTopology completeTopology(const StormTopology& topology, const CompleteOptions& options = {});
/// In a cluster of the caller's, whose seed and faults then count.
CompletedTopology completeTopology(LocalCluster& cluster, const StormTopology& topology,
                                   const CompleteOptions& options = {});

/// How `actual` differs from `expected`: what is missing, what is extra and, if `ordered`, where the order first
/// differs. "" if it does not.
std::string tupleDifference(const std::vector<Values>& actual, const std::vector<Values>& expected, bool ordered);

}  // namespace teacup::testkit
