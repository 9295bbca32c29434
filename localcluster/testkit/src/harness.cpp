#include <teacup/graph/builder.hpp>
#include <teacup/testkit/harness.hpp>
#include <teacup/text.hpp>

#include "topology/src/components/standalone_context.hpp"
#include "topology/src/graph/layout.hpp"

namespace teacup::testkit {
namespace {

constexpr std::string_view kHarnessed = "tested";

std::unique_ptr<TopologyLayout> layoutAlone(const ComponentObject& object, const Config& conf, bool isSpout) {
  TopologyBuilder builder;
  if (isSpout) {
    builder.setSpout(kHarnessed, object);
  } else {
    builder.setBolt(kHarnessed, object);
  }
  StormTopology topology = builder.createTopology();
  const ComponentTraits& traits = topology.find(kHarnessed)->traits;
  if (traits.stateful || traits.batchSpout || traits.batchBolt)
    throw Error("checkpoints and batches need a cluster: use completeTopology");
  return std::make_unique<TopologyLayout>("harness-1-0", std::move(topology),
                                          keys::defaults().putAll(conf).put(keys::kName, "harness"));
}

}  // namespace

class Harness::Rig {
 public:
  struct Context final : StandaloneContext {
    using StandaloneContext::StandaloneContext;
    TimePoint now() const override { return time; }
    void onFlush(std::function<void(FlushReason)> callback) override { flushers.push_back(std::move(callback)); }
    void log(LogLevel /*level*/, std::string_view /*message*/) override {}

    TimePoint time;
    std::vector<std::function<void(FlushReason)>> flushers;
  };

  struct BoltOut final : OutputCollector {
    explicit BoltOut(Rig& owner) : rig(owner) {}
    TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override {
      return rig.record(to, values, anchors, {});
    }
    void ack(const Tuple& input) override { acked.push_back(input); }
    void fail(const Tuple& input) override { failed.push_back(input); }
    void resetTimeout(const Tuple& /*input*/) override {}
    void report(std::string_view message) override { rig.errors.emplace_back(message); }

    Rig& rig;
    std::vector<Tuple> acked, failed;
  };

  struct SpoutOut final : SpoutOutputCollector {
    explicit SpoutOut(Rig& owner) : rig(owner) {}
    TaskIds send(const Destination& to, ValuesView values, const Value& messageId) override {
      return rig.record(to, values, {}, messageId);
    }
    void finish() override { finished = true; }
    void waitForWake() override {}
    void report(std::string_view message) override { rig.errors.emplace_back(message); }

    Rig& rig;
    bool finished = false;
  };

  explicit Rig(std::unique_ptr<TopologyLayout> alone)
      : layout(std::move(alone)),
        component(*layout->find(kHarnessed)),
        context(*layout, component.tasks.front()),
        instance(component.spec->object.factory()) {}

  TaskIds record(const Destination& to, ValuesView values, Anchors anchors, const Value& messageId) {
    component.outputs[component.outputIndex(to.stream)]->checkEmit(to, values);
    emitted.push_back(
        {std::string(to.stream), Values(values), {anchors.begin(), anchors.end()}, messageId, to.directTask});
    return {};
  }
  IRichBolt& bolt() const { return static_cast<IRichBolt&>(*instance); }
  IRichSpout& spout() const { return static_cast<IRichSpout&>(*instance); }

  std::unique_ptr<TopologyLayout> layout;
  const ComponentLayout& component;
  Context context;
  BoltOut boltOut{*this};
  SpoutOut spoutOut{*this};
  std::vector<Emitted> emitted;
  std::vector<std::string> errors;
  std::unique_ptr<IRichComponent> instance;
};

Tuple testTuple(Values values, const TupleOptions& options) {
  std::vector<std::string> names = options.fields.toList();
  while (options.fields.empty() && names.size() < values.size())
    names.push_back(text::cat("field", names.size() + 1));
  return {std::move(values), Fields(std::move(names)), options.component, options.stream, options.task};
}

Harness::Harness(const ComponentObject& object, const Config& conf, bool isSpout)
    : rig_(std::make_unique<Rig>(layoutAlone(object, conf, isSpout))) {
  if (isSpout) {
    rig_->spout().open(*rig_->component.conf, rig_->context, rig_->spoutOut);
    rig_->spout().activate();
  } else {
    rig_->bolt().prepare(*rig_->component.conf, rig_->context, rig_->boltOut);
  }
}

Harness::~Harness() = default;
const std::vector<Emitted>& Harness::emitted() const { return rig_->emitted; }
const std::vector<std::string>& Harness::errors() const { return rig_->errors; }

std::vector<Values> Harness::readTuples(std::string_view stream) const {
  rig_->component.outputIndex(stream);  // Throws if there is none.
  std::vector<Values> tuples;
  for (const Emitted& one : emitted()) {
    if (one.stream == stream) tuples.push_back(one.values);
  }
  return tuples;
}

void Harness::advanceTime(Duration length) {
  Rig::Context& context = rig_->context;
  const TimePoint target = context.time + length;
  while (context.nextTimer() <= target) {
    context.time = std::max(context.time, context.nextTimer());
    context.runNextTimer();
  }
  context.time = target;
}

void Harness::endInput() {
  for (const auto& flusher : std::vector(rig_->context.flushers)) flusher(FlushReason::EndOfInput);
}

void BoltHarness::execute(const Tuple& input) {
  rig().bolt().execute(input);
  advanceTime({});
}
void BoltHarness::cleanup() { rig().bolt().cleanup(); }
const std::vector<Tuple>& BoltHarness::acked() const { return rig().boltOut.acked; }
const std::vector<Tuple>& BoltHarness::failed() const { return rig().boltOut.failed; }

void SpoutHarness::nextTuple() { rig().spout().nextTuple(); }
void SpoutHarness::ack(const Value& messageId) { rig().spout().ack(messageId); }
void SpoutHarness::close() { rig().spout().close(); }
bool SpoutHarness::finished() const { return rig().spoutOut.finished; }

void SpoutHarness::fail(const Value& messageId) {
  rig().spoutOut.finished = false;
  rig().spout().fail(messageId);
}

}  // namespace teacup::testkit
