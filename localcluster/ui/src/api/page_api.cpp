#include <random>
#include <sstream>

#include "api/routes.hpp"
#include "model/findings.hpp"
#include "model/graph_layout.hpp"
#include "model/hot_keys.hpp"
#include "secrets.hpp"
#include "state/marks.hpp"
#include "windows/marks.hpp"

namespace teacup::ui {
namespace {

Value supervisorView(const SupervisorInfo& supervisor) {
  return ValueMap{{"id", supervisor.id}, {"slots", supervisor.slots}, {"used", supervisor.usedSlots}};
}

Value summaryView(const TopologySummary& topology) {
  return ValueMap{{"id", topology.id},
                  {"name", topology.name},
                  {"status", toString(topology.status)},
                  {"complete", topology.complete},
                  {"workers", topology.numWorkers},
                  {"executors", topology.numExecutors},
                  {"tasks", topology.numTasks},
                  {"uptime", millisecondsOf(topology.uptime)}};
}

Value clusterView(LocalCluster& cluster, std::uint32_t instance) {
  const ClusterInfo info = cluster.getClusterInfo();
  return ValueMap{{"instance", instance},
                  {"simulated", cluster.isSimulated()},
                  {"supervisors", listBy(info.supervisors, supervisorView)},
                  {"topologies", listBy(info.topologies, summaryView)}};
}

/// The graph has one edge for each pair of components, and its label names all groupings between the two.
Value graphView(const StormTopology& topology, bool withSystem, bool hasAckers, BoxSize box) {
  std::vector<std::string> ids = topology.componentIds();
  if (hasAckers) ids.insert(std::ranges::lower_bound(ids, kAckerComponent), std::string(kAckerComponent));
  std::erase_if(ids, [&](const std::string& id) { return isSystemId(id) && !withSystem; });
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::string>> labels;
  for (std::size_t to = 0; to < ids.size(); ++to) {
    if (ids[to] == kAckerComponent) continue;
    for (const auto& [input, grouping] : topology.find(ids[to])->common.inputs) {
      if (!withSystem && !isUserEdge(input)) continue;
      const auto from = static_cast<std::size_t>(std::ranges::lower_bound(ids, input.componentId) - ids.begin());
      const std::string stream = input.streamId == kDefaultStream ? "" : input.streamId + ": ";
      labels[{from, to}].push_back(stream + grouping.toString());
    }
  }
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  edges.reserve(labels.size());
  for (const auto& entry : labels) edges.push_back(entry.first);
  return ValueMap{{"ids", listOf(ids)},
                  {"layout", layOut(ids.size(), edges, box)},
                  {"edges", listBy(labels, [&](const auto& entry) {
                     return ValueMap{{"from", ids[entry.first.first]},
                                     {"to", ids[entry.first.second]},
                                     {"label", text::join(entry.second, ", ")}};
                   })}};
}

Value workerView(const WorkerInfo& worker, const TopologyInfo& info) {
  ValueList executors;
  for (const ExecutorInfo& executor : info.executors) {
    if (executor.worker != worker.id) continue;
    executors.emplace_back(text::cat(executor.component, " [", executor.firstTask, "–", executor.lastTask, "]"));
  }
  return ValueMap{{"id", worker.id}, {"upgraded", worker.upgraded}, {"executors", executors}};
}

Value findingView(const Finding& finding) {
  return ValueMap{{"kind", finding.kind}, {"component", finding.component}, {"sentence", finding.sentence}};
}

Value checkpointView(const TopologyInfo& info) {
  if (!info.checkpoint) return Value();
  return ValueMap{{"txid", info.checkpoint->txid}, {"age", millisecondsOf(info.checkpoint->age)}};
}

Value rollbacksView(const TopologyInfo& info, TimePoint now) {
  std::uint64_t count = 0;
  for (const TaskInfo& task : info.tasks) count += task.rollbacks;
  const auto rollbackView = [now](const ErrorInfo& rollback) {
    return ValueMap{{"age", millisecondsOf(now - rollback.time)}, {"cause", rollback.message}};
  };
  return ValueMap{{"count", count}, {"latest", listBy(rollbacksOf(info), rollbackView)}};
}

template <class Mark>
bool hasMark(const StormTopology& topology, const std::string& id) {
  const ComponentSpec* spec = topology.find(id);
  return spec != nullptr && spec->traits.has<Mark>();
}

Value topologyView(const TopologyInfo& info, const StormTopology& topology, Activities activities, TimePoint now) {
  ValueList components;
  const std::map<std::string, ComponentTotals> all = totalsOf(info);
  const std::vector<Finding> findings = findingsOf(topology, info, info.complete ? Activities() : activities, now);
  const auto bottleneck = std::ranges::find(findings, "bottleneck", &Finding::kind);
  for (const auto& entry : all) {
    const std::string& id = entry.first;
    const ComponentTotals& totals = entry.second;
    Activity& activity = activities[id];
    const Moment moment = activity.latest();
    components.emplace_back(ValueMap{
        {"id", id},
        {"spout", !topology.bolts.contains(id) && id != kAckerComponent},
        {"system", isSystemId(id)},
        {"bottleneck", bottleneck != findings.end() && bottleneck->component == id},
        {"hasContents", hasMark<marks::Stateful>(topology, id) || hasMark<marks::Windowed>(topology, id)},
        {"takesPartialResults", hasMark<marks::StreamAggregate>(topology, id)},
        {"stages", listBy(totals.stages,
                          [](const auto& stage) {
                            return ValueMap{{"name", stage.first}, {"elements", stage.second}};
                          })},
        {"taskIds", listBy(totals.tasks, [](const TaskInfo* task) { return task->id; })},
        {"tasks", totals.tasks.size()},
        {"executors", totals.executors},
        {"emitted", totals.emitted - std::min(totals.emitted, totals.undoneEmits)},
        {"executed", totals.executed - std::min(totals.executed, totals.undoneExecutes)},
        {"replayed", topology.bolts.contains(id) ? totals.undoneExecutes : totals.undoneEmits},
        {"firings", totals.firings},
        {"acked", totals.acked},
        {"failed", totals.failed},
        {"late", totals.late},
        {"queued", totals.queued},
        {"fill", totals.fill},
        {"sampledFill", moment.fill},
        {"rate", moment.rate},
        {"capacity", moment.capacity},
        {"latency", moment.latencyMilliseconds},
        {"meanLatency", totals.executed > 0 ? totals.executeMilliseconds() : totals.completeMilliseconds()},
        {"watermark", totals.watermark ? Value(*totals.watermark) : Value()},
        {"hasErrors", totals.lastError != nullptr},
        {"sent", listBy(totals.sentTo, [&](const auto& sent) {
           return ValueMap{{"to", sent.first}, {"total", sent.second}, {"rate", activity.rateTo[sent.first]}};
         })}});
  }
  const Value workers = listBy(info.workers, [&](const WorkerInfo& worker) { return workerView(worker, info); });
  return ValueMap{{"id", info.id},
                  {"name", info.name},
                  {"status", toString(info.status)},
                  {"complete", info.complete},
                  {"problem", withoutSecretsOf(info, info.failure + info.schedulerStatus)},
                  {"components", components},
                  {"findings", listBy(findings, findingView)},
                  {"checkpoint", checkpointView(info)},
                  {"rollbacks", rollbacksView(info, now)},
                  {"workers", workers},
                  {"config", listBy(withoutSecrets(info.conf), [](const auto& entry) {
                     return Value::list({entry.first, entry.second.toString(500)});
                   })}};
}

std::string describeMetric(const MetricSnapshot& metric) {
  std::ostringstream words;
  words.precision(15);
  if (metric.kind != MetricSnapshot::Kind::Histogram) {
    words << metric.value;
    return words.str();
  }
  const std::uint64_t samples = metric.buckets.back().second;
  words.precision(6);
  words << text::count(samples, "sample");
  if (samples == 0) return words.str();
  words << ", mean " << metric.value / static_cast<double>(samples);
  for (const auto& [bound, count] : std::span(metric.buckets).first(metric.buckets.size() - 1))
    words << "; " << count << " up to " << bound;
  return words.str();
}

Value componentView(LocalCluster& cluster, const TopologyInfo& info, const std::string& id,
                    const Activity& activity) {
  constexpr std::size_t kSamplesShown = 8;
  const auto components = totalsOf(info);
  const ComponentTotals& totals = componentIn(components, id);
  const std::shared_ptr<const StormTopology> topology = cluster.getTopology(info.id);
  const std::vector<SampledTuple> samples = cluster.sampledTuples(info.id, id);
  ValueList shown;
  const std::size_t count = std::min(kSamplesShown, samples.size());
  for (std::size_t i = 1; i <= count; ++i) {
    const SampledTuple& sample = samples[i * samples.size() / count - 1];
    shown.push_back(Value::list({sample.values.toString(200), sample.source.componentId, sample.task}));
  }
  ValueList errors;
  ValueList metrics;
  for (const TaskInfo* task : totals.tasks) {
    for (const ErrorInfo& error : task->errors) errors.push_back(Value::list({error.message, task->id}));
    for (const MetricSnapshot& metric : task->metrics)
      metrics.push_back(Value::list({metric.name, task->id, metric.value, describeMetric(metric)}));
  }
  const bool isSpout = !topology->bolts.contains(id) && id != kAckerComponent;
  const HotKeys hot = hotKeysOf(samples, totals, *topology, id);
  const auto keyView = [](const auto& key) { return ValueMap{{"key", key.first}, {"share", key.second}}; };
  const auto taskView = [&](const TaskInfo* task) {
    return ValueMap{
        {"id", task->id}, {"load", isSpout ? task->emitted : task->executed}, {"skew", skewOf(*task, totals)}};
  };
  const auto momentView = [](const Moment& moment) {
    return Value::list({moment.rate, moment.fill, moment.capacity, moment.latencyMilliseconds, moment.seconds});
  };
  return ValueMap{{"keys", listBy(hot.keys, keyView)},
                  {"keysAreExact", hot.exact},
                  {"sampleCount", samples.size()},
                  {"samples", shown},
                  {"errors", errors},
                  {"metrics", metrics},
                  {"tasks", listBy(totals.tasks, taskView)},
                  {"history", listBy(activity.moments, momentView)}};
}

}  // namespace

void addPageApi(Routes& routes, LocalCluster& cluster, ActivityRecorder& recorder) {
  const auto infoFor = [&cluster](const Request& request) {
    return cluster.getTopologyInfo(request.parameter("id"));
  };
  // This number tells an open page that another program has taken the port.
  const std::uint32_t instance = std::random_device()();
  routes.get("/api/teacup/cluster", [&, instance](const Request&) { return clusterView(cluster, instance); });
  routes.get("/api/teacup/graph", [&, infoFor](const Request& request) {
    const TopologyInfo info = infoFor(request);
    const bool withSystem = request.parameter("system") == "true";
    const bool hasAckers = totalsOf(info).contains(std::string(kAckerComponent));
    const BoxSize box{std::clamp(wholeNumber(request, "width", 0), 176, 1000),
                      std::clamp(wholeNumber(request, "height", 0), 76, 1000)};
    return graphView(*cluster.getTopology(info.id), withSystem, hasAckers, box);
  });
  routes.get("/api/teacup/topology", [&, infoFor](const Request& request) {
    const TopologyInfo info = infoFor(request);
    return topologyView(info, *cluster.getTopology(info.id), recorder.of(info.id), cluster.now());
  });
  routes.get("/api/teacup/component", [&, infoFor](const Request& request) {
    const TopologyInfo info = infoFor(request);
    const std::string id = request.parameter("component");
    return withoutSecretsOf(info, componentView(cluster, info, id, recorder.of(info.id, id)[id]));
  });
  routes.post("/api/teacup/kill-worker", [&](const Request& request) {
    cluster.killWorker(request.parameter("worker"));
    return ValueMap();
  });
}

}  // namespace teacup::ui
