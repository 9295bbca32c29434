#include "api/routes.hpp"

namespace teacup::ui {
namespace {

using httplib::Request;

/// One request takes at most this many steps, so that an endless topology still answers.
constexpr int kMostSteps = 100'000;

Value debuggerView(LocalCluster& cluster, const std::string& id) {
  constexpr std::size_t kEventsShown = 60, kTreesShown = 20;
  return ValueMap{{"time", millisecondsOf(cluster.now().time_since_epoch())},
                  {"steps", cluster.steps()},
                  {"warnings", listOf(cluster.warnings(id))},
                  {"events", listBy(cluster.events(id, kEventsShown),
                                    [](const TraceEvent& event) {
                                      return ValueMap{{"text", event.text},
                                                      {"tuple", event.tuple},
                                                      {"time", millisecondsOf(event.time.time_since_epoch())}};
                                    })},
                  {"pending", listBy(cluster.pendingTrees(id, kTreesShown), [](const PendingTree& tree) {
                     return ValueMap{
                         {"text", text::cat("message ", tree.messageId.toString(80), ": ", tree.reason)},
                         {"tuple", tree.tuple}};
                   })}};
}

Value treeView(LocalCluster& cluster, const std::string& id, std::uint64_t tuple) {
  constexpr std::size_t kTuplesShown = 300;
  constexpr std::array kStates = {"queued", "never acked", "acked", "failed", "dropped", "lost"};
  const TopologyInfo info = cluster.getTopologyInfo(id);
  const std::vector<TupleRecord> tree = cluster.tupleTree(id, tuple, kTuplesShown);
  const bool tracked = !tree.empty() && !tree.front().messageId.isNull();
  return listBy(tree, [&](const TupleRecord& record) {
    return ValueMap{{"id", record.id},
                    {"values", record.values.toString(200)},
                    {"component", record.component},
                    {"children", listOf(record.children)},
                    {"deliveries", listBy(record.deliveries, [&](const TupleRecord::Delivery& delivery) {
                       const bool needsNoAck = !tracked && delivery.state == TupleRecord::State::Received;
                       return ValueMap{
                           {"to", text::cat(info.tasks.at(static_cast<std::size_t>(delivery.task - 1)).component,
                                            " (task ", delivery.task, ")")},
                           {"state", needsNoAck ? "received" : kStates[static_cast<std::size_t>(delivery.state)]}};
                     })}};
  });
}

Value stepUntil(LocalCluster& cluster, int most, const std::function<bool()>& done) {
  int steps = 0;
  while (steps < most && !done() && cluster.step()) ++steps;
  return ValueMap{{"steps", steps}, {"reached", done()}};
}

}  // namespace

void addDebuggerApi(Routes& routes, LocalCluster& cluster) {
  routes.get("/api/teacup/debugger",
             [&](const Request& request) { return debuggerView(cluster, request.get_param_value("id")); });
  routes.get("/api/teacup/tree", [&](const Request& request) {
    return treeView(cluster, request.get_param_value("id"),
                    static_cast<std::uint64_t>(wholeNumber(request.get_param_value("tuple"), "tuple")));
  });
  routes.post("/api/teacup/step", [&](const Request& request) {
    return stepUntil(cluster, std::min(kMostSteps, wholeNumber(request.get_param_value("count"), "count")),
                     [] { return false; });
  });
  routes.post("/api/teacup/until", [&](const Request& request) {
    const auto received = [&] {
      return cluster.getTopologyInfo(request.get_param_value("id"))
          .countsOf(request.get_param_value("component"))
          .executed;
    };
    return stepUntil(cluster, kMostSteps, [&, before = received()] { return received() > before; });
  });
  routes.post("/api/teacup/advance", [&](const Request& request) {
    const std::chrono::milliseconds length(wholeNumber(request.get_param_value("ms"), "ms"));
    if (stepUntil(cluster, kMostSteps, [] { return false; })["steps"] == Value(kMostSteps))
      throw Error("the clock moves only when no task can run, and some still can");
    cluster.advanceClusterTime(length);
    return ValueMap();
  });
}

}  // namespace teacup::ui
