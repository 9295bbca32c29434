#include "tasks/component_task.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

namespace teacup {

ComponentTask::ComponentTask(Environment& environment, int id)
    : Task(environment, id),
      edgeIds_(environment.scheduler.nextSeed()),
      intercepts_(!environment.faults.empty() || environment.journal),
      dedicated_(component().hasOwnThreads()),
      numbersFaults_(environment.coordination.numbersRecords) {}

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
  ClusterView cluster{placement, isOverloaded};
  if (pacing_.unevenShuffles) {
    cluster.choose = [this](std::size_t count) { return chooseNumber(Schedule::Event::To, count); };
  }
  host()->relocate(std::move(cluster), edgeIds_);
}

std::size_t ComponentTask::chooseNumber(Schedule::Event event, std::size_t count) {
  return fiber_->choose(count, [this, event](std::size_t number) {
    return Alternative{id(), event, static_cast<int>(number)};
  });
}

unsigned ComponentTask::commonWork(unsigned barred) {
  unsigned possible = 0;
  if (nextTimer(barred) <= now_) possible |= Timers;
  if (host()->externalCalls().hasCalls()) possible |= ExternalCalls & ~barred;
  if (mailbox_.messages().nextDue() <= now_) possible |= Messages & ~barred;
  if (host()->fibers().nextDue() <= now_) possible |= Fibers;
  return possible;
}

void ComponentTask::performCommon(Work work) {
  switch (work) {
    case Messages: receiveMessages({}); break;
    case Timers: host()->runNextTimer(); break;
    case Fibers: host()->fibers().run(pacing_.calls); break;
    default: host()->externalCalls().runSome(pause_); break;
  }
}

// On real threads they run in the order in which they became ready, as they would under Boost's own scheduler.
std::size_t ComponentTask::chooseFiber(std::size_t count,
                                       const std::function<std::uint32_t(std::size_t)>& numberAt) {
  if (!pacing_.repeatable) return 0;
  const auto describe = [&](std::size_t place) {
    return Alternative{id(), Schedule::Event::Resume, static_cast<int>(numberAt(place))};
  };
  return fiber_->choose(count, describe);
}

void ComponentTask::sendMessage(int task, std::shared_ptr<const ValueList>&& message, bool wakes) {
  Mailbox& receiver = environment_.network.mailbox(task);
  MessageInbox::Envelope envelope{id(), std::move(message), wakes};
  const Fault* fault = environment_.faults.empty() ? nullptr : environment_.faults.onEdge(*fiber_, id(), task, "");
  if (receiver.down.load() || (fault != nullptr && fault->kind == Fault::Kind::Drop)) return;
  if (fault != nullptr && fault->kind == Fault::Kind::Duplicate) receiver.messages().add(envelope);
  if (fault != nullptr && fault->kind == Fault::Kind::Delay) envelope.notBefore = after(now(), fault->lateness);
  receiver.messages().add(std::move(envelope));
  if (wakes) receiver.signal().raise();
}

void ComponentTask::receiveMessages(Duration patience) {
  MessageInbox& inbox = mailbox_.messages();
  if (patience > Duration::zero()) {
    host()->runtime().waitUntil(std::min(after(now(), patience), inbox.nextDue()),
                                [&] { return inbox.nextDue() <= now(); });
  }
  for (const MessageInbox::Envelope& envelope : inbox.take(now())) {
    if (!halted()) host()->runtime().handle(envelope.sender, *envelope.message);
  }
}

void ComponentTask::whileSuspended() {
  if (host()->runtime().receivesDuringWaits()) receiveMessages({});
}

// A spout that already has trees must wake sooner than it had planned, to follow the bolts' rounds.
void ComponentTask::emitsInBursts() {
  const bool wasKnown = environment_.status.hasBursts.exchange(true);
  if (wasKnown) return;
  for (int task = 1; task <= environment_.layout.taskCount(); ++task) {
    if (environment_.reportOf(task).pending.get() != 0) environment_.network.mailbox(task).signal().raise();
  }
}

void ComponentTask::warn(std::string_view kind, const std::string& message) {
  if (environment_.journal) {
    environment_.journal->warn(id(), kind, message);
  } else {
    log(LogLevel::Warn, message);
  }
}

void ComponentTask::log(LogLevel level, std::string_view message) {
  if (environment_.log.enabled(level)) {
    environment_.log.write(level, text::cat(environment_.layout.label(id()), ": ", message));
  }
}

void ComponentTask::recordError(std::string_view message) {
  log(LogLevel::Error, message);
  keepError(message);
}

bool ComponentTask::admitsRun(ColumnsView columns) const {
  if (!environment_.faults.empty()) return false;
  if (!checksCrossings_) return true;
  for (std::size_t field = 0; field < columns.width(); ++field) {
    if (std::ranges::any_of(columns.column(field), &Value::holdsOpaque)) return false;
  }
  return true;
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
  const Fault* fault = environment_.faults.onEdge(*fiber_, id(), receiver, stream.origin.stream);
  if (fault == nullptr || !environment_.journal) return fault;
  using Event = TraceEvent::Kind;
  Event event = Event::Duplicate;
  if (fault->kind == Fault::Kind::Drop) event = Event::Drop;
  if (fault->kind == Fault::Kind::Delay) event = Event::Delay;
  environment_.journal->note({event, now(), receiver, traceId_});
  return fault;
}

// One of the task's fibers waits as soon as the task is backed up, since nothing else holds it back.
std::span<const int> ComponentTask::sendOrWait(std::span<const int> receivers) {
  sendIfDedicated();
  const bool isFiber = host()->fibers().containsCaller();
  if (!isFiber && !outbox_.overflows()) return receivers;
  if (backedUp() || halted()) {
    std::vector<int> kept(receivers.begin(), receivers.end());  // A fiber may use the router meanwhile.
    std::optional<Mailbox::Polling> heldBack;
    if (!isFiber) heldBack.emplace(mailbox_, false);
    host()->runtime().waitUntil(kNever, [this] { return !backedUp(); });
    receiversAfterWait_ = std::move(kept);
    receivers = receiversAfterWait_;
  }
  if (!isStopping()) outbox_.resetOverflow();
  return receivers;
}

}  // namespace teacup
