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
    runtime_.messages().onMessage(topic, [this, handle](int /*sender*/, const ValueList& message) {
      if (!isOf(message[1])) return;
      go();
      handle(message);
    });
  };
  runtime_.messages().onMessage(kJoin, [this](int /*sender*/, const ValueList& message) { onJoin(message); });
  on(kGo, [](const ValueList&) {});
  on(kPrepare, [this](const ValueList& message) { role_.onAsked(message[2].asLong(), message[3].asLong()); });
  on(kResume, [this](const ValueList& message) {
    if (message[2] == Value(prepared_)) runtime_.checkpoints().pauseSpout(false);
  });
  on(kCommitted, [this](const ValueList& message) { onCommitted(message); });
  runtime_.checkpoints().setWorking(true);
  runtime_.checkpoints().pauseSpout(true);
  sayWaiting();
}

void Participant::sayWaiting() {
  if (running_) return;
  runtime_.messages().send(coordinator_, {kWaiting, generation_, life_});
  runtimeTimer(context_, kReminderInterval, [this] { sayWaiting(); });
}

void Participant::onJoin(const ValueList& message) {
  if (running_) return isOf(message[1]) ? void() : runtime_.checkpoints().restart();
  // It may have let tuples of the generation that it leaves go by, so it cannot simply change.
  if (generation_ != 0 && !isOf(message[1])) return runtime_.checkpoints().restart();
  generation_ = message[1].asLong();
  runtime_.messages().send(coordinator_, {kWaiting, generation_, life_});
}

void Participant::go() {
  if (std::exchange(running_, true)) return;
  role_.emitBarrier({generation_, kBeginning, 0});
  runtime_.checkpoints().runStart(role_.start);
  runtime_.checkpoints().pauseSpout(false);
  runtime_.checkpoints().setWorking(false);
}

void Participant::prepare(std::int64_t txid, std::int64_t attempt) {
  if (!hasPrepared(txid)) {
    if (runtime_.checkpoints().failedInputs() != failedBefore_) return giveUp("has failed a tuple");
    staged_ = TaskState::of(context_).prepare(txid, {kStaged, generation_, txid});
    prepared_ = txid;
    runtime_.checkpoints().pauseSpout(true);
  }
  if (!staged_ || txid != prepared_ || attempt <= attempt_) return;
  role_.emitBarrier({generation_, txid, attempt_ = attempt});
  runtime_.messages().send(coordinator_, staged_);
}

void Participant::onCommitted(const ValueList& message) {
  if (message[2] != Value(prepared_)) return;
  runtime_.checkpoints().pauseSpout(false);
  if (std::exchange(staged_, nullptr)) TaskState::of(context_).committed(prepared_);
  runtime_.messages().send(coordinator_, {kDone, generation_, prepared_});
}

void Participant::giveUp(const std::string& reason) {
  context_.log(LogLevel::Warn, "it " + reason + ", so the next checkpoint would be wrong");
  runtime_.checkpoints().restart();
}

}  // namespace teacup::exactly_once
