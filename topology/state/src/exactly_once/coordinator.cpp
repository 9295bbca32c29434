#include <teacup/text.hpp>

#include "checkpoint_spouts.hpp"
#include "exactly_once/protocol.hpp"
#include "runtime_timers.hpp"
#include "services/checkpoint_service.hpp"
#include "services/inspection_service.hpp"
#include "services/message_service.hpp"
#include "state/task_state.hpp"

namespace teacup::exactly_once {
namespace {

class Coordinator final : public IRichSpout {
 public:
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    context_ = &context;
    runtime_ = &context.runtime();
    out_ = &out;
    interval_ = std::chrono::milliseconds(keys::setting(conf, keys::kCheckpointInterval).asLong());
    committed_ = storage_.emplace(conf, context).committedTxid();
    findTasks();
    runtime_->messages().onMessage(kWaiting, std::bind_front(&Coordinator::onWaiting, this));
    runtime_->messages().onMessage(kStaged, std::bind_front(&Coordinator::onStaged, this));
    runtime_->messages().onMessage(kDone, std::bind_front(&Coordinator::onDone, this));
    runtimeTimerEvery(context, kReminderInterval, [this] {
      if (overdue_) ask();
      overdue_ = true;
    });
    runtime_->messages().onMessage(kHurry, [this](int /*task*/, const ValueList&) {
      sinkIsFull_ = true;
      hurry();
    });
    runtime_->messages().onMessage(kGivingUp, [this](int task, const ValueList& message) {
      if (message[1] == Value(generation_)) reasonsToGiveUp_[task] = message[2].asString();
    });
    context.onFlush([this](FlushReason) { hurry(); });
    if (runtime_->starts() > 1) noteRollback("the worker that takes the checkpoints has started anew");
    beginGeneration();
  }
  void nextTuple() override { out_->finish(); }
  void close() override { storage_->close(); }

 private:
  enum class Phase { Joining, Running, Preparing, CommittingBolts, CommittingSpouts };

  void findTasks() {
    const StormTopology& topology = context_->getRawTopology();
    for (const std::string& id : topology.componentIds()) {
      if (isSystemId(id)) continue;
      const bool isHead = std::ranges::none_of(topology.find(id)->common.inputs, [](const auto& input) {
        return input.first.streamId == kBarrierStream;
      });
      for (const int task : context_->getComponentTasks(id)) {
        tasks_.insert(task);
        std::set<int>& ofItsKind = topology.bolts.contains(id) ? bolts_ : spouts_;
        ofItsKind.insert(task);
        if (isHead) heads_.push_back(task);
      }
    }
  }

  std::string noteRollback(const std::string& cause) {
    std::string sentence = text::cat(cause, ", so all go back to ",
                                     committed_ < 0 ? "the beginning" : text::cat("checkpoint ", committed_));
    runtime_->inspection().noteRollback(sentence);
    return sentence;
  }

  void beginGeneration() {
    reasonsToGiveUp_.clear();
    generation_ = static_cast<std::int64_t>(context_->random().next() >> 1 | 1);
    enter(Phase::Joining);
  }

  void enter(Phase phase) {
    phase_ = phase;
    ++phases_;
    overdue_ = false;
    changes_.clear();
    awaited_ = tasksAwaitedIn(phase);
    if (phase == Phase::Preparing) {
      // A sink that asked for this checkpoint has a full buffer, so the spouts pause until that is committed.
      pausesSpouts_ = sinkIsFull_;
      sinkIsFull_ = false;
    }
    runtime_->checkpoints().setWorking(phase != Phase::Running);
    if (phase != Phase::Running) {
      ask();
      advanceIfAllAreDone();
    } else if (anotherWanted_) {
      anotherWanted_ = false;
      enter(Phase::Preparing);
    } else {
      later(runtime_->checkpoints().hurriesCheckpoint() ? Duration() : interval_,
            [this] { enter(Phase::Preparing); });
    }
  }

  std::set<int> tasksAwaitedIn(Phase phase) const {
    switch (phase) {
      case Phase::Running: return {};
      case Phase::CommittingBolts: return bolts_;
      case Phase::CommittingSpouts: return spouts_;
      default: return tasks_;
    }
  }

  bool isCommitting() const { return phase_ == Phase::CommittingBolts || phase_ == Phase::CommittingSpouts; }
  void advanceIfAllAreDone() {
    if (!isCommitting() || !awaited_.empty()) return;
    enter(phase_ == Phase::CommittingBolts ? Phase::CommittingSpouts : Phase::Running);
  }

  void hurry() {
    if (phase_ == Phase::Running) {
      enter(Phase::Preparing);
    } else {
      anotherWanted_ = true;
    }
  }

  /// Unless the phase has changed by then.
  void later(Duration delay, std::function<void()> action) {
    runtimeTimer(*context_, delay, [this, phases = phases_, action = std::move(action)] {
      if (phases == phases_) action();
    });
  }

  template <class Tasks>
  void tell(const Tasks& tasks, std::initializer_list<Value> message) {
    const auto shared = std::make_shared<const ValueList>(message);
    for (const int task : tasks) runtime_->messages().send(task, shared);
  }

  void ask() {
    if (phase_ == Phase::Joining) tell(awaited_, {kJoin, generation_, committed_});
    if (phase_ == Phase::Preparing) {
      ++attempts_;
      tell(heads_, {kPrepare, generation_, committed_ + 1, attempts_, pausesSpouts_});
    }
    if (isCommitting()) tell(awaited_, {kCommitted, generation_, committed_});
  }

  void onWaiting(int task, const ValueList& message) {
    if (phase_ != Phase::Joining) {
      if (message[2] == lives_[task]) {
        runtime_->messages().send(task, {kGo, generation_});
        return;
      }
      const std::string reason = reasonsToGiveUp_.try_emplace(task, "has started anew").first->second;
      const std::string sentence =
          noteRollback(text::cat("task ", task, " of ", text::quote(context_->getComponentId(task)), " ", reason));
      context_->log(LogLevel::Warn, sentence);
      ++fruitless_;
      beginGeneration();
      return;
    }
    if (message[1] != Value(generation_)) {
      awaited_.insert(task);
      runtime_->messages().send(task, {kJoin, generation_, committed_});
      return;
    }
    lives_[task] = message[2];
    if (awaited_.erase(task) == 0 || !awaited_.empty()) return;
    // A failure that comes back each time must not take all the processor.
    constexpr int kPromptTries = 3, kMostDoublings = 6;
    const auto pause = std::chrono::milliseconds(
        fruitless_ < kPromptTries ? 0 : 100 << std::min(fruitless_ - kPromptTries, kMostDoublings));
    later(pause, [this] {
      if (!awaited_.empty()) return;
      tell(tasks_, {kGo, generation_});
      enter(Phase::Running);
    });
  }

  /// Returns whether the message is about that checkpoint, and is the task's first answer in this phase.
  bool takes(std::int64_t txid, int task, const ValueList& message) {
    return message[1] == Value(generation_) && message[2] == Value(txid) && awaited_.erase(task) != 0;
  }

  void onStaged(int task, const ValueList& message) {
    if (phase_ != Phase::Preparing || !takes(committed_ + 1, task, message)) return;
    TaskState::collect(message, *context_, task, changes_);
    if (!awaited_.empty()) return;
    storage_->commit(changes_);
    ++committed_;
    fruitless_ = 0;
    enter(Phase::CommittingBolts);
  }

  void onDone(int task, const ValueList& message) {
    if (isCommitting() && takes(committed_, task, message)) advanceIfAllAreDone();
  }

  TopologyContext* context_ = nullptr;
  detail::OperatorRuntime* runtime_ = nullptr;
  SpoutOutputCollector* out_ = nullptr;
  std::optional<StateStorage> storage_;
  Duration interval_{};
  std::set<int> tasks_, bolts_, spouts_, awaited_;
  std::vector<int> heads_;  // Those that no barrier reaches.
  std::map<int, Value> lives_;
  std::map<int, std::string> reasonsToGiveUp_;
  Phase phase_ = Phase::Joining;
  std::int64_t generation_ = 0, committed_ = -1, attempts_ = 0, phases_ = 0;
  int fruitless_ = 0;  // Generations in a row without a commit.
  bool overdue_ = false, anotherWanted_ = false;
  bool sinkIsFull_ = false;  // A task has asked for a checkpoint.
  bool pausesSpouts_ = false;
  StoreChanges changes_;
};

}  // namespace
}  // namespace teacup::exactly_once

namespace teacup {

std::unique_ptr<IRichSpout> exactlyOnceCoordinator() { return std::make_unique<exactly_once::Coordinator>(); }

}  // namespace teacup
