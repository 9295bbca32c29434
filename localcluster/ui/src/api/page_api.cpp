#include <random>
#include <sstream>

#include "api/routes.hpp"
#include "model/findings.hpp"
#include "model/graph_layout.hpp"
#include "model/hot_keys.hpp"
#include "secrets.hpp"

namespace teacup::ui {
namespace {

using httplib::Request;

Value clusterView(LocalCluster& cluster, std::uint32_t instance) {
  const ClusterInfo info = cluster.getClusterInfo();
  return ValueMap{
      {"instance", instance},
      {"simulated", cluster.isSimulated()},
      {"supervisors", listBy(info.supervisors,
                             [](const SupervisorInfo& one) {
                               return ValueMap{{"id", one.id}, {"slots", one.slots}, {"used", one.usedSlots}};
                             })},
      {"topologies", listBy(info.topologies, [](const TopologySummary& one) {
         return ValueMap{{"id", one.id},
                         {"name", one.name},
                         {"status", toString(one.status)},
                         {"complete", one.complete},
                         {"workers", one.numWorkers},
                         {"executors", one.numExecutors},
                         {"tasks", one.numTasks},
                         {"uptime", millisecondsOf(one.uptime)}};
       })}};
}

/// One edge for each pair of components, with all its groupings.
Value graphView(const StormTopology& topology, bool withSystem, bool hasAckers) {
  std::vector<std::string> ids = topology.componentIds();
  if (hasAckers) ids.insert(std::ranges::lower_bound(ids, kAckerComponent), std::string(kAckerComponent));
  std::erase_if(ids, [&](const std::string& id) { return isSystemId(id) && !withSystem; });
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::string>> labels;
  for (std::size_t to = 0; to < ids.size(); ++to) {
    if (ids[to] == kAckerComponent) continue;
    for (const auto& [input, grouping] : topology.find(ids[to])->common.inputs) {
      if (!withSystem && !isUserEdge(input)) continue;
      const auto from = static_cast<std::size_t>(std::ranges::lower_bound(ids, input.componentId) - ids.begin());
      labels[{from, to}].push_back((input.streamId == kDefaultStream ? "" : input.streamId + ": ") +
                                   grouping.toString());
    }
  }
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  edges.reserve(labels.size());
  for (const auto& entry : labels) edges.push_back(entry.first);
  return ValueMap{{"ids", listOf(ids)},
                  {"layout", layOut(ids.size(), edges)},
                  {"edges", listBy(labels, [&](const auto& entry) {
                     return ValueMap{{"from", ids[entry.first.first]},
                                     {"to", ids[entry.first.second]},
                                     {"label", text::join(entry.second, ", ")}};
                   })}};
}

Value topologyView(const TopologyInfo& info, const StormTopology& topology, Activities activities) {
  ValueList components;
  const std::map<std::string, ComponentTotals> all = totalsOf(info);
  const std::vector<Finding> findings = findingsOf(topology, all, info.complete ? Activities() : activities);
  const std::string bottleneck = !findings.empty() && findings[0].kind == "bottleneck" ? findings[0].component : "";
  for (const auto& entry : all) {
    const std::string& id = entry.first;
    const ComponentTotals& totals = entry.second;
    Activity& activity = activities[id];
    const Moment moment = activity.latest();
    components.emplace_back(ValueMap{
        {"id", id},
        {"spout", !topology.bolts.contains(id) && id != kAckerComponent},
        {"system", isSystemId(id)},
        {"bottleneck", id == bottleneck},
        {"tasks", totals.tasks.size()},
        {"executors", totals.executors},
        {"emitted", totals.emitted},
        {"executed", totals.executed},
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
  const Value workers = listBy(info.workers, [&](const WorkerInfo& worker) {
    ValueList executors;
    for (const ExecutorInfo& one : info.executors) {
      if (one.worker == worker.id)
        executors.emplace_back(text::cat(one.component, " [", one.firstTask, "–", one.lastTask, "]"));
    }
    return ValueMap{{"id", worker.id}, {"upgraded", worker.upgraded}, {"executors", executors}};
  });
  return ValueMap{
      {"id", info.id},
      {"name", info.name},
      {"status", toString(info.status)},
      {"complete", info.complete},
      {"problem", info.failure + info.schedulerStatus},
      {"components", components},
      {"findings",
       listBy(findings,
              [](const Finding& one) {
                return ValueMap{{"kind", one.kind}, {"component", one.component}, {"sentence", one.sentence}};
              })},
      {"checkpoint", info.checkpoint ? Value(ValueMap{{"txid", info.checkpoint->txid},
                                                      {"age", millisecondsOf(info.checkpoint->age)}})
                                     : Value()},
      {"workers", workers},
      {"config", listBy(withoutSecrets(info.conf), [](const auto& entry) {
         return Value::list({entry.first, entry.second.toString(500)});
       })}};
}

std::string describe(const MetricSnapshot& metric) {
  std::ostringstream words;
  words.precision(15);
  if (metric.kind != MetricSnapshot::Kind::Histogram) return (words << metric.value), words.str();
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
  ValueList shown, errors, metrics;
  const std::size_t count = std::min(kSamplesShown, samples.size());
  for (std::size_t i = 1; i <= count; ++i) {
    const SampledTuple& sample = samples[i * samples.size() / count - 1];
    shown.push_back(Value::list({sample.values.toString(200), sample.source.componentId, sample.task}));
  }
  for (const TaskInfo* task : totals.tasks) {
    for (const ErrorInfo& error : task->errors) errors.push_back(Value::list({error.message, task->id}));
    for (const MetricSnapshot& metric : task->metrics)
      metrics.push_back(Value::list({metric.name, task->id, metric.value, describe(metric)}));
  }
  const bool isSpout = !topology->bolts.contains(id) && id != kAckerComponent;
  const HotKeys hot = hotKeysOf(samples, totals, *topology, id);
  return ValueMap{{"keys", listBy(hot.keys,
                                  [](const auto& key) {
                                    return ValueMap{{"key", key.first}, {"share", key.second}};
                                  })},
                  {"keysAreExact", hot.exact},
                  {"sampleCount", samples.size()},
                  {"samples", shown},
                  {"errors", errors},
                  {"metrics", metrics},
                  {"tasks", listBy(totals.tasks,
                                   [&](const TaskInfo* task) {
                                     return ValueMap{{"id", task->id},
                                                     {"load", isSpout ? task->emitted : task->executed},
                                                     {"skew", skewOf(*task, totals)}};
                                   })},
                  {"history", listBy(activity.moments, [](const Moment& at) {
                     return Value::list({at.rate, at.fill, at.capacity, at.latencyMilliseconds, at.seconds});
                   })}};
}

}  // namespace

void addPageApi(Routes& routes, LocalCluster& cluster, ActivityRecorder& recorder) {
  const auto infoFor = [&cluster](const Request& request) {
    return cluster.getTopologyInfo(request.get_param_value("id"));
  };
  // Tells an open page that another program has taken the port.
  const std::uint32_t instance = std::random_device()();
  routes.get("/api/teacup/cluster", [&, instance](const Request&) { return clusterView(cluster, instance); });
  routes.get("/api/teacup/graph", [&, infoFor](const Request& request) {
    const TopologyInfo info = infoFor(request);
    return graphView(*cluster.getTopology(info.id), request.get_param_value("system") == "true",
                     totalsOf(info).contains(std::string(kAckerComponent)));
  });
  routes.get("/api/teacup/topology", [&, infoFor](const Request& request) {
    const TopologyInfo info = infoFor(request);
    return topologyView(info, *cluster.getTopology(info.id), recorder.of(info.id));
  });
  routes.get("/api/teacup/component", [&, infoFor](const Request& request) {
    const TopologyInfo info = infoFor(request);
    const std::string id = request.get_param_value("component");
    return componentView(cluster, info, id, recorder.of(info.id, id)[id]);
  });
  routes.post("/api/teacup/kill-worker", [&](const Request& request) {
    cluster.killWorker(request.get_param_value("worker"));
    return ValueMap();
  });
}

}  // namespace teacup::ui
