#include <teacup/config/keys.hpp>

#include "api/routes.hpp"
#include "secrets.hpp"

namespace teacup::ui {
namespace {

using httplib::Request;

/// Storm UI gives latencies and capacities as strings with three decimals.
std::string decimals(double number) {
  std::array<char, 64> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed, 3).ptr};
}

std::int64_t secondsOf(Duration duration) { return duration / std::chrono::seconds(1); }
std::string uptimeOf(Duration duration) {
  return text::cat(secondsOf(duration) / 3600, "h ", secondsOf(duration) / 60 % 60, "m ", secondsOf(duration) % 60,
                   "s");
}

ValueMap summaryFields(const TopologySummary& topology) {
  return {{"id", topology.id},
          {"name", topology.name},
          {"status", toString(topology.status)},
          {"uptime", uptimeOf(topology.uptime)},
          {"uptimeSeconds", secondsOf(topology.uptime)},
          {"tasksTotal", topology.numTasks},
          {"workersTotal", topology.numWorkers},
          {"executorsTotal", topology.numExecutors},
          {"schedulerInfo", topology.schedulerStatus}};
}

ValueMap countFields(const Counts& counts, ValueMap more) {
  more.insert({{"emitted", counts.emitted},
               {"transferred", counts.transferred},
               {"acked", counts.acked},
               {"failed", counts.failed}});
  return more;
}

ValueMap componentFields(const ComponentTotals& totals, bool isSpout, const Activity& activity) {
  ValueMap fields =
      countFields(totals, {{"executors", totals.executors},
                           {"tasks", totals.tasks.size()},
                           {"lastError", totals.lastError != nullptr ? totals.lastError->message : ""}});
  if (isSpout) {
    fields["completeLatency"] = decimals(totals.completeMilliseconds());
  } else {
    fields.insert({{"executed", totals.executed},
                   {"executeLatency", decimals(totals.executeMilliseconds())},
                   {"capacity", decimals(activity.latest().capacity)}});
  }
  return fields;
}

bool isSpoutOf(const StormTopology& topology, const std::string& id) {
  return topology.spouts.contains(id) || topology.state_spouts.contains(id);
}

Value clusterSummary(const ClusterInfo& info) {
  int slots = 0, used = 0, executors = 0, tasks = 0;
  for (const SupervisorInfo& supervisor : info.supervisors) slots += supervisor.slots, used += supervisor.usedSlots;
  for (const TopologySummary& topology : info.topologies)
    executors += topology.numExecutors, tasks += topology.numTasks;
  return ValueMap{{"stormVersion", "teacup"},
                  {"supervisors", info.supervisors.size()},
                  {"topologies", info.topologies.size()},
                  {"slotsTotal", slots},
                  {"slotsUsed", used},
                  {"slotsFree", slots - used},
                  {"executorsTotal", executors},
                  {"tasksTotal", tasks}};
}

Value topologyPage(const TopologyInfo& info, const StormTopology& topology, Activities activities,
                   bool withSystem) {
  ValueList spouts, bolts;
  Counts all;
  for (const auto& [id, totals] : totalsOf(info)) {
    if (isSystemId(id) && !withSystem) continue;
    const bool isSpout = isSpoutOf(topology, id);
    ValueMap fields = componentFields(totals, isSpout, activities[id]);
    fields[isSpout ? "spoutId" : "boltId"] = id;
    (isSpout ? spouts : bolts).emplace_back(std::move(fields));
    all += isSpout ? Counts(totals) : Counts{totals.emitted, totals.transferred};
  }
  ValueMap page = summaryFields(info);
  page.insert(
      {{"msgTimeout", keys::setting(info.conf, keys::kMessageTimeout)},
       {"window", ":all-time"},
       {"spouts", spouts},
       {"bolts", bolts},
       {"configuration", withoutSecrets(info.conf).entries()},
       {"topologyStats", Value::list({countFields(all, {{"window", ":all-time"}, {"windowPretty", "All time"}})})},
       {"workers", listBy(info.workers, [&](const WorkerInfo& worker) {
          return ValueMap{{"supervisorId", worker.supervisor},
                          {"host", "localhost"},
                          {"port", worker.port},
                          {"topologyId", info.id},
                          {"topologyName", info.name},
                          {"executorsTotal", std::ranges::count(info.executors, worker.id, &ExecutorInfo::worker)}};
        })}});
  return page;
}

Value componentPage(const TopologyInfo& info, const std::string& id, bool isSpout, const Activity& activity) {
  const auto components = totalsOf(info);
  const ComponentTotals& totals = componentIn(components, id);
  ValueList executors, errors;
  for (const ExecutorInfo& executor : info.executors) {
    if (executor.component != id) continue;
    Counts counts;
    for (int task = executor.firstTask; task <= executor.lastTask; ++task)
      counts += info.tasks[static_cast<std::size_t>(task - 1)];
    executors.emplace_back(countFields(
        counts,
        {{"id", text::cat("[", executor.firstTask, "-", executor.lastTask, "]")}, {"executed", counts.executed}}));
  }
  for (const TaskInfo* task : totals.tasks) {
    for (const ErrorInfo& error : task->errors)
      errors.emplace_back(
          ValueMap{{"error", error.message}, {"errorTime", secondsOf(error.time.time_since_epoch())}});
  }
  return ValueMap{
      {"id", id},
      {"name", info.name},
      {"topologyId", info.id},
      {"topologyStatus", toString(info.status)},
      {"componentType", isSpout ? "spout" : "bolt"},
      {"executors", totals.executors},
      {"tasks", totals.tasks.size()},
      {"executorStats", executors},
      {"componentErrors", errors},
      {isSpout ? "spoutSummary" : "boltStats", Value::list({componentFields(totals, isSpout, activity)})}};
}

RebalanceOptions rebalanceOptionsOf(const Request& request) {
  RebalanceOptions options{.wait_secs = wholeNumber(request.matches[2], "the wait")};
  const Value given = request.body.empty() ? Value() : parseJson(request.body)["rebalanceOptions"];
  if (given.isNull()) return options;
  if (!given["numWorkers"].isNull())
    options.num_workers = wholeNumber(given["numWorkers"].toString(), "numWorkers");
  if (given["executors"].isNull()) return options;
  for (const auto& [id, count] : given["executors"].asMap())
    options.num_executors[id] = wholeNumber(count.toString(), "a number of executors");
  return options;
}

}  // namespace

void addStormApi(Routes& routes, LocalCluster& cluster, ActivityRecorder& recorder) {
  routes.get("/api/v1/cluster/summary", [&](const Request&) { return clusterSummary(cluster.getClusterInfo()); });
  routes.get("/api/v1/cluster/configuration", [](const Request&) { return keys::defaults().entries(); });
  routes.get("/api/v1/supervisor/summary", [&](const Request&) {
    return ValueMap{
        {"supervisors", listBy(cluster.getClusterInfo().supervisors, [](const SupervisorInfo& one) {
           return ValueMap{
               {"id", one.id}, {"host", "localhost"}, {"slotsTotal", one.slots}, {"slotsUsed", one.usedSlots}};
         })}};
  });
  routes.get("/api/v1/topology/summary", [&](const Request&) {
    return ValueMap{{"topologies", listBy(cluster.getClusterInfo().topologies, summaryFields)}};
  });

  const std::string topology = "/api/v1/topology/([^/]+)";
  routes.get(topology, [&](const Request& request) {
    const TopologyInfo info = cluster.getTopologyInfo(request.matches[1]);
    const std::string system = request.get_param_value("sys");
    return topologyPage(info, *cluster.getTopology(info.id), recorder.of(info.id),
                        system == "1" || system == "true");
  });
  routes.get(topology + "/component/(.+)", [&](const Request& request) {
    const TopologyInfo info = cluster.getTopologyInfo(request.matches[1]);
    const std::string id = request.matches[2];
    return componentPage(info, id, isSpoutOf(*cluster.getTopology(info.id), id), recorder.of(info.id)[id]);
  });

  const auto operation = [&](const std::string& name, const std::string& rest,
                             const std::function<void(const std::string&, const Request&)>& act) {
    routes.post(topology + "/" + name + rest, [name, act](const Request& request) {
      act(request.matches[1], request);
      return ValueMap{{"topologyOperation", name}, {"topologyId", request.matches[1].str()}, {"status", "success"}};
    });
  };
  operation("activate", "", [&](const std::string& id, const Request&) { cluster.activate(id); });
  operation("deactivate", "", [&](const std::string& id, const Request&) { cluster.deactivate(id); });
  operation("rebalance", "/([^/]+)", [&](const std::string& id, const Request& request) {
    cluster.rebalance(id, rebalanceOptionsOf(request));
  });
  operation("kill", "/([^/]+)", [&](const std::string& id, const Request& request) {
    cluster.killTopology(cluster.getTopologyInfo(id).name, {wholeNumber(request.matches[2], "the wait")});
  });
}

}  // namespace teacup::ui
