#include "host/component_host.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/runtime/clock.hpp>

#include <thread>

#include "runtime_timers.hpp"
#include "scheduling/keep_forever.hpp"

namespace teacup {

/// Lets a waker outlive its task.
struct ComponentHost::WakerLink {
  std::mutex mutex;
  ComponentHost* host = nullptr;
};

ComponentHost::ComponentHost(const HostSetting& setting)
    : TopologyContext(setting.layout, setting.task),
      report_(setting.report),
      pause_(setting.pause),
      observer_(setting.layout, setting.task, *this, setting.log, setting.journal),
      externalCalls_(setting.layout.componentOf(setting.task), setting.task, setting.driver, setting.report),
      fibers_(setting.driver, setting.report),
      services_(setting.driver, setting.report, fibers_, observer_),
      driver_(setting.driver),
      ownComponent_(setting.layout.componentOf(setting.task)),
      shared_(setting.shared) {}

ComponentHost::~ComponentHost() { forgetCallbacks(); }

// Out of line, so that no caller keeps the variable's address while its fiber changes thread.
[[gnu::noinline]] ComponentHost* ComponentHost::makeCurrent(ComponentHost* host) {
  return std::exchange(running, host);
}

IRichComponent* ComponentHost::makeInstance(const TaskCode& code, const HostSeeds& seeds) {
  conf_ = code.conf;
  const auto size = [this](keys::Key key) { return static_cast<std::size_t>(keys::setting(*conf_, key).asLong()); };
  observer_.start(keys::setting(*conf_, keys::kDebug).asBool());
  random_ = Random(seeds.context);
  // The calls get half of a queue's bytes, since the task may be working through as much again.
  externalCalls_.open({size(keys::kEmitCap), size(keys::kQueueSize) << 9}, seeds.externalRouter);
  router_.emplace(ownComponent_, getThisTaskId(), cluster_, seeds.router);
  for (const auto& makeHook : code.hooks) addTaskHook(makeHook());
  instance_ = code.factory();
  return instance_.get();
}

void ComponentHost::refuseInstance() { throw Error("its factory made no component, or one of another kind"); }

void ComponentHost::relocate(ClusterView cluster, Random& seeds) {
  cluster_ = cluster;
  cluster.choose = nullptr;  // Only the task's own fiber may ask.
  externalCalls_.relocate(cluster);
  if (router_) router_.emplace(ownComponent_, getThisTaskId(), cluster_, seeds.next());
}

TimePoint ComponentHost::endOfGraceFromNow() const {
  return after(services_.runningTime(), std::chrono::seconds(keys::setting(*conf_, keys::kShutdownGrace).asLong()));
}

void ComponentHost::close() {
  if (!fibers_.empty()) endOfGrace_ = endOfGraceFromNow();
  externalCalls_.liftLimits();
  closeInstance();
  externalCalls_.runAll();
  observer_.cleanUpHooks();
}

void ComponentHost::reset(bool died) {
  externalCalls_.close();
  beingDestroyed_ = true;
  if (!fibers_.empty()) fibers_.finish(endOfGrace_.value_or(endOfGraceFromNow()));
  endOfGrace_.reset();
  services_.detach();
  instance_.reset();
  fibers_.abandonAll();
  forgetCallbacks();
  services_.reset();
  beingDestroyed_ = false;
  report_.wantsFlush = false;
  observer_.forget(died);
  router_.reset();
}

void ComponentHost::abandonInstance() {
  fibers_.abandonAll();
  externalCalls_.close();
  keepForever(std::move(instance_));
}

void ComponentHost::forgetCallbacks() {
  timers_.clear();
  flushers_.clear();
  if (const std::shared_ptr<WakerLink> link = std::move(wakerLink_)) {
    const std::scoped_lock lock(link->mutex);
    link->host = nullptr;
  }
}

void ComponentHost::tellWatcher(const detail::StreamOrigin& stream, ValuesView values, Anchors anchors,
                                const Value* messageId) {
  if (stream.system) return;
  setProvenance(
      services_.watcher()->beforeEmit(stream, values, anchors, messageId != nullptr ? *messageId : Value()));
}

void ComponentHost::setProvenance(const detail::Provenance& next) {
  if (provenance_ == next) return;
  provenance_ = next;
  driver_.setProvenance(next);
}

RunRoute ComponentHost::routePart(std::string_view stream, Anchors anchors, ColumnsView columns) {
  const EmitPlan& plan = router_->planFor(stream);
  plan.routeRun(columns, receiversOfRun_);
  const detail::StreamOrigin& origin = plan.stream->origin;
  if (!origin.system) {
    if (services_.watcher() != nullptr) setProvenance(services_.watcher()->beforeRun(origin, columns, anchors));
    report_.emitted.add(columns.size());
  }
  traceIdsOfRun_.clear();
  if (observer_.active()) observePart(*plan.stream, anchors, columns);
  return {*plan.stream, columns, receiversOfRun_, traceIdsOfRun_};
}

void ComponentHost::observePart(const StreamLayout& stream, Anchors anchors, ColumnsView columns) {
  auto next = receiversOfRun_.begin();
  std::vector<int> tasks;
  for (std::size_t row = 0; row < columns.size(); ++row) {
    tasks.clear();
    for (; next != receiversOfRun_.end() && next->row == row; ++next) tasks.push_back(next->task);
    traceIdsOfRun_.push_back(observer_.emitted({stream, tasks}, columns.row(row), anchors, {}, 0));
  }
}

void ComponentHost::noteError(std::string_view message) {
  try {
    observer_.error(message);
  } catch (...) {
    log(LogLevel::Error, "a task hook threw: " + messageOf(std::current_exception()));
  }
}

void ComponentHost::reportFromAnywhere(std::string_view message) {
  auto record = [this, copy = std::string(message)] {
    driver_.recordError(copy);
    observer_.error(copy);
  };
  if (enter()) {
    record();
  } else {
    externalCalls_.post(std::move(record), message.size());
  }
}

std::vector<int> ComponentHost::getThisWorkerTasks() const {
  driver_.require("TopologyContext::getThisWorkerTasks");
  return cluster_.placement ? placement().neighbours(getThisTaskId()) : std::vector{getThisTaskId()};
}

void ComponentHost::schedule(Duration delay, std::function<void()> callback) {
  const TimePoint due = after(now(), delay);
  if (observer_.hasJournal() && !isRuntimeTimer(callback)) {
    report_.timersSet.add(1);
    observer_.timerSet(due);
  }
  timers_.emplace(due, std::move(callback));
}

void ComponentHost::runNextTimer() {
  const auto timer = timers_.extract(timers_.begin());
  if (observer_.hasJournal() && !isRuntimeTimer(timer.mapped())) {
    report_.timersRun.add(1);
    observer_.timerRuns(timer.key());
  }
  timer.mapped()();
}

void ComponentHost::onFlush(std::function<void(FlushReason)> callback) {
  driver_.require("TopologyContext::onFlush");
  flushers_.push_back(std::move(callback));
  report_.wantsFlush = true;
}

void ComponentHost::flush(FlushReason reason) {
  for (const auto& flusher : std::vector(flushers_)) flusher(reason);
}

TaskWaker ComponentHost::waker() {
  if (!wakerLink_) {
    wakerLink_ = std::make_shared<WakerLink>();
    wakerLink_->host = this;
  }
  return [link = wakerLink_] {
    const std::scoped_lock lock(link->mutex);
    if (link->host == nullptr) return;
    link->host->woken_ = true;
    link->host->driver_.notify();
  };
}

void ComponentHost::awaitWake() {
  driver_.require("TopologyContext::awaitWake");
  services_.waitUntil(kNever, [this] { return takeWake(); });
}

void ComponentHost::addTaskHook(std::unique_ptr<ITaskHook> hook) {
  driver_.require("TopologyContext::addTaskHook");
  hook->prepare(*conf_, *this);
  observer_.addHook(std::move(hook));
}

std::shared_ptr<void> ComponentHost::sharedObject(const std::string& key,
                                                  const std::function<std::shared_ptr<void>()>& make) {
  driver_.require("TopologyContext::shared");
  return shared_.get(key, make);
}

TimePoint now() {
  const ComponentHost* host = ComponentHost::current();
  return host != nullptr ? host->now() : std::chrono::system_clock::now();
}

void sleep(Duration length) {
  ComponentHost* host = ComponentHost::current();
  if (host != nullptr) {
    host->runtime().sleep(length);
  } else {
    std::this_thread::sleep_for(length);
  }
}

}  // namespace teacup
