#include "api/storm_pages.hpp"

#include <teacup/config/keys.hpp>

#include <boost/url/encode.hpp>
#include <boost/url/grammar/lut_chars.hpp>

#include "api/routes.hpp"
#include "secrets.hpp"

namespace teacup::ui::storm_pages {
namespace {

constexpr std::string_view kVersion = "teacup";
constexpr std::string_view kHost = "localhost";
constexpr std::string_view kWindow = ":all-time";
constexpr std::string_view kWindowName = "All time";

ValueMap joined(std::initializer_list<ValueMap> parts) {
  ValueMap all;
  for (const ValueMap& part : parts) all.insert(part.begin(), part.end());
  return all;
}

/// Storm UI gives latencies and capacities as strings with three decimals.
std::string decimals(double number) {
  std::array<char, 64> digits{};
  const auto written = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed, 3);
  return {digits.data(), written.ptr};
}

/// Encodes an id as a segment of a URL's path. The characters that stay are those that Storm UI leaves alone.
std::string encoded(std::string_view id) {
  constexpr boost::urls::grammar::lut_chars kPlain(
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.-*_");
  return boost::urls::encode(id, kPlain);
}

std::int64_t secondsOf(Duration duration) { return duration / std::chrono::seconds(1); }

/// The text begins with the largest unit that the duration has, as in "2m 0s".
std::string uptimeOf(Duration duration) {
  const std::int64_t seconds = secondsOf(duration);
  std::vector<std::string> parts;
  if (seconds >= 86'400) parts.push_back(text::cat(seconds / 86'400, "d"));
  if (seconds >= 3600) parts.push_back(text::cat(seconds / 3600 % 24, "h"));
  if (seconds >= 60) parts.push_back(text::cat(seconds / 60 % 60, "m"));
  if (seconds >= 1) parts.push_back(text::cat(seconds % 60, "s"));
  return text::join(parts, " ");
}

ValueMap summaryFields(const TopologySummary& topology) {
  return {{"id", topology.id},
          {"encodedId", encoded(topology.id)},
          {"name", topology.name},
          {"owner", ""},
          {"status", toString(topology.status)},
          {"uptime", uptimeOf(topology.uptime)},
          {"uptimeSeconds", secondsOf(topology.uptime)},
          {"tasksTotal", topology.numTasks},
          {"workersTotal", topology.numWorkers},
          {"executorsTotal", topology.numExecutors},
          {"replicationCount", 1},
          {"stormVersion", kVersion},
          {"schedulerInfo", topology.schedulerStatus}};
}

ValueMap pageFields() { return {{"window", kWindow}, {"windowHint", kWindowName}, {"debug", false}}; }
ValueMap windowFields() { return {{"window", kWindow}, {"windowPretty", kWindowName}}; }

ValueMap countFields(const Counts& counts) {
  return {{"emitted", counts.emitted},
          {"transferred", counts.transferred},
          {"acked", counts.acked},
          {"failed", counts.failed}};
}

/// The time from execute to ack is not measured. For a bolt that acks within execute, it is all but the same.
ValueMap workFields(const ComponentTotals& totals, bool isSpout, double capacity) {
  if (isSpout) return joined({countFields(totals), {{"completeLatency", decimals(totals.completeMilliseconds())}}});
  return joined({countFields(totals),
                 {{"executed", totals.executed},
                  {"executeLatency", decimals(totals.executeMilliseconds())},
                  {"processLatency", decimals(totals.executeMilliseconds())},
                  {"capacity", decimals(capacity)}}});
}

bool isSpoutOf(const StormTopology& topology, const std::string& id) {
  return topology.spouts.contains(id) || topology.state_spouts.contains(id);
}

/// Returns 0 for a task that has no worker.
int portOf(const TopologyInfo& info, const std::string& worker) {
  const auto found = std::ranges::find(info.workers, worker, &WorkerInfo::id);
  return found == info.workers.end() ? 0 : found->port;
}
std::string_view hostOf(const std::string& worker) { return worker.empty() ? "" : kHost; }

ValueMap errorFields(const Snapshot& snapshot, const TaskInfo& task, const ErrorInfo& error, const char* name) {
  return {{name, error.message},
          {"errorHost", hostOf(task.worker)},
          {"errorPort", portOf(snapshot.info, task.worker)},
          {"errorTime", secondsOf(error.time.time_since_epoch())},
          {"errorLapsedSecs", secondsOf(snapshot.now - error.time)}};
}

ValueMap lastErrorFields(const Snapshot& snapshot, const ComponentTotals& totals) {
  for (const TaskInfo* task : totals.tasks) {
    if (!task->errors.empty() && &task->errors.back() == totals.lastError)
      return errorFields(snapshot, *task, *totals.lastError, "lastError");
  }
  return {{"lastError", ""},
          {"errorHost", ""},
          {"errorPort", nullptr},
          {"errorTime", nullptr},
          {"errorLapsedSecs", nullptr}};
}

ValueMap componentFields(const Snapshot& snapshot, const std::string& id, const ComponentTotals& totals) {
  const auto activity = snapshot.activities.find(id);
  const double capacity = activity == snapshot.activities.end() ? 0 : activity->second.latest().capacity;
  return joined({workFields(totals, isSpoutOf(snapshot.topology, id), capacity),
                 lastErrorFields(snapshot, totals),
                 {{"executors", totals.executors}, {"tasks", totals.tasks.size()}}});
}

ValueMap workerFields(const TopologyInfo& info, const WorkerInfo& worker, bool withSystem) {
  std::map<std::string, int> tasks;
  for (const TaskInfo& task : info.tasks) {
    if (task.worker == worker.id && (withSystem || !isSystemId(task.component))) ++tasks[task.component];
  }
  return {{"supervisorId", worker.supervisor},
          {"host", kHost},
          {"port", worker.port},
          {"topologyId", info.id},
          {"topologyName", info.name},
          {"componentNumTasks", ValueMap(tasks.begin(), tasks.end())},
          {"executorsTotal", std::ranges::count(info.executors, worker.id, &ExecutorInfo::worker)}};
}

/// An executor's capacity is the part of the topology's uptime for which it has run.
ValueMap executorFields(const TopologyInfo& info, const ExecutorInfo& executor, bool isSpout) {
  TopologyInfo own;
  own.tasks.assign(info.tasks.begin() + executor.firstTask - 1, info.tasks.begin() + executor.lastTask);
  const ComponentTotals totals = totalsOf(own).at(executor.component);
  const double capacity = info.uptime > Duration() ? millisecondsOf(totals.busy) / millisecondsOf(info.uptime) : 0;
  const std::string id = text::cat("[", executor.firstTask, "-", executor.lastTask, "]");
  return joined({workFields(totals, isSpout, capacity),
                 {{"id", id},
                  {"encodedId", encoded(id)},
                  {"host", hostOf(executor.worker)},
                  {"port", portOf(info, executor.worker)},
                  {"executed", totals.executed}}});
}

}  // namespace

Value cluster(const ClusterInfo& info) {
  int slots = 0;
  int used = 0;
  for (const SupervisorInfo& supervisor : info.supervisors) {
    slots += supervisor.slots;
    used += supervisor.usedSlots;
  }
  int executors = 0;
  int tasks = 0;
  for (const TopologySummary& topology : info.topologies) {
    executors += topology.numExecutors;
    tasks += topology.numTasks;
  }
  return ValueMap{{"stormVersion", kVersion},
                  {"supervisors", info.supervisors.size()},
                  {"topologies", info.topologies.size()},
                  {"slotsTotal", slots},
                  {"slotsUsed", used},
                  {"slotsFree", slots - used},
                  {"executorsTotal", executors},
                  {"tasksTotal", tasks}};
}

Value supervisors(const ClusterInfo& info) {
  const auto fields = [](const SupervisorInfo& one) {
    return ValueMap{{"id", one.id},
                    {"host", kHost},
                    {"version", kVersion},
                    {"blacklisted", false},
                    {"slotsTotal", one.slots},
                    {"slotsUsed", one.usedSlots},
                    {"slotsFree", one.slots - one.usedSlots}};
  };
  return ValueMap{{"supervisors", listBy(info.supervisors, fields)}};
}

Value topologies(const ClusterInfo& info) {
  return ValueMap{{"topologies", listBy(info.topologies, summaryFields)}};
}

Value topology(const Snapshot& snapshot, bool withSystem) {
  const TopologyInfo& info = snapshot.info;
  ValueList spouts;
  ValueList bolts;
  ComponentTotals all;
  for (const auto& [id, totals] : totalsOf(info)) {
    if (isSystemId(id) && !withSystem) continue;
    const bool isSpout = isSpoutOf(snapshot.topology, id);
    ValueMap fields = componentFields(snapshot, id, totals);
    if (isSpout) {
      fields["spoutId"] = id;
      fields["encodedSpoutId"] = encoded(id);
      spouts.emplace_back(std::move(fields));
      all += Counts(totals);
    } else {
      fields["boltId"] = id;
      fields["encodedBoltId"] = encoded(id);
      bolts.emplace_back(std::move(fields));
      all += Counts{totals.emitted, totals.transferred};
    }
    all.timedTrees += totals.timedTrees;
    all.timedLatency += totals.timedLatency;
  }
  const auto worker = [&](const WorkerInfo& one) { return workerFields(info, one, withSystem); };
  return joined({summaryFields(info),
                 pageFields(),
                 {{"msgTimeout", keys::setting(info.conf, keys::kMessageTimeout)},
                  {"spouts", spouts},
                  {"bolts", bolts},
                  {"configuration", withoutSecrets(info.conf).entries()},
                  {"topologyStats", Value::list({joined({windowFields(), workFields(all, /*isSpout=*/true, 0)})})},
                  {"workers", listBy(info.workers, worker)}}});
}

Value component(const Snapshot& snapshot, const std::string& id) {
  const TopologyInfo& info = snapshot.info;
  const auto components = totalsOf(info);
  const ComponentTotals& totals = componentIn(components, id);
  const bool isSpout = isSpoutOf(snapshot.topology, id);
  ValueList executors;
  for (const ExecutorInfo& executor : info.executors) {
    if (executor.component == id) executors.emplace_back(executorFields(info, executor, isSpout));
  }
  ValueList errors;
  for (const TaskInfo* task : totals.tasks) {
    for (const ErrorInfo& error : task->errors) errors.emplace_back(errorFields(snapshot, *task, error, "error"));
  }
  std::ranges::sort(errors, {}, [](const Value& error) { return error["errorTime"].asLong(); });
  ValueMap stats = joined({windowFields(), componentFields(snapshot, id, totals)});
  if (isSpout) stats["completeLatency"] = totals.completeMilliseconds();  // Only here is it a number in Storm UI.
  return joined({pageFields(),
                 {{"id", id},
                  {"encodedId", encoded(id)},
                  {"name", info.name},
                  {"topologyId", info.id},
                  {"encodedTopologyId", encoded(info.id)},
                  {"topologyStatus", toString(info.status)},
                  {"componentType", isSpout ? "spout" : "bolt"},
                  {"executors", totals.executors},
                  {"tasks", totals.tasks.size()},
                  {"executorStats", executors},
                  {"componentErrors", errors},
                  {isSpout ? "spoutSummary" : "boltStats", Value::list({stats})}}});
}

}  // namespace teacup::ui::storm_pages
