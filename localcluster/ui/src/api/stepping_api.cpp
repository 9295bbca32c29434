#include <teacup/config/keys.hpp>

#include "api/routes.hpp"

namespace teacup::ui {
namespace {

/// One request takes at most so many steps, unless it says otherwise, so that an endless topology still answers.
constexpr int kMostSteps = 100'000;

struct Goal {
  std::function<bool()> reached;
  /// This is called when no task can run. It returns the reason to stop, or "" if it has let time pass.
  std::function<std::string_view()> whenIdle;
};

/// In the result, `stopped` is "reached", "busy" if the steps have run out, or what `whenIdle` has said.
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
  if (info.complete) {
    const bool hasTimers = info.conf.get(keys::kExplain) == Value(true) && !cluster.pendingTimers(id).empty();
    return hasTimers ? "timers" : "complete";
  }
  const bool skipped = cluster.skipIdleTime(Duration::max());
  return skipped ? "" : "idle";
}

/// With a topology's id, it counts only the steps in which one of its tasks does something, and skips idle time.
Value step(LocalCluster& cluster, const Request& request) {
  const int count = wholeNumber(request.parameter("count"), "count");
  if (!request.hasParameter("id")) {
    const Goal goal{.reached = [] { return false; }, .whenIdle = [] { return "idle"; }};
    return runTowards(cluster, goal, std::min(count, kMostSteps));
  }
  const std::string id = request.parameter("id");
  const std::uint64_t last = cluster.lastTurn(id).number + static_cast<std::uint64_t>(count);
  const Goal goal{.reached = [&] { return cluster.lastTurn(id).number >= last; },
                  .whenIdle = [&] { return skipToNextTimer(cluster, id); }};
  return runTowards(cluster, goal, kMostSteps);
}

/// Returns when one of the user's tuples was last emitted.
TimePoint timeOfLastEmit(LocalCluster& cluster, const std::string& id) {
  const std::vector<TraceEvent> last =
      cluster.findEvents(id, {.most = 1, .kinds = {TraceEvent::Kind::Emit}, .withRuntimeTuples = false});
  return last.empty() ? TimePoint() : last.front().time;
}

/// Checkpoints and watermarks go on for ever, so it gives up when none of the user's tuples has moved for long. The
/// parameter `waited` gives the milliseconds that earlier requests of the same search have taken.
Value runUntilReceipt(LocalCluster& cluster, const Request& request) {
  const std::string id = request.parameter("id");
  const std::string component = request.parameter("component");
  const Config conf = cluster.getTopologyInfo(id).conf;
  // A tree that times out may be replayed.
  const std::chrono::seconds patience(
      std::max<std::int64_t>(60, 2 * keys::setting(conf, keys::kMessageTimeout).asLong()));
  const TimePoint start = cluster.now() - std::chrono::milliseconds(wholeNumber(request, "waited", 0));
  const auto whenIdle = [&]() -> std::string_view {
    const bool isQuiet = cluster.now() - start > patience && cluster.now() - timeOfLastEmit(cluster, id) > patience;
    return isQuiet ? "quiet" : skipToNextTimer(cluster, id);
  };
  const auto received = [&] { return cluster.getTopologyInfo(id).countsOf(component).executed; };
  const std::uint64_t before = received();
  const Goal goal{.reached = [&] { return received() > before; }, .whenIdle = whenIdle};
  ValueMap outcome = runTowards(cluster, goal, wholeNumber(request, "most", kMostSteps));
  outcome["waited"] = std::min<std::int64_t>((cluster.now() - start) / std::chrono::milliseconds(1), INT32_MAX);
  outcome["patience"] = patience.count();
  return outcome;
}

/// With `most`, it may stop on the way, and says how many milliseconds remain.
Value moveClock(LocalCluster& cluster, const Request& request) {
  constexpr int kMostStepsInAll = 2'000'000;
  const std::chrono::milliseconds distance(wholeNumber(request.parameter("ms"), "ms"));
  const TimePoint target = cluster.now() + distance;
  const auto whenIdle = [&]() -> std::string_view {
    if (cluster.now() >= target) return "reached";
    cluster.skipIdleTime(target - cluster.now());
    return "";
  };
  const Goal goal{.reached = [] { return false; }, .whenIdle = whenIdle};
  ValueMap outcome = runTowards(cluster, goal, wholeNumber(request, "most", kMostStepsInAll));
  if (!request.hasParameter("most") && outcome["reached"] != Value(true))
    throw Error("the clock moves only when no task can run, and some still can");
  const Duration remaining = std::max(Duration(), target - cluster.now());
  outcome["remaining"] = std::chrono::ceil<std::chrono::milliseconds>(remaining).count();
  return outcome;
}

}  // namespace

void addSteppingApi(Routes& routes, LocalCluster& cluster) {
  routes.post("/api/teacup/step", [&](const Request& request) { return step(cluster, request); });
  routes.post("/api/teacup/until", [&](const Request& request) { return runUntilReceipt(cluster, request); });
  routes.post("/api/teacup/advance", [&](const Request& request) { return moveClock(cluster, request); });
}

}  // namespace teacup::ui
