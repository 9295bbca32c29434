#include <teacup/components/adapter.hpp>

#include "graph/stages.hpp"
#include "state/checkpoint_barrier.hpp"
#include "state/checkpoint_store.hpp"

namespace teacup {
namespace {

/// Drives one checkpoint at a time from its timer and its acks. It is always finished, so that it never keeps a
/// topology from completing.
class CheckpointSpout final : public IRichSpout {
 public:
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    out_ = &out;
    store_ = std::make_unique<CheckpointStore>(conf, context);
    context.scheduleEvery(std::chrono::milliseconds(keys::setting(conf, keys::kCheckpointInterval).asLong()),
                          [this] {
                            if (store_->openPrepare() == 0) send(Checkpoint::kPrepare);
                          });
    context.onFlush([this](FlushReason) {
      anotherWanted_ = store_->openPrepare() != 0;
      if (!anotherWanted_) send(Checkpoint::kPrepare);
    });
    if (store_->openPrepare() != 0) announceOutcome();
  }
  void nextTuple() override { out_->finish(); }
  void close() override { store_->close(); }

  void ack(const Value& action) override {
    if (action == Value(Checkpoint::kPrepare)) {
      store_->commit();
      return announceOutcome();
    }
    store_->conclude();
    if (std::exchange(anotherWanted_, false)) send(Checkpoint::kPrepare);
  }
  void fail(const Value& /*action*/) override { announceOutcome(); }

 private:
  void announceOutcome() {
    send(store_->isCommitted(store_->openPrepare()) ? Checkpoint::kCommit : Checkpoint::kRollback);
  }
  void send(std::string_view action) {
    const std::int64_t txid = store_->committedTxid() + (action == Checkpoint::kCommit ? 0 : 1);
    out_->emit(kCheckpointStream, {txid, action, store_->beginRound(action == Checkpoint::kPrepare)}, action);
  }

  SpoutOutputCollector* out_ = nullptr;
  std::unique_ptr<CheckpointStore> store_;
  bool anotherWanted_ = false;
};

class CheckpointForwarder final : public BoltWrapper {
 public:
  using BoltWrapper::BoltWrapper;
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    barrier_.prepare(context, out);
    inner().prepare(conf, context, out);
  }
  void execute(const Tuple& input) override {
    Checkpoint::is(input) ? barrier_.arrive(input, [](const Checkpoint&) {}) : inner().execute(input);
  }

 private:
  CheckpointBarrier barrier_;
};

void wireCheckpoints(StormTopology& topology) {
  const std::string spout = "$checkpointspout", stream(kCheckpointStream);
  const std::map<std::string, Stage> stages = findStages(topology);
  for (auto& [id, bolt] : topology.bolts) {
    std::set<std::string> sources;
    for (const auto& input : bolt.common.inputs) {
      const std::string& source = input.first.componentId;
      // A checkpoint that waited for itself round a cycle would never get through.
      const bool upstream = topology.bolts.contains(source) && !stages.at(source).sharesCycleWith(stages.at(id));
      sources.insert(upstream ? source : spout);
    }
    if (sources.empty()) sources.insert(spout);
    for (const std::string& source : sources) bolt.common.inputs[{source, stream}] = {Grouping::Kind::All};
    bolt.common.streams[stream] = {Checkpoint::fields()};
    if (!bolt.traits.stateful) wrapInstances<CheckpointForwarder, IRichBolt>(bolt);
  }
  topology.spouts[spout] =
      systemSpout([] { return std::make_unique<CheckpointSpout>(); }, stream, Checkpoint::fields(),
                  Config().put(keys::kDedicatedThread, true));  // A commit waits for the disk.
}

}  // namespace

const WiringPass kCheckpointWiring{400, wireCheckpoints};

}  // namespace teacup
