#include <teacup/components/context.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/testkit/consistency.hpp>

#include <thread>

#include "input_source.hpp"
#include "replay/life.hpp"
#include "sources.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"
#include "written_rows.hpp"

namespace teacup::testkit {

struct CompletedTopology::Record {
  struct Component {
    std::map<std::string, std::vector<CapturedTuple>, std::less<>> streams;
    std::vector<Value> acked;
    std::vector<Value> failed;
    bool isDrySink = false;
    WrittenRows written;
  };

  const Component& component(const std::string& id) const {
    if (const auto found = components.find(id); found != components.end()) return found->second;
    throw Error(text::cat("the topology has no component ", text::quote(id),
                          text::didYouMean(id, text::keysOf(components))));
  }
  void requireExplanations() const {
    if (!lineages) throw Error(text::cat("the run kept no explanations: set ", keys::kExplain, " to true"));
  }

  std::mutex mutex;
  std::map<std::string, Component> components;
  MockedSources sources;
  TopologyInfo info;
  std::function<std::string(std::uint64_t)> lineages;
  std::vector<std::string> warnings;
  std::vector<std::string> pendingTimers;
  std::string explanation;
};

namespace {

class CaptureHook final : public ITaskHook {
 public:
  explicit CaptureHook(std::shared_ptr<CompletedTopology::Record> record) : record_(std::move(record)) {}

  void prepare(const Config& /*conf*/, TopologyContext& context) override {
    component_ = &record_->components.at(context.getThisComponentId());
    component_->written.watch(context);
  }
  void emit(const EmitInfo& info) override {
    const std::scoped_lock lock(record_->mutex);
    std::vector<CapturedTuple>& captured = component_->streams.find(info.stream)->second;
    captured.push_back(
        {Values(info.values), info.taskId, {info.outTasks.begin(), info.outTasks.end()}, info.tupleId});
  }
  void spoutAck(const Value& messageId) override { add(component_->acked, messageId); }
  void spoutFail(const Value& messageId) override { add(component_->failed, messageId); }

 private:
  void add(std::vector<Value>& answers, const Value& messageId) {
    const std::scoped_lock lock(record_->mutex);
    answers.push_back(messageId);
  }

  std::shared_ptr<CompletedTopology::Record> record_;
  CompletedTopology::Record::Component* component_ = nullptr;
};

void awaitCompletion(LocalCluster& cluster, const std::string& name, Duration timeout) {
  if (!cluster.awaitCompletion(name, cluster.isSimulated() ? Duration::max() : timeout)) {
    throw TopologyStalledException("the topology has not completed within its timeout\n" + cluster.explain(name));
  }
}

class PausedFaults {
 public:
  explicit PausedFaults(LocalCluster& cluster) : cluster_(cluster) { cluster.pauseFaults(true); }
  PausedFaults(const PausedFaults&) = delete;
  PausedFaults& operator=(const PausedFaults&) = delete;
  ~PausedFaults() { cluster_.pauseFaults(false); }

 private:
  LocalCluster& cluster_;
};

// Only a checkpoint that has begun after a fault shows that all has been put right, and the next may be under way.
void awaitRecovery(LocalCluster& cluster, const std::string& name) {
  constexpr int kMostTimers = 100'000;
  const auto stored = [&] {
    return cluster.getTopologyInfo(name).checkpoint.value_or(CheckpointInfo{-1, {}}).txid;
  };
  const std::int64_t wanted = stored() + 2;
  for (int timers = 0; stored() < wanted && timers < kMostTimers; ++timers) {
    const bool hasTimer = cluster.skipIdleTime(Duration::max());
    if (!hasTimer) return;
    cluster.waitForIdle();
  }
}

// The end of the time must not cut a recovery short, so after a fault it starts again, without any.
void runOn(LocalCluster& cluster, const std::string& name, const CompleteOptions& options,
           std::optional<PausedFaults>& pausedFaults) {
  if (!cluster.isSimulated()) {
    std::this_thread::sleep_for(options.runOn);
    awaitCompletion(cluster, name, options.timeout);
    return;
  }
  const auto advanceAndComplete = [&] {
    cluster.advanceClusterTime(options.runOn);
    awaitCompletion(cluster, name, options.timeout);
  };
  const std::size_t strikes = cluster.schedule().strikes.size();
  advanceAndComplete();
  pausedFaults.emplace(cluster);
  if (cluster.schedule().strikes.size() == strikes) return;
  if (usesBarriers(cluster.getTopologyInfo(name).conf)) awaitRecovery(cluster, name);
  advanceAndComplete();
}

}  // namespace

const std::vector<CapturedTuple>& CompletedTopology::captured(const std::string& component,
                                                              std::string_view stream) const {
  const auto& streams = record_->component(component).streams;
  if (const auto found = streams.find(stream); found != streams.end()) return found->second;
  throw Error(text::cat(text::quote(component), " has no stream ", text::quote(stream), ": it declares ",
                        text::list(text::keysOf(streams))));
}

std::vector<Values> CompletedTopology::readTuples(const std::string& component, std::string_view stream) const {
  std::vector<Values> tuples;
  for (const CapturedTuple& tuple : captured(component, stream)) tuples.push_back(tuple.values);
  return tuples;
}

const std::vector<Values>& CompletedTopology::written(const std::string& sink) const {
  const Record::Component& component = record_->component(sink);
  if (!component.isDrySink) {
    throw Error(text::cat("nothing that ", text::quote(sink),
                          " writes was captured. That takes a connector's sink for a file, a database or real "
                          "brokers, without realOutputs"));
  }
  return component.written.rows();
}

const std::vector<Values>& CompletedTopology::inputs(const std::string& spout, std::string_view stream) const {
  return RunInputs(record_->sources.tuples).of(spout, stream);
}

const std::vector<Value>& CompletedTopology::acked(const std::string& spout) const {
  return record_->component(spout).acked;
}
const std::vector<Value>& CompletedTopology::failed(const std::string& spout) const {
  return record_->component(spout).failed;
}
const TopologyInfo& CompletedTopology::info() const { return record_->info; }
const std::string& CompletedTopology::explanation() const { return record_->explanation; }

std::string CompletedTopology::lineage(const CapturedTuple& tuple) const {
  record_->requireExplanations();
  return record_->lineages(tuple.id);
}

const std::vector<std::string>& CompletedTopology::warnings() const {
  record_->requireExplanations();
  return record_->warnings;
}

const std::vector<std::string>& CompletedTopology::pendingTimers() const {
  record_->requireExplanations();
  return record_->pendingTimers;
}

CompletedTopology completeMockedTopology(LocalCluster& cluster, StormTopology mocked, MockedSources sources,
                                         const CompleteOptions& options) {
  if (options.runOn < Duration::zero()) throw Error("runOn cannot be negative");
  const auto record = std::make_shared<CompletedTopology::Record>();
  record->sources = std::move(sources);
  const Config conf = confOf(options);
  for (const std::string& id : mocked.componentIds()) {
    const ComponentSpec& spec = *mocked.find(id);
    CompletedTopology::Record::Component& component = record->components[id];
    component.isDrySink = isDryRun(conf) && spec.traits.has<marks::WritesOutside>();
    for (const auto& stream : spec.common.streams) component.streams.try_emplace(stream.first);
  }
  // The pointer is weak, because the record's lineages hold the topology.
  mocked.task_hooks.emplace_back(
      [weak = std::weak_ptr(record)] { return std::make_unique<CaptureHook>(weak.lock()); });

  const std::string name(kTestName);
  cluster.submitTopology(name, conf, mocked);
  std::optional<PausedFaults> pausedFaults;
  try {
    awaitCompletion(cluster, name, options.timeout);
    if (options.runOn > Duration::zero()) runOn(cluster, name, options, pausedFaults);
  } catch (...) {
    cluster.killTopology(name, {.wait_secs = 0});
    throw;
  }
  record->info = cluster.getTopologyInfo(name);
  record->explanation = cluster.explain(name);
  if (record->info.conf.get(keys::kExplain, false).asBool()) {
    record->lineages = cluster.lineages(name);
    record->warnings = cluster.warnings(name);
    record->pendingTimers = cluster.pendingTimers(name);
  }
  const std::size_t failures = cluster.failureCount();
  cluster.killTopology(name);
  if (cluster.failureCount() != failures) throw Error("a close or a cleanup threw: the log has the cause");
  return CompletedTopology(record);
}

CompletedTopology completeTopology(LocalCluster& cluster, const StormTopology& topology,
                                   const CompleteOptions& options) {
  MockedSources sources = sourcesOf(options);
  if (options.generatedSources) {
    const InputSource inputs(topology, options);
    sources = recordsOf(inputs.draw(seedFromEnvironment().value_or(options.seed)), inputs.given());
  }
  return completeMockedTopology(cluster, sources.applyTo(topology), sources, options);
}

CompletedTopology completeTopology(const StormTopology& topology, const CompleteOptions& options) {
  if (options.realThreads && !options.faults.empty()) {
    throw Error("faults need the simulator, but realThreads is set");
  }
  ClusterOptions clusterOptions;
  if (!options.realThreads) {
    clusterOptions.simulation = Simulation{
        .seed = seedFromEnvironment().value_or(options.seed), .faults = options.faults, .tuning = options.tuning};
  }
  LocalCluster cluster(std::move(clusterOptions));
  return completeTopology(cluster, topology, options);
}

}  // namespace teacup::testkit
