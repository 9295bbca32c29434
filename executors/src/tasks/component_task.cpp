#include "tasks/component_task.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "guarantee.hpp"

namespace teacup {

ComponentTask::ComponentTask(Environment& environment, int id)
    : Task(environment, id),
      edgeIds_(environment.scheduler.nextSeed()),
      intercepts_(!environment.faults.empty() || environment.journal),
      dedicated_(component().hasOwnThreads()),
      numbersFaults_(isExactlyOnce(*component().conf)) {}

HostSetting ComponentTask::hostSetting() {
  return {environment_.layout,       id(), *this, report_, environment_.shared, pause_, &environment_.log,
          environment_.journal.get()};
}

HostSeeds ComponentTask::beginStart(const TaskCode& code) {
  alwaysCrosses_ = keys::setting(*code.conf, keys::kAlwaysSerialize).asBool();
  checksCrossings_ = alwaysCrosses_ || host()->placement().spansWorkers();
  outbox_.setEmitCap(static_cast<std::uint64_t>(keys::setting(*code.conf, keys::kEmitCap).asLong()));
  return {edgeIds_.next(), edgeIds_.next(), edgeIds_.next()};
}

void ComponentTask::onRelocate(const std::shared_ptr<const Placement>& placement) {
  checksCrossings_ = alwaysCrosses_ || placement->spansWorkers();
  const auto isOverloaded = [&network = environment_.network](int task) {
    const Mailbox& mailbox = network.mailbox(task);
    return mailbox.down.load(std::memory_order_relaxed) || mailbox.gate().isOverHalfFull();
  };
  Surroundings surroundings{placement, isOverloaded};
  if (pacing_.unevenShuffles) surroundings.choose = [this](std::size_t count) { return fiber_->choose(count); };
  host()->relocate(std::move(surroundings), edgeIds_);
}

unsigned ComponentTask::commonWork(unsigned barred) {
  return (nextTimer(barred) <= now_ ? Timers : 0U) |
         (host()->externalCalls().hasCalls() ? ExternalCalls & ~barred : 0U) |
         (mailbox_.messages().nextDue() <= now_ ? Messages & ~barred : 0U);
}

void ComponentTask::performCommon(Work work) {
  if (work == Messages) return receiveMessages({});
  work == Timers ? host()->runNextTimer() : host()->externalCalls().runSome(pause_);
}

void ComponentTask::sendMessage(int task, std::shared_ptr<const ValueList>&& message, bool wakes) {
  Mailbox& receiver = environment_.network.mailbox(task);
  MessageInbox::Letter letter{id(), std::move(message), wakes};
  // The strikes in a version 1 replay file are numbered without these.
  const Fault* fault = environment_.faults.empty() || pacing_.version1Flow
                           ? nullptr
                           : environment_.faults.onEdge(component().id, environment_.layout.componentOf(task).id);
  if (receiver.down.load() || (fault != nullptr && fault->kind == Fault::Kind::Drop)) return;
  if (fault != nullptr && fault->kind == Fault::Kind::Duplicate) receiver.messages().add(letter);
  if (fault != nullptr && fault->kind == Fault::Kind::Delay) letter.notBefore = after(now(), fault->lateness);
  receiver.messages().add(std::move(letter));
  if (wakes) receiver.signal().raise();
}

void ComponentTask::receiveMessages(Duration patience) {
  MessageInbox& inbox = mailbox_.messages();
  if (patience > Duration::zero())
    waitInsideCall(std::min(after(now(), patience), inbox.nextDue()), [&] { return inbox.nextDue() <= now(); });
  for (const MessageInbox::Letter& letter : inbox.take(now())) {
    if (!halted()) host()->runtime().handle(letter.sender, *letter.message);
  }
}

void ComponentTask::whileSuspended() {
  if (host()->runtime().receivesDuringWaits()) receiveMessages({});
}

void ComponentTask::warn(std::string_view kind, const std::string& message) {
  environment_.journal ? environment_.journal->warn(id(), kind, message) : log(LogLevel::Warn, message);
}

void ComponentTask::log(LogLevel level, std::string_view message) {
  if (environment_.log.enabled(level))
    environment_.log.write(level, text::cat(environment_.layout.label(id()), ": ", message));
}

void ComponentTask::recordError(std::string_view message) {
  log(LogLevel::Error, message);
  keepError(message);
}

void ComponentTask::checkCrossings(const StreamLayout& stream, std::span<const int> tasks, ValuesView values) {
  const auto opaque = std::ranges::find_if(values, &Value::holdsOpaque);
  if (opaque == values.end()) return;
  const Placement& placement = host()->placement();
  for (const int task : tasks) {
    if (!alwaysCrosses_ && placement.workerOf(task) == placement.workerOf(id())) continue;
    const detail::StreamOrigin& origin = stream.origin;
    throw Error(text::cat("field ", text::quote(origin.fields[static_cast<std::size_t>(opaque - values.begin())]),
                          " of stream ", text::quote(origin.stream), " of ", text::quote(origin.component),
                          " holds an opaque object, which could not cross a process boundary to ",
                          environment_.layout.label(task),
                          alwaysCrosses_ ? text::cat(" (", keys::kAlwaysSerialize, ")") : " in another worker"));
  }
}

const Fault* ComponentTask::strike(const StreamLayout& stream, int receiver) {
  if (environment_.faults.empty()) return nullptr;
  const Fault* fault =
      environment_.faults.onEdge(stream.origin.component, environment_.layout.componentOf(receiver).id);
  if (fault == nullptr || !environment_.journal) return fault;
  using Event = TraceEvent::Kind;
  const Event event = fault->kind == Fault::Kind::Drop    ? Event::Drop
                      : fault->kind == Fault::Kind::Delay ? Event::Delay
                                                          : Event::Duplicate;
  environment_.journal->note({event, now(), receiver, traceId_});
  return fault;
}

void ComponentTask::sendOrWait() {
  sendIfDedicated();
  if (!outbox_.overflows()) return;
  if (backedUp() || halted()) {
    const Mailbox::Polling heldBack(mailbox_, false);
    waitInsideCall(kNever, [this] { return !backedUp(); });
  }
  if (!isStopping()) outbox_.resetOverflow();
}

}  // namespace teacup
