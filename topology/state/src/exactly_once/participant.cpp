#include "exactly_once/participant.hpp"

#include "components/wrappers.hpp"
#include "runtime_timers.hpp"
#include "services/checkpoint_service.hpp"
#include "services/message_service.hpp"

namespace teacup::exactly_once {

Participant::Participant(TopologyContext& context, Role role)
    : context_(context),
      runtime_(context.runtime()),
      role_(std::move(role)),
      coordinator_(context.getComponentTasks(kCheckpointSpout).front()),
      life_(drawLife(context)),
      failedBefore_(runtime_.checkpoints().failedInputs()) {
  const auto on = [this](std::string_view topic, auto handle) {
    runtime_.messages().onMessage(topic, [this, handle](int sender, const ValueList& message) {
      if (!isOf(message[1])) return;
      go();
      handle(sender, message);
    });
  };
  runtime_.messages().onMessage(kJoin, [this](int /*sender*/, const ValueList& message) { onJoin(message); });
  on(kGo, [](int /*sender*/, const ValueList& /*message*/) {});
  on(kPrepare, [this](int sender, const ValueList& message) {
    if (message[4].asBool()) pauseFor(sender, message[2].asLong());
    role_.onAsked(message[2].asLong(), message[3].asLong());
  });
  on(kCrowded, [this](int sender, const ValueList& message) { pauseFor(sender, message[2].asLong()); });
  on(kRelieved, [this](int sender, const ValueList& /*message*/) {
    pausedBy_.erase(sender);
    runtime_.checkpoints().pauseSpout(!pausedBy_.empty());
  });
  on(kCommitted, [this](int /*sender*/, const ValueList& message) { onCommitted(message); });
  awaitGeneration();
}

void Participant::awaitGeneration() {
  runtime_.checkpoints().setWorking(true);
  runtime_.checkpoints().pauseSpout(true);
  sayWaiting();
}

void Participant::leaveGeneration() {
  if (!role_.leaveGeneration) {
    runtime_.checkpoints().restart();
    return;
  }
  for (const auto& hook : TaskState::of(context_).beforeRejoin) hook();
  role_.leaveGeneration();
  ++life_;
  generation_ = 0;
  prepared_ = -1;
  committed_ = -1;
  attempt_ = 0;
  staged_ = nullptr;
  failedBefore_ = runtime_.checkpoints().failedInputs();
  running_ = false;
  awaitGeneration();
}

void Participant::sayWaiting() {
  if (running_) return;
  runtime_.messages().send(coordinator_, {kWaiting, generation_, life_});
  runtimeTimer(context_, kReminderInterval, [this] { sayWaiting(); });
}

void Participant::onJoin(const ValueList& message) {
  // It may have let tuples of the generation that it leaves go by, so it cannot simply change.
  if (generation_ != 0 && !isOf(message[1])) {
    leaveGeneration();
    return;
  }
  if (running_) return;
  generation_ = message[1].asLong();
  runtime_.checkpoints().noteReturnTo(message[2].asLong());
  runtime_.messages().send(coordinator_, {kWaiting, generation_, life_});
}

void Participant::go() {
  if (running_) return;
  running_ = true;
  role_.emitBarrier({generation_, kBeginning, 0});
  if (!hasStarted_) runtime_.checkpoints().runStart(role_.start);
  hasStarted_ = true;
  runtime_.checkpoints().pauseSpout(false);
  runtime_.checkpoints().setWorking(false);
}

void Participant::prepare(std::int64_t txid, std::int64_t attempt) {
  const bool isNew = !hasPrepared(txid);
  if (isNew) {
    if (runtime_.checkpoints().failedInputs() != failedBefore_) {
      giveUp("has failed a tuple");
      return;
    }
    TaskState::of(context_).freeze(txid);
    runtime_.checkpoints().notePrepared(txid);
    prepared_ = txid;
  } else if (txid <= committed_ || txid != prepared_ || attempt <= attempt_) {
    return;
  }
  attempt_ = attempt;
  role_.emitBarrier({generation_, txid, attempt});
  if (isNew) {
    stage();
  } else if (staged_) {
    runtime_.messages().send(coordinator_, staged_);
  }
}

void Participant::stage() {
  TaskState& state = TaskState::of(context_);
  if (!state.encodeSome()) {
    constexpr std::chrono::milliseconds kTimeForInput{1};
    runtimeTimer(context_, kTimeForInput, [this] { stage(); });
    return;
  }
  staged_ = state.takeFrozen({kStaged, generation_, prepared_});
  runtime_.messages().send(coordinator_, staged_);
}

void Participant::onCommitted(const ValueList& message) {
  if (message[2] != Value(prepared_)) return;
  if (committed_ != prepared_) {
    committed_ = prepared_;
    staged_ = nullptr;
    pausedBy_.clear();
    runtime_.checkpoints().pauseSpout(false);
    TaskState::of(context_).committed(prepared_);
  }
  runtime_.messages().send(coordinator_, {kDone, generation_, prepared_});
}

void Participant::tellSpouts(std::string_view topic, std::int64_t txid) {
  for (const auto& [id, spout] : context_.getRawTopology().spouts) {
    if (isSystemId(id)) continue;
    for (const int task : context_.getComponentTasks(id))
      runtime_.messages().send(task, {topic, generation_, txid});
  }
}

void Participant::pauseFor(int task, std::int64_t txid) {
  if (txid <= committed_) return;
  pausedBy_.insert(task);
  runtime_.checkpoints().pauseSpout(true);
}

void Participant::giveUp(const std::string& reason) {
  context_.log(LogLevel::Warn, "it " + reason + ", so the next checkpoint would be wrong");
  runtime_.messages().send(coordinator_, {kGivingUp, generation_, reason});
  leaveGeneration();
}

}  // namespace teacup::exactly_once
