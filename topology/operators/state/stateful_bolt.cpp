#include <teacup/components/adapter.hpp>

#include "state/checkpoint_barrier.hpp"
#include "state/checkpoint_store.hpp"
#include "state/tracked_state.hpp"

namespace teacup {
namespace {

class StatefulBoltAdapter final : public Adapter<IRichBolt, IStatefulBolt>, private ForwardingCollector {
 public:
  using Adapter::Adapter;
  ~StatefulBoltAdapter() override { destroyInner(); }

  ComponentTraits traits() const override {
    ComponentTraits traits = inner().traits();
    traits.stateful = true;
    traits.passes.push_back(&kCheckpointWiring);
    traits.check = [own = traits.check](const Config& conf) -> std::string {
      if (conf.get(keys::kStateProvider) == Value("sqlite") &&
          conf.get(keys::kStateProviderConfig, "") == Value("")) {
        return "the sqlite state provider needs the path of its file in topology.state.provider.config";
      }
      if (keys::setting(conf, keys::kCheckpointInterval).asLong() >=
          keys::setting(conf, keys::kMessageTimeout).asLong() * 1000) {
        return "its inputs are acked at checkpoints, so topology.state.checkpoint.interval.ms must be below the "
               "message timeout";
      }
      const std::string problem = needsAckers(conf);
      return problem.empty() && own ? own(conf) : problem;
    };
    return traits;
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    attach(out);
    barrier_.prepare(context, out);
    owner_ = {context.getThisComponentId(), context.getThisTaskIndex()};
    store_ = std::make_unique<CheckpointStore>(conf, context);
    load();
    inner().prepare(conf, context, *this);
    inner().initState(state_);
  }

  void execute(const Tuple& input) override {
    if (Checkpoint::is(input))
      return barrier_.arrive(input, [this](const Checkpoint& checkpoint) { handle(checkpoint); });
    lastAcked_ = nullptr;
    inner().execute(input);
    if (lastAcked_ != &input.data() && input.isTracked() && !input.isAnswered()) unanswered_.push_back(input);
  }

  void cleanup() override {
    inner().cleanup();
    store_->close();
  }

 private:
  void ack(const Tuple& input) override {
    lastAcked_ = &input.data();
    next().deferAck(input, acks_);
  }

  void load() {
    state_.clear();
    store_->load(owner_, [this](Value key, Value value) { state_.restore(std::move(key), std::move(value)); });
  }

  void handle(const Checkpoint& checkpoint) {
    if (preparedRound_ != 0 && store_->isCommitted(preparedRound_)) {
      inner().preCommit(preparedTxid_);
      next().release(preparedAcks_, true);
      preparedRound_ = 0;
    }
    std::erase_if(unanswered_, std::mem_fn(&Tuple::isAnswered));
    if (checkpoint.action == Checkpoint::kRollback || preparedRound_ != 0) rollBack();
    if (checkpoint.action != Checkpoint::kPrepare) return;
    inner().prePrepare(checkpoint.txid);
    store_->stage(checkpoint.round, owner_, state_.takeChanges());
    std::swap(acks_, preparedAcks_);
    preparedRound_ = checkpoint.round;
    preparedTxid_ = checkpoint.txid;
  }

  // Inputs that the bolt still holds fail too: what they have done to the state is undone.
  void rollBack() {
    inner().preRollback();
    load();
    next().release(preparedAcks_, false);
    next().release(acks_, false);
    for (const Tuple& input : std::exchange(unanswered_, {})) next().fail(input);
    preparedRound_ = 0;
  }

  CheckpointBarrier barrier_;
  StateOwner owner_{};
  std::unique_ptr<CheckpointStore> store_;
  TrackedState state_;
  DeferredAcks acks_, preparedAcks_;
  std::int64_t preparedRound_ = 0, preparedTxid_ = 0;
  std::vector<Tuple> unanswered_;
  const detail::TupleData* lastAcked_ = nullptr;
};

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IStatefulBolt> bolt) {
  return std::make_unique<StatefulBoltAdapter>(std::move(bolt));
}

}  // namespace teacup
