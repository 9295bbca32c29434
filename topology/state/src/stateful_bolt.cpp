#include <teacup/components/adapter.hpp>

#include "services/message_service.hpp"
#include "state/checkpoint_barrier.hpp"
#include "state/task_state.hpp"
#include "stateful_checks.hpp"

namespace teacup {
namespace {

/// Without barriers, it takes part in the checkpoints of the checkpoint stream, and holds its acks until each
/// commit. With barriers, it only lends its state to the wrapper that takes part for it.
class StatefulBoltAdapter final : public Adapter<IRichBolt, IStatefulBolt>, private ForwardingCollector {
 public:
  using Adapter::Adapter;
  ~StatefulBoltAdapter() override { destroyInner(); }

  ComponentTraits traits() const override { return withState(inner().traits(), inner().getRescaler()); }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    attach(out);
    context_ = &context;
    barrier_.prepare(context, out);
    state_ = &TaskState::opened(conf, context);
    baseTxid_ = state_->loaded().txid;
    // The user's may change what the runtime's have to store.
    state_->beforePrepare.emplace_back([this](std::int64_t txid) { inner().prePrepare(txid); });
    state_->afterCommit.emplace_back([this](std::int64_t txid) { inner().preCommit(txid); });
    inner().prepare(conf, context, usesBarriers(conf) ? out : *this);
    inner().initState(state_->user);
  }

  void execute(const Tuple& input) override {
    if (Checkpoint::is(input)) {
      barrier_.arrive(input, [this](const Checkpoint& checkpoint) { handle(checkpoint); });
      return;
    }
    lastAcked_ = nullptr;
    const InputGroups::Scope underInput(state_->groups, &input);
    inner().execute(input);
    if (lastAcked_ != &input.data() && input.isTracked() && !input.isAnswered()) unanswered_.push_back(input);
  }

  void executeRun(TupleRun& run) override {
    state_->user.prefetch(run.upcoming());
    while (const Tuple* input = run.next()) execute(*input);
  }

  void cleanup() override {
    inner().cleanup();
    state_->close();
  }

 private:
  void ack(const Tuple& input) override {
    lastAcked_ = &input.data();
    next().deferAck(input, acks_);
  }

  void sendRun(std::string_view stream, Anchors anchors, ColumnsView columns) override {
    next().sendRun(stream, anchors, columns);
  }

  void handle(const Checkpoint& checkpoint) {
    if (checkpoint.committedTxid() < baseTxid_) {
      if (!context_->runtime().isDistributed() || state_->storedTxid() >= baseTxid_) return;
      next().reportError("its committed state is lost, as state in memory is when the worker that keeps it dies");
      rollBack();
    }
    if (prepared_ && checkpoint.committedTxid() == baseTxid_ + 1) {
      ++baseTxid_;
      state_->committed(baseTxid_);
      next().release(preparedAcks_, true);
      prepared_ = false;
    }
    std::erase_if(unanswered_, std::mem_fn(&Tuple::isAnswered));
    // What an earlier start of this task had prepared may have been committed since this one loaded.
    if (checkpoint.action == Checkpoint::kRollback || prepared_ || checkpoint.committedTxid() > baseTxid_)
      rollBack();
    if (checkpoint.action != Checkpoint::kPrepare || checkpoint.txid != baseTxid_ + 1) return;
    context_->runtime().messages().leave(context_->getComponentTasks(kCheckpointSpout).front(),
                                         state_->prepare(checkpoint.txid, {kStagedTopic, checkpoint.round}));
    std::swap(acks_, preparedAcks_);
    prepared_ = true;
  }

  // Inputs that the bolt still holds fail too: what they have done to the state is undone.
  void rollBack() {
    inner().preRollback();
    state_->reload();
    baseTxid_ = state_->loaded().txid;
    next().release(preparedAcks_, false);
    next().release(acks_, false);
    for (const Tuple& input : unanswered_) next().fail(input);
    unanswered_.clear();
    prepared_ = false;
  }

  TopologyContext* context_ = nullptr;
  CheckpointBarrier barrier_;
  TaskState* state_ = nullptr;
  DeferredAcks acks_, preparedAcks_;
  std::int64_t baseTxid_ = -1;  // The commit that its state stems from.
  bool prepared_ = false;
  std::vector<Tuple> unanswered_;
  const detail::TupleData* lastAcked_ = nullptr;
};

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IStatefulBolt> bolt) {
  return std::make_unique<StatefulBoltAdapter>(std::move(bolt));
}

}  // namespace teacup
