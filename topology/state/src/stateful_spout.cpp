#include <teacup/text.hpp>

#include <deque>
#include <unordered_map>

#include "components/wrappers.hpp"
#include "runtime_timers.hpp"
#include "services/checkpoint_service.hpp"
#include "services/inspection_service.hpp"
#include "state/marks.hpp"
#include "state/task_state.hpp"
#include "stateful_checks.hpp"

namespace teacup {
namespace {

/// Without barriers, it tracks every tuple, and stores a position when all the tuples before it have been acked.
/// With barriers, it only lends its state to the wrapper that takes part in checkpoints for it.
class StatefulSpoutAdapter final : public Adapter<IRichSpout, IStatefulSpout>, private MessageIdFilter {
 public:
  using Adapter::Adapter;
  ~StatefulSpoutAdapter() override { destroyInner(); }

  ComponentTraits traits() const override {
    ComponentTraits traits = inner().traits();
    traits.marks.emplace_back(marks::Rewinds());
    traits.marks.emplace_back(marks::NeedsNoTrees());
    return withState(std::move(traits), inner().getRescaler());
  }

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    attach(out);
    context_ = &context;
    state_ = &TaskState::opened(conf, context);
    nextTxid_ = state_->loaded().txid + 1;
    state_->beforePrepare.emplace_back([this](std::int64_t txid) { inner().prePrepare(txid); });
    state_->afterCommit.emplace_back([this](std::int64_t txid) { inner().preCommit(txid); });
    tracks_ = !usesBarriers(conf);
    if (tracks_) {
      runtimeTimerEvery(context, std::chrono::milliseconds(keys::setting(conf, keys::kCheckpointInterval).asLong()),
                        [this] { endStretch(); });
      context.onFlush([this](FlushReason) { endStretch(); });
      state_->beginOwnCheckpoint = [this] { endStretch(); };
    }
    inner().open(conf, context, tracks_ ? *this : out);
    inner().initState(state_->user);
  }
  void close() override {
    if (tracks_) endStretch();
    inner().close();
    state_->close();
  }
  void activate() override { inner().activate(); }
  void deactivate() override { inner().deactivate(); }
  void nextTuple() override { inner().nextTuple(); }

  void ack(const Value& messageId) override {
    if (const auto own = usersIds_.extract(messageId.asLong())) inner().ack(own.mapped());
    const auto stretch = std::ranges::upper_bound(stretches_, messageId.asLong(), {}, &Stretch::endId);
    std::int64_t& pending = stretch != stretches_.end() ? stretch->pending : pending_;
    --pending;
    storeFinished();
  }
  void fail(const Value& messageId) override {
    if (const auto own = usersIds_.extract(messageId.asLong())) inner().fail(own.mapped());
    context_->log(LogLevel::Warn, "a tuple has failed, so it goes back to its last stored position");
    context_->runtime().inspection().noteRollback(
        text::cat("a tuple of ", text::quote(context_->getThisComponentId()),
                  " has failed, so that spout goes back to its last stored position"));
    context_->runtime().checkpoints().restart();
  }

 private:
  /// The emits between two positions.
  struct Stretch {
    std::int64_t endId, pending, txid;
    detail::Message changes;
  };

  Value filter(const Value& messageId) override {
    if (!messageId.isNull()) usersIds_.emplace(nextId_, messageId);
    ++pending_;
    return nextId_++;
  }

  void endStretch() {
    if (endedAtId_ == nextId_ && !state_->user.hasChanges()) return;
    detail::Message changes = state_->prepare(nextTxid_, {});
    stretches_.push_back({nextId_, pending_, nextTxid_, std::move(changes)});
    endedAtId_ = nextId_;
    pending_ = 0;
    ++nextTxid_;
    storeFinished();
  }

  void storeFinished() {
    for (; !stretches_.empty() && stretches_.front().pending == 0; stretches_.pop_front()) {
      StoreChanges changes;
      TaskState::collect(*stretches_.front().changes, *context_, context_->getThisTaskId(), changes);
      state_->write(std::move(changes));
      state_->committed(stretches_.front().txid);
    }
  }

  TopologyContext* context_ = nullptr;
  TaskState* state_ = nullptr;
  bool tracks_ = false;
  std::deque<Stretch> stretches_;
  std::int64_t nextId_ = 0, endedAtId_ = 0, pending_ = 0, nextTxid_ = 0;
  std::unordered_map<std::int64_t, Value> usersIds_;
};

}  // namespace

std::unique_ptr<IRichSpout> adapt(std::unique_ptr<IStatefulSpout> spout) {
  return std::make_unique<StatefulSpoutAdapter>(std::move(spout));
}

}  // namespace teacup
