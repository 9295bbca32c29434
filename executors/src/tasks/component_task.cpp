#include "executors/src/tasks/component_task.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

namespace teacup {

ComponentTask::ComponentTask(Environment& environment, int id)
    : Task(environment, id),
      edgeIds_(environment.scheduler.nextSeed()),
      observer_(environment.layout, id, environment.scheduler, environment.log, environment.journal.get()),
      door_(environment.network, id),
      context_(environment, *this, report_, observer_) {}

IRichComponent* ComponentTask::makeInstance(const TaskCode& code) {
  const Config& conf = *code.conf;
  dedicated_ = keys::setting(*component().conf, keys::kDedicatedThread).asBool();
  careful_ = dedicated_ || !environment_.faults.empty();
  alwaysCrosses_ = keys::setting(conf, keys::kAlwaysSerialize).asBool();
  emitCap_ = static_cast<std::uint64_t>(keys::setting(conf, keys::kEmitCap).asLong());
  observer_.start(keys::setting(conf, keys::kDebug).asBool());
  context_.start(code.conf, edgeIds_.next());
  door_.open(emitCap_, edgeIds_.next());
  makeRouter();
  for (const auto& makeHook : code.hooks) context_.addTaskHook(makeHook());
  instance_ = code.factory();
  return instance_.get();
}

void ComponentTask::refuseInstance() { throw Error("its factory made no component, or one of another kind"); }

void ComponentTask::makeRouter() {
  router_.emplace(environment_.network, context_.placement(), id(), edgeIds_.next());
  checksCrossings_ = alwaysCrosses_ || context_.placement()->spansWorkers();
}

void ComponentTask::onRelocate(const std::shared_ptr<const Placement>& placement) {
  door_.relocate(placement);
  context_.relocate(placement);
  if (router_) makeRouter();
}

void ComponentTask::close() {
  door_.liftCap();
  closeInstance();
  door_.runCalls();
  observer_.cleanUpHooks();
}

void ComponentTask::reset(bool died) {
  door_.close();
  instance_.reset();
  context_.reset();
  observer_.forget(died);
  router_.reset();
}

unsigned ComponentTask::commonWork(bool isBackedUp) {
  if (!isBackedUp) door_.admitMore();
  return (context_.nextTimer() <= now_ ? Timers : 0U) | (door_.hasCalls() ? Posted : 0U);
}

void ComponentTask::reportError(std::string_view message) {
  if (!enter()) return door_.post([this, copy = std::string(message)] { reportError(copy); });
  context_.log(LogLevel::Error, message);
  recordError(std::string(message));
}

void ComponentTask::checkOpaque(const Route& route, std::size_t field) const {
  const Placement& placement = *context_.placement();
  for (const int task : route.tasks) {
    if (!alwaysCrosses_ && placement.workerOf(task) == placement.workerOf(id())) continue;
    const detail::StreamOrigin& origin = route.stream.origin;
    throw Error(text::cat("field ", text::quote(origin.fields[field]), " of stream ", text::quote(origin.stream),
                          " of ", text::quote(origin.component),
                          " holds an opaque object, which could not cross a process boundary to ",
                          environment_.layout.label(task),
                          alwaysCrosses_ ? text::cat(" (", keys::kAlwaysSerialize, ")") : " in another worker"));
  }
}

const Fault* ComponentTask::strike(const StreamLayout& stream, int receiver, std::uint64_t traceId) {
  const Fault* fault = environment_.faults.onEdge(stream.origin, environment_.layout.componentOf(receiver).id);
  if (fault == nullptr) return nullptr;
  using Event = TraceEvent::Kind;
  observer_.struck(fault->kind == Fault::Kind::Drop    ? Event::Drop
                   : fault->kind == Fault::Kind::Delay ? Event::Delay
                                                       : Event::Duplicate,
                   receiver, traceId);
  return fault;
}

void ComponentTask::waitForRoom() {
  if (backedUp() || isStopping()) suspend(kNever, [this] { return !backedUp(); });
  if (!isStopping()) outbox_.resetOverflow();
}

}  // namespace teacup
