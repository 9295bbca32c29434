#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "reports/reports.hpp"
#include "tracing/explanations.hpp"

namespace teacup {
namespace {

TaskInfo infoOfTask(const TaskControl& task, const std::string& worker, TimePoint now) {
  const TaskReport& report = task.report();
  TaskInfo info;
  info.id = task.id();
  info.component = task.component().id;
  info.worker = worker;
  info.emitted = report.emitted.get();
  info.executed = report.executed.get();
  info.acked = report.acked.get();
  info.failed = report.failed.get();
  info.late = report.late.get();
  info.pending = report.pending.get();
  info.starts = report.starts.get();
  TaskTraffic traffic = task.traffic();
  info.crossWorker = traffic.crossWorker;
  info.queued = traffic.queued;
  info.queueCapacity = traffic.queueCapacity;
  info.backedUp = report.backedUp;
  info.busy = Duration(report.busyNanos.get());
  if (const TimePoint start = report.turnStart; start != TimePoint::max()) {
    info.presentTurn = std::max(Duration(), now - start);
  }
  if (report.meter.isOn()) {
    const Duration worked = info.busy + info.presentTurn.value_or(Duration()) - report.meter.waitingForThread();
    info.computing = report.meter.computing();
    info.waiting = std::max(Duration(), worked - info.computing);
  }
  info.completeLatency =
      Duration(report.latencyNanos.get() / std::max<std::uint64_t>(1, report.latencySamples.get()));
  info.timedLatency = Duration(report.latencyNanos.get());
  info.timedTrees = report.latencySamples.get();
  if (const std::int64_t watermark = report.watermark; watermark != INT64_MIN) info.watermark = watermark;
  info.systemSentTo = std::move(traffic.systemSentTo);
  info.sentTo = std::move(traffic.sentTo);
  for (const auto& entry : info.sentTo) info.transferred += entry.second;
  for (auto& [time, message] : report.errors.items()) info.errors.push_back({time, std::move(message)});
  info.undoneEmits = report.undoneEmits.get();
  info.undoneExecutes = report.undoneExecutes.get();
  info.firings = report.firings.get();
  info.rollbacks = report.rollbacks.get();
  for (auto& [time, cause] : report.rollbackCauses.items()) info.rollbackCauses.push_back({time, std::move(cause)});
  info.stages = report.stages.named();
  info.timersSet = report.timersSet.get();
  info.timersRun = report.timersRun.get();
  info.metrics = report.metrics.snapshot();
  return info;
}

std::vector<std::string> obstaclesOf(const TaskControl& task) {
  const TaskReport& report = task.report();
  if (task.isDown()) return {"is down"};
  std::vector<std::string> obstacles;
  if (task.component().role == ComponentLayout::Role::Spout && !report.finished) {
    obstacles.push_back(text::cat("has not called finish(), after ", text::count(report.emitted.get(), "emit")));
  }
  if (report.pending.get() != 0) obstacles.push_back("waits for " + text::count(report.pending.get(), "tree"));
  if (const std::size_t queued = task.traffic().queued; queued != 0) {
    obstacles.push_back(
        text::cat("has ", text::count(queued, "tuple"), " queued, after executing ", report.executed.get()));
  }
  if (report.backedUp) obstacles.emplace_back("is backed up");
  if (report.waitsInBoost) {
    obstacles.emplace_back(
        "is waiting inside a call for a mutex, condition variable, future, channel or fiber of Boost.Fiber");
  } else if (report.suspended) {
    obstacles.emplace_back("is waiting inside a call");
  }
  if (const std::uint64_t fibers = report.workingFibers.get(); fibers != 0) {
    obstacles.push_back(text::cat("waits for the end of ", text::count(fibers, "fiber"), " that it has launched"));
  }
  return obstacles;
}

}  // namespace

TopologySummary summaryOf(const std::string& name, const TopologyView& view, TimePoint now) {
  const std::size_t slots = view.assignment.slots.size();
  return {view.code->id(),
          name,
          view.statuses.empty() ? TopologyStatus::Inactive : view.statuses.back(),
          view.runtime ? now - view.startedAt : Duration(),
          view.code->taskCount(),
          static_cast<int>(view.assignment.executors.size()),
          static_cast<int>(slots),
          view.lacksSlots()
              ? text::cat("too few slots: it wants ", text::count(view.wantedWorkers, "worker"), " and has ", slots)
              : "",
          view.complete};
}

TopologyInfo infoOf(const std::string& name, const TopologyView& view, TimePoint now) {
  TopologyInfo info;
  static_cast<TopologySummary&>(info) = summaryOf(name, view, now);

  info.failure = view.failure ? messageOf(view.failure) : "";
  info.statusHistory = view.statuses;
  info.conf = view.code->conf();
  const Assignment& assignment = view.assignment;
  for (std::size_t i = 0; i < assignment.slots.size(); ++i) {
    info.workers.push_back({assignment.slots[i].id(), assignment.slots[i].supervisor, assignment.slots[i].port,
                            view.upgradedWorkers[i]});
  }
  for (std::size_t i = 0; i < assignment.executors.size(); ++i) {
    const auto [first, last] = assignment.executors[i];
    const std::string worker =
        info.workers.empty() ? "" : info.workers[static_cast<std::size_t>(assignment.workerOf(i))].id;
    info.executors.push_back({view.code->componentOf(first).id, first, last, worker});
    for (int task = first; task <= last; ++task) {
      info.tasks.push_back(infoOfTask(view.runtime->task(task), worker, now));
    }
    if (const TaskReport& report = view.runtime->task(first).report(); report.checkpoint >= 0) {
      info.checkpoint = {report.checkpoint, std::max(Duration(), now - report.checkpointTime.load())};
    }
  }
  return info;
}

std::vector<std::string> tasksWaitingInBoost(const TopologyView& view) {
  std::vector<std::string> labels;
  if (!view.runtime) return labels;
  for (const auto& task : view.runtime->tasks()) {
    if (task->report().waitsInBoost) labels.push_back(view.code->label(task->id()));
  }
  return labels;
}

std::string explanationOf(const std::string& name, const TopologyView& view) {
  constexpr std::size_t kTasksShown = 20;
  constexpr std::size_t kTreesShown = 5;
  const TopologySummary summary = summaryOf(name, view, {});
  std::vector<std::string> lines{text::cat("topology ", text::quote(name), " is ", toString(summary.status),
                                           view.complete ? " and complete" : " and not complete")};
  if (view.failure) lines.push_back(messageOf(view.failure));
  if (view.lacksSlots()) lines.push_back(summary.schedulerStatus);
  if (!view.runtime || view.failure) return text::join(lines, "\n  ");

  std::size_t hindered = 0;
  for (const auto& task : view.runtime->tasks()) {
    const std::vector<std::string> obstacles = obstaclesOf(*task);
    if (obstacles.empty()) continue;
    ++hindered;
    if (hindered <= kTasksShown) lines.push_back(view.code->label(task->id()) + " " + text::join(obstacles, "; "));
  }
  if (hindered > kTasksShown) lines.push_back(text::cat("and ", hindered - kTasksShown, " more tasks"));
  if (const Journal* journal = view.runtime->journal()) {
    const std::vector<PendingTree> trees =
        journal->read([](const History& history) { return pendingTreesOf(history, kTreesShown); });
    for (const PendingTree& tree : trees) {
      lines.push_back(
          text::cat(describeMessage(*view.code, tree.spoutTask, tree.messageId), " is pending: ", tree.reason));
    }
    std::ranges::copy(journal->timeouts(), std::back_inserter(lines));
  }
  return text::join(lines, "\n  ");
}

}  // namespace teacup
