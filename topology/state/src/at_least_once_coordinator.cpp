#include <teacup/text.hpp>

#include "checkpoint_spouts.hpp"
#include "runtime_timers.hpp"
#include "services/inspection_service.hpp"
#include "services/message_service.hpp"
#include "services/operator_runtime.hpp"
#include "state/checkpoint_barrier.hpp"
#include "state/marks.hpp"
#include "state/task_state.hpp"

namespace teacup {
namespace {

/// Drives one checkpoint at a time from its timer and its acks. A round is one tuple to every bolt. Each tells
/// which checkpoint was the last to be committed, so bolts that have missed an outcome learn it from the next.
class AtLeastOnceCoordinator final : public IRichSpout {
 public:
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    context_ = &context;
    out_ = &out;
    patience_ = std::chrono::milliseconds(keys::setting(conf, keys::kMessageTimeout).asLong() * 1000 / 4);
    const StormTopology& topology = context.getRawTopology();
    for (const auto& [id, bolt] : topology.bolts)
      statefulTasks_ += bolt.traits.has<marks::Stateful>() ? context.getComponentTasks(id).size() : 0;
    const auto isStateful = [](const ComponentSpecs::value_type& spout) {
      return spout.second.traits.has<marks::Stateful>();
    };
    if (statefulTasks_ == 0 && std::ranges::none_of(topology.spouts, isStateful)) return;
    committed_ = storage_.emplace(conf, context).committedTxid();
    round_ = context.runtime().starts() << kRoundBits;  // Past those of its earlier starts.
    context.runtime().messages().onMessage(kStagedTopic, [this](int task, const ValueList& message) {
      if (message[1] == Value(round_) && staged_.insert(task).second)
        TaskState::collect(message, *context_, task, changes_);
    });
    if (statefulTasks_ == 0) return;
    runtimeTimerEvery(context, std::chrono::milliseconds(keys::setting(conf, keys::kCheckpointInterval).asLong()),
                      [this] {
                        if (!underWay_) send(Checkpoint::kPrepare);
                      });
    context.onFlush([this](FlushReason) {
      anotherWanted_ = underWay_;
      if (!underWay_) send(Checkpoint::kPrepare);
    });
  }
  void nextTuple() override { out_->finish(); }
  void close() override {
    if (storage_) storage_->close();
  }

  void ack(const Value& action) override {
    context_->runtime().messages().receive();
    if (action != Value(Checkpoint::kPrepare)) {
      underWay_ = false;
      if (anotherWanted_) send(Checkpoint::kPrepare);
      anotherWanted_ = false;
      return;
    }
    if (context_->runtime().isDistributed()) awaitChanges();
    if (staged_.size() != statefulTasks_) {
      rollBack("a stateful task has started anew");
      return;
    }
    storage_->commit(changes_);
    ++committed_;
    send(Checkpoint::kCommit);
  }
  void fail(const Value& action) override {
    context_->runtime().messages().receive();
    if (action == Value(Checkpoint::kCommit)) {
      send(Checkpoint::kCommit);
    } else {
      rollBack("a checkpoint has failed or timed out");
    }
  }

 private:
  static constexpr int kRoundBits = 36;

  // Between machines, an ack may overtake the changes that were sent before it.
  void awaitChanges() {
    const TimePoint deadline = after(context_->now(), patience_);
    while (staged_.size() != statefulTasks_ && context_->now() < deadline && !context_->isStopping())
      context_->runtime().messages().receive(std::chrono::seconds(1));
  }

  void rollBack(std::string_view cause) {
    context_->runtime().inspection().noteRollback(
        text::cat(cause, ", so the stateful bolts go back to their last checkpoint"));
    send(Checkpoint::kRollback);
  }

  void send(std::string_view action) {
    // A new process knows nothing of the earlier starts, but the clock has gone on.
    if (context_->runtime().isDistributed())
      round_ = std::max(round_, context_->now().time_since_epoch() / std::chrono::microseconds(1));
    underWay_ = true;
    staged_.clear();
    changes_.clear();
    ++round_;
    const std::int64_t txid = action == Checkpoint::kCommit ? committed_ : committed_ + 1;
    out_->emit(kCheckpointStream, {txid, action, round_}, action);
  }

  TopologyContext* context_ = nullptr;
  SpoutOutputCollector* out_ = nullptr;
  std::optional<StateStorage> storage_;
  Duration patience_{};
  std::size_t statefulTasks_ = 0;
  std::int64_t committed_ = -1, round_ = 0;
  bool underWay_ = false, anotherWanted_ = false;
  std::set<int> staged_;
  StoreChanges changes_;
};

}  // namespace

std::unique_ptr<IRichSpout> atLeastOnceCoordinator() { return std::make_unique<AtLeastOnceCoordinator>(); }

}  // namespace teacup
