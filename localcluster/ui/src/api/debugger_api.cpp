#include "api/routes.hpp"

namespace teacup::ui {
namespace {

std::size_t sizeParameter(const Request& request, const char* name, int fallback) {
  return static_cast<std::size_t>(wholeNumber(request, name, fallback));
}

Value eventView(const TraceEvent& event) {
  return ValueMap{{"text", event.text},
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
  const std::vector<TraceEvent> events = cluster.findEvents(id, {.most = kEventsShown + 1,
                                                                 .before = before != 0 ? before : UINT64_MAX,
                                                                 .containing = request.parameter("containing")});
  const std::vector<TraceEvent> failed =
      cluster.findEvents(id, {.most = treesShown + 1, .kinds = {Kind::TreeFailed, Kind::TreeTimedOut}});
  const std::vector<PendingTree> pending = cluster.pendingTrees(id, treesShown + 1);
  const TaskTurn turn = cluster.lastTurn(id);
  return ValueMap{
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
      {"morePending", pending.size() > treesShown}};
}

Value deliveryView(const TupleRecord::Delivery& delivery, bool tracked, const TopologyInfo& info) {
  constexpr std::array kStates = {"queued", "not acked", "acked", "failed", "dropped", "lost"};
  const TaskInfo& receiver = info.tasks.at(static_cast<std::size_t>(delivery.task - 1));
  const bool needsNoAck = !tracked && delivery.state == TupleRecord::State::Received;
  return ValueMap{{"to", text::cat(receiver.component, " (task ", delivery.task, ")")},
                  {"state", needsNoAck ? "received" : kStates[static_cast<std::size_t>(delivery.state)]}};
}

Value tupleView(const TupleRecord& record, bool tracked, const TopologyInfo& info) {
  const auto viewOfDelivery = [&](const TupleRecord::Delivery& delivery) {
    return deliveryView(delivery, tracked, info);
  };
  return ValueMap{{"id", record.id},
                  {"values", record.values.toString(200)},
                  {"component", record.component},
                  {"children", listOf(record.children)},
                  {"anchors", record.anchored ? listOf(record.parents) : Value(ValueList())},
                  {"lacksAnchor", !record.anchored && !record.parents.empty()},
                  {"deliveries", listBy(record.deliveries, viewOfDelivery)}};
}

/// Lists a tuple's tree, root first. Where an anchor is missing, the tree of the input that caused the emit goes on
/// top.
Value treeView(LocalCluster& cluster, const Request& request) {
  const std::string id = request.parameter("id");
  const TopologyInfo info = cluster.getTopologyInfo(id);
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
      views.push_back(tupleView(record, !root.messageId.isNull(), info));
    }
    tuples.insert(tuples.begin(), views.begin(), views.end());
    if (root.anchored || root.parents.empty()) break;
    unanchored = root.id;
    tuple = root.parents.front();
  }
  return tuples;
}

}  // namespace

void addDebuggerApi(Routes& routes, LocalCluster& cluster) {
  routes.get("/api/teacup/debugger", [&](const Request& request) { return debuggerView(cluster, request); });
  routes.get("/api/teacup/tree", [&](const Request& request) { return treeView(cluster, request); });
}

}  // namespace teacup::ui
