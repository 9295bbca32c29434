#pragma once

#include <teacup/cluster/local_cluster.hpp>
#include <teacup/testkit/generators.hpp>

namespace teacup::testkit {

struct CompleteOptions {
  /// Each spout that is named here emits these tuples on its default stream, in place of its own. Message ids count
  /// from 0.
  std::map<std::string, std::vector<Values>> mockedSources = {};
  /// TEACUP_SEED in the environment overrides it.
  std::uint64_t seed = 0;
  /// It works as mockedSources does, for any stream.
  std::map<GlobalStreamId, std::vector<Values>> mockedStreams = {};
  /// If it is set, a mocked tuple that fails is emitted again.
  bool replayFailed = false;
  /// It is passed to the submission, and so overrides the builder's config.
  Config conf = {};
  /// Faults need the simulator.
  std::vector<Fault> faults = {};
  /// Runs the topology on real threads in place of the simulator.
  bool realThreads = false;
  /// Limits a run on real threads. A simulation has its step limit instead.
  Duration timeout = std::chrono::seconds(60);
  /// Tunes the simulator. Under explore(), each seed draws its own.
  EngineTuning tuning = {};
  /// The topology runs on for this long after its input is done, which suits a job that emits on ticks or timers.
  Duration runOn = {};
  /// Lets the connectors write to their real files, databases and brokers, and keeps state in the real provider.
  /// Without it the run is a dry run, and CompletedTopology::written() has what each sink would have written.
  bool realOutputs = false;
  /// If this is set, the kit draws the tuples of each spout that is not mocked. Each seed has other tuples.
  std::optional<GeneratedInputs> generatedSources = {};
};

struct CapturedTuple {
  Values values;
  /// This task emitted the tuple.
  int task;
  std::vector<int> receivers;
  /// lineage() finds the tuple by this number.
  std::uint64_t id;
};

/// Holds all that a topology did. An unknown component or stream throws teacup::Error.
class CompletedTopology {
 public:
  struct Record;
  explicit CompletedTopology(std::shared_ptr<const Record> record) : record_(std::move(record)) {}

  /// Returns what a component emitted, in the order of the emits.
  std::vector<Values> readTuples(const std::string& component, std::string_view stream = kDefaultStream) const;
  /// Returns the same emits, with each tuple's task and receivers.
  const std::vector<CapturedTuple>& captured(const std::string& component,
                                             std::string_view stream = kDefaultStream) const;
  /// Returns the rows that a connector's sink would have written, in their order. Exactly once, only committed rows
  /// count. It throws if the sink has really written them.
  const std::vector<Values>& written(const std::string& sink) const;
  /// Returns the mocked tuples of a spout. While explore() shrinks a failure, they are fewer than those given.
  const std::vector<Values>& inputs(const std::string& spout, std::string_view stream = kDefaultStream) const;
  ///@{
  /// Returns the message ids that a spout was given, in the order of the answers.
  const std::vector<Value>& acked(const std::string& spout) const;
  const std::vector<Value>& failed(const std::string& spout) const;
  ///@}

  /// Describes the topology as it was at its completion.
  const TopologyInfo& info() const;
  // The rest need teacup.explain, which is on by default in a simulation.
  /// Describes the tuple's way back to its spout tuples.
  std::string lineage(const CapturedTuple& tuple) const;
  /// Lists likely mistakes, such as a second ack or a missing anchor.
  const std::vector<std::string>& warnings() const;
  /// Returns a sentence for each task that had set a timer which never ran.
  const std::vector<std::string>& pendingTimers() const;
  /// Says why the latest trees timed out.
  const std::string& explanation() const;

 private:
  std::shared_ptr<const Record> record_;
};

/// Runs a topology until it completes, and kills it. Throws what awaitCompletion() throws, and
/// TopologyStalledException after the timeout.
CompletedTopology completeTopology(const StormTopology& topology, const CompleteOptions& options = {});
/// Runs the topology in a cluster of the caller's, whose seed and faults then count.
CompletedTopology completeTopology(LocalCluster& cluster, const StormTopology& topology,
                                   const CompleteOptions& options = {});

/// Two doubles count as equal if they differ by no more than either of these. So a sum may be added up in any
/// order.
struct Tolerance {
  /// This is a part of the greater of the two.
  double relative = 1e-9;
  double absolute = 1e-12;

  /// Returns whether the tuples are equal within this tolerance, also in their lists and maps.
  bool operator()(const Values& a, const Values& b) const;
};
/// Returns whether two tuples count as the same.
using SameTuple = std::function<bool(const Values& actual, const Values& expected)>;

/// Says how `actual` differs from `expected`: what is missing, what is extra and, if `ordered`, where the order
/// first differs. Returns "" if there is no difference.
std::string tupleDifference(const std::vector<Values>& actual, const std::vector<Values>& expected, bool ordered,
                            const SameTuple& isSame = Tolerance());

}  // namespace teacup::testkit
