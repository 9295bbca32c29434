#include "api/routes.hpp"
#include "state/guarantee.hpp"

namespace teacup::ui {
namespace {

std::size_t sizeParameter(const Request& request, const char* name, int fallback) {
  return static_cast<std::size_t>(wholeNumber(request, name, fallback));
}

/// Returns the word with which the page marks an event, or "".
std::string_view markOf(TraceEvent::Kind kind) {
  switch (kind) {
    case TraceEvent::Kind::StateChange: return "state";
    case TraceEvent::Kind::Firing: return "firing";
    case TraceEvent::Kind::Late: return "late";
    case TraceEvent::Kind::Rollback: return "rollback";
    default: return "";
  }
}

/// Counts the failed trees of the user's spouts, remembered or not.
std::uint64_t failedTreesOf(const TopologyInfo& info, const StormTopology& topology) {
  std::uint64_t failed = 0;
  for (const auto& entry : topology.spouts)
    failed += isSystemId(entry.first) ? 0 : info.countsOf(entry.first).failed;
  return failed;
}

Value eventView(const TraceEvent& event) {
  return ValueMap{{"text", event.text},
                  {"mark", markOf(event.kind)},
                  {"tuple", event.tuple},
                  {"number", event.number},
                  {"time", millisecondsOf(event.time.time_since_epoch())}};
}

Value pendingTreeView(const PendingTree& tree) {
  return ValueMap{{"text", text::cat("message ", tree.messageId.toString(80), ": ", tree.reason)},
                  {"tuple", tree.tuple}};
}

Value debuggerView(LocalCluster& cluster, const Request& request) {
  using Kind = TraceEvent::Kind;
  constexpr std::size_t kEventsShown = 60;
  const std::string id = request.parameter("id");
  const std::size_t treesShown = sizeParameter(request, "trees", 20);
  const std::size_t before = sizeParameter(request, "before", 0);
  // One more of each is fetched than is shown, to tell whether there are more.
  const std::vector<TraceEvent> events =
      cluster.findEvents(id, {.most = kEventsShown + 1,
                              .before = before != 0 ? before : UINT64_MAX,
                              .containing = request.parameter("containing"),
                              .withRuntimeTuples = request.parameter("system") == "true"});
  const std::vector<TraceEvent> failed = cluster.findEvents(
      id, {.most = treesShown + 1, .kinds = {Kind::TreeFailed, Kind::TreeTimedOut}, .withRuntimeTuples = false});
  const std::vector<PendingTree> pending = cluster.pendingTrees(id, treesShown + 1);
  const TaskTurn turn = cluster.lastTurn(id);
  const TopologyInfo info = cluster.getTopologyInfo(id);
  const std::uint64_t allFailed = failedTreesOf(info, *cluster.getTopology(id));
  const std::uint64_t forgotten =
      failed.size() > treesShown ? 0 : allFailed - std::min<std::uint64_t>(allFailed, failed.size());
  const ValueMap view{
      {"time", millisecondsOf(cluster.now().time_since_epoch())},
      {"steps", cluster.steps()},
      {"turn", ValueMap{{"number", turn.number}, {"text", turn.text}, {"firstEvent", turn.firstEvent}}},
      {"warnings", listOf(cluster.warnings(id))},
      {"timers", listOf(cluster.pendingTimers(id))},
      {"events", listBy(std::span(events).last(std::min(events.size(), kEventsShown)), eventView)},
      {"moreEvents", events.size() > kEventsShown},
      {"failed", listBy(std::span(failed).last(std::min(failed.size(), treesShown)), eventView)},
      {"moreFailed", failed.size() > treesShown},
      {"pending", listBy(std::span(pending).first(std::min(pending.size(), treesShown)), pendingTreeView)},
      {"forgottenFailed", forgotten},
      {"morePending", pending.size() > treesShown}};
  return withoutSecretsOf(info, view);
}

Value deliveryView(const TupleRecord::Delivery& delivery, bool tracked, const TopologyInfo& info) {
  constexpr std::array kStates = {"queued", "not acked", "acked", "failed", "dropped", "lost"};
  const TaskInfo& receiver = info.tasks.at(static_cast<std::size_t>(delivery.task - 1));
  const auto wordFor = [&](TupleRecord::State state) {
    const bool needsNoAck = !tracked && state == TupleRecord::State::Received;
    return needsNoAck ? "received" : kStates[static_cast<std::size_t>(state)];
  };
  return ValueMap{{"to", text::cat(receiver.component, " (task ", delivery.task, ")")},
                  {"state", wordFor(delivery.state)},
                  {"atTimeout", delivery.atTimeout ? wordFor(*delivery.atTimeout) : ""},
                  {"isLate", delivery.isLate}};
}

Value tupleView(const TupleRecord& record, bool tracked, const TopologyInfo& info, const StormTopology& topology) {
  const auto viewOfDelivery = [&](const TupleRecord::Delivery& delivery) {
    return deliveryView(delivery, tracked, info);
  };
  return ValueMap{{"id", record.id},
                  {"values", record.values.toString(200)},
                  {"component", record.component},
                  {"children", listOf(record.children)},
                  {"anchors", record.anchored ? listOf(record.parents) : Value(ValueList())},
                  {"lacksAnchor", !record.anchored && !record.parents.empty() && !usesBarriers(info.conf)},
                  {"endsTrail", record.parents.empty() && topology.bolts.contains(record.component)},
                  {"deliveries", listBy(record.deliveries, viewOfDelivery)}};
}

/// Lists a tuple's tree, root first. Where an anchor is missing, the tree of the input that caused the emit goes on
/// top.
Value treeView(LocalCluster& cluster, const Request& request) {
  const std::string id = request.parameter("id");
  const TopologyInfo info = cluster.getTopologyInfo(id);
  const std::shared_ptr<const StormTopology> topology = cluster.getTopology(id);
  const std::size_t most = sizeParameter(request, "most", 300);
  ValueList tuples;
  auto tuple = static_cast<std::uint64_t>(wholeNumber(request.parameter("tuple"), "tuple"));
  std::uint64_t unanchored = 0;
  while (tuple != 0 && tuples.size() < most) {
    std::vector<TupleRecord> tree = cluster.tupleTree(id, tuple, most - tuples.size());
    if (tree.empty()) break;
    const TupleRecord& root = tree.front();
    ValueList views;
    for (TupleRecord& record : tree) {
      if (record.id == tuple && unanchored != 0) record.children.push_back(unanchored);
      views.push_back(tupleView(record, !root.messageId.isNull(), info, *topology));
    }
    tuples.insert(tuples.begin(), views.begin(), views.end());
    if (root.anchored || root.parents.empty()) break;
    unanchored = root.id;
    tuple = root.parents.front();
  }
  return withoutSecretsOf(info, tuples);
}

}  // namespace

void addDebuggerApi(Routes& routes, LocalCluster& cluster) {
  routes.get("/api/teacup/debugger", [&](const Request& request) { return debuggerView(cluster, request); });
  routes.get("/api/teacup/tree", [&](const Request& request) { return treeView(cluster, request); });
}

}  // namespace teacup::ui
