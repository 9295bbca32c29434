// A batch spout runs as a coordinator, which roots one tree for each attempt, and a bolt that emits the tuples.
#include <teacup/errors.hpp>
#include "batches/batch_ledger.hpp"
#include "batches/batch_output.hpp"
#include "batches/marks.hpp"
#include "event_time/marks.hpp"
#include "graph/stages.hpp"
#include "state/marks.hpp"

namespace teacup {
namespace {

class BatchEmitter final : public Adapter<IRichBolt, IBatchSpout> {
 public:
  using Adapter::Adapter;
  ComponentTraits traits() const override {
    return {.marks = {marks::BatchSpout(), marks::StartsEventTime()},
            .check = needsAckers,
            .passes = {&kBatchWiring},
            .declaredAsSpout = true};
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    out_ = &out;
    receivers_ = BatchOutput::receiversOf(context);
    inner().open(conf, context);
  }
  void execute(const Tuple& start) override {
    if (start.isTick()) {
      out_->ack(start);
      return;
    }
    const BatchId id = BatchId::of(start.getValue(0));
    BatchOutput output(*out_, id);
    output.anchorTo({&start, 1});
    try {
      inner().emitBatch(id, output.collector());
    } catch (const FailedException&) {
      out_->fail(start);
      return;
    }
    output.end(receivers_, start.getLong(1));
    out_->ack(start);
  }
  void cleanup() override { inner().close(); }

 private:
  OutputCollector* out_ = nullptr;
  std::vector<int> receivers_;
};

class BatchCoordinator final : public IRichSpout {
 public:
  explicit BatchCoordinator(std::unique_ptr<BatchEmitter> emitter) : emitter_(std::move(emitter)) {}

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    out_ = &out;
    ledger_.emplace(conf, context);
    for (const auto& batch : ledger_->openBatches()) replays_.insert(batch.first);
    spout().open(conf, context);
    overlap_ = static_cast<std::size_t>(conf.get(keys::kMaxSpoutPending, kDefaultOverlap).asLong());
  }
  void close() override {
    spout().close();
    ledger_->close();
  }

  void nextTuple() override {
    if (!replays_.empty()) {
      const std::int64_t oldest = *replays_.begin();
      replays_.erase(replays_.begin());
      start(oldest);
    } else if (!spout().hasBatch(ledger_->next())) {
      out_->finish();
    } else if (ledger_->openBatches().size() >= overlap_) {
      out_->waitForWake();
    } else if (spout().isReady(ledger_->next())) {
      start(ledger_->next());
    }
  }
  void ack(const Value& number) override {
    ledger_->finish(number.asLong());
    spout().ack(number.asLong());
  }
  void fail(const Value& number) override { replays_.insert(number.asLong()); }

 private:
  static constexpr int kDefaultOverlap = 4;

  IBatchSpout& spout() const { return emitter_->inner(); }
  void start(std::int64_t number) {
    const BatchId id{number, ledger_->attempt(number)};
    if (id.attempt == BatchId::kAttempts) {
      throw Error(text::cat("batch ", number, " has failed ", id.attempt, " times"));
    }
    out_->emit(kBatchStartStream, {id, ledger_->openBatches().begin()->first}, number);
  }

  std::unique_ptr<BatchEmitter> emitter_;
  SpoutOutputCollector* out_ = nullptr;
  std::optional<BatchLedger> ledger_;
  std::set<std::int64_t> replays_;
  std::size_t overlap_ = 0;
};

/// Subscribes each batch bolt to its sources' ends, upstream first, so that each knows whose batches it has.
void wireBatchBolts(StormTopology& topology) {
  std::vector<std::string> bolts;
  std::map<std::string, std::string> spoutOf;
  for (const auto& [id, spec] : topology.bolts) {
    if (spec.traits.has<marks::BatchBolt>()) bolts.push_back(id);
    if (spec.traits.has<marks::BatchSpout>()) spoutOf[id] = id;
  }
  if (bolts.empty()) return;
  const std::map<std::string, Stage> stages = findStages(topology);
  std::ranges::stable_sort(bolts, {}, [&](const std::string& id) { return stages.at(id).depth; });
  for (const std::string& id : bolts) {
    const auto refuse = [&](const std::string& problem) {
      throw UsageError(text::cat("batch bolt ", text::quote(id), " ", problem));
    };
    if (stages.at(id).cycle >= 0) refuse("is in a cycle, where a batch could never end");
    Inputs& inputs = topology.bolts.at(id).common.inputs;
    spoutOf.try_emplace(id);
    for (const auto& input : Inputs(inputs)) {
      const std::string& source = input.first.componentId;
      if (input.first.streamId == kStateStream || topology.find(source) == nullptr) continue;
      if (!spoutOf.contains(source)) {
        refuse(
            text::cat("subscribes to ", text::quote(source), ", which is neither a batch spout nor a batch bolt"));
      }
      if (!spoutOf[id].empty() && spoutOf[id] != spoutOf[source]) refuse("has the batches of two batch spouts");
      spoutOf[id] = spoutOf[source];
      inputs[{source, std::string(kBatchEndStream)}] = {Grouping::Kind::Direct};
      topology.bolts.at(source).common.streams[std::string(kBatchEndStream)] = {{"batch", "oldest", "digest"},
                                                                                true};
    }
  }
}

void wireBatches(StormTopology& topology) {
  for (const std::string& id : text::keysOf(topology.spouts)) {
    if (!topology.spouts.at(id).traits.has<marks::BatchSpout>()) continue;
    ComponentSpec& emitter = topology.bolts.insert(topology.spouts.extract(id)).position->second;
    const std::string coordinator = text::cat(kBatchCoordinatorPrefix, id);
    emitter.common.inputs[{coordinator, std::string(kBatchStartStream)}] = {Grouping::Kind::All};
    topology.spouts[coordinator] =
        systemSpout(emitter.object.factory, kBatchStartStream, {"batch", "oldest"}, emitter.common.json_conf);
    topology.spouts[coordinator].traits.marks.emplace_back(marks::UsesStorage());
    wrapInstances<BatchCoordinator, BatchEmitter>(topology.spouts[coordinator]);
  }
  wireBatchBolts(topology);
}

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IBatchSpout> spout) {
  return std::make_unique<BatchEmitter>(std::move(spout));
}

const WiringPass kBatchWiring{200, wireBatches};

}  // namespace teacup
