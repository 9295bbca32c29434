#include <teacup/config/keys.hpp>

#include "api/routes.hpp"

namespace teacup::ui {
namespace {

using httplib::Request;

/// One request takes at most so many steps, unless it says otherwise, so that an endless topology still answers.
constexpr int kMostSteps = 100'000;

struct Goal {
  std::function<bool()> reached;
  /// Asked when nothing can run: why it should stop, or "" if it has let time pass.
  std::function<std::string_view()> whenIdle;
};

/// `stopped` is "reached", "busy" if the steps have run out, or what `whenIdle` has said.
ValueMap runTowards(LocalCluster& cluster, const Goal& goal, int most) {
  int steps = 0;
  std::string_view stopped;
  for (int tries = 0; stopped.empty(); ++tries) {
    if (goal.reached()) {
      stopped = "reached";
    } else if (tries == most) {
      stopped = "busy";
    } else if (cluster.step()) {
      ++steps;
    } else {
      stopped = goal.whenIdle();
    }
  }
  return {{"steps", steps}, {"reached", stopped == "reached"}, {"stopped", stopped}};
}

std::string_view skipToNextTimer(LocalCluster& cluster, const std::string& id) {
  const TopologyInfo info = cluster.getTopologyInfo(id);
  if (info.status == TopologyStatus::Failed) return "failed";
  if (info.complete)
    return info.conf.get(keys::kExplain) == Value(true) && !cluster.pendingTimers(id).empty() ? "timers"
                                                                                              : "complete";
  return cluster.skipIdleTime(Duration::max()) ? "" : "idle";
}

/// With a topology's id, it counts only the steps in which one of its tasks does something, and skips idle time.
Value step(LocalCluster& cluster, const Request& request) {
  const int count = wholeNumber(request.get_param_value("count"), "count");
  if (!request.has_param("id"))
    return runTowards(cluster, {[] { return false; }, [] { return "idle"; }}, std::min(count, kMostSteps));
  const std::string id = request.get_param_value("id");
  const std::uint64_t last = cluster.lastTurn(id).number + static_cast<std::uint64_t>(count);
  return runTowards(
      cluster, {[&] { return cluster.lastTurn(id).number >= last; }, [&] { return skipToNextTimer(cluster, id); }},
      kMostSteps);
}

Value runUntilReceipt(LocalCluster& cluster, const Request& request) {
  const std::string id = request.get_param_value("id"), component = request.get_param_value("component");
  const auto received = [&] { return cluster.getTopologyInfo(id).countsOf(component).executed; };
  return runTowards(
      cluster,
      {[&, before = received()] { return received() > before; }, [&] { return skipToNextTimer(cluster, id); }},
      wholeNumber(request, "most", kMostSteps));
}

/// With `most`, it may stop on the way, and says how many milliseconds remain.
Value moveClock(LocalCluster& cluster, const Request& request) {
  constexpr int kMostStepsInAll = 2'000'000;
  const TimePoint target =
      cluster.now() + std::chrono::milliseconds(wholeNumber(request.get_param_value("ms"), "ms"));
  const auto whenIdle = [&]() -> std::string_view {
    if (cluster.now() >= target) return "reached";
    cluster.skipIdleTime(target - cluster.now());
    return "";
  };
  ValueMap outcome =
      runTowards(cluster, {[] { return false; }, whenIdle}, wholeNumber(request, "most", kMostStepsInAll));
  if (!request.has_param("most") && outcome["reached"] != Value(true))
    throw Error("the clock moves only when no task can run, and some still can");
  outcome["remaining"] =
      std::chrono::ceil<std::chrono::milliseconds>(std::max(Duration(), target - cluster.now())).count();
  return outcome;
}

}  // namespace

void addSteppingApi(Routes& routes, LocalCluster& cluster) {
  routes.post("/api/teacup/step", [&](const Request& request) { return step(cluster, request); });
  routes.post("/api/teacup/until", [&](const Request& request) { return runUntilReceipt(cluster, request); });
  routes.post("/api/teacup/advance", [&](const Request& request) { return moveClock(cluster, request); });
}

}  // namespace teacup::ui
