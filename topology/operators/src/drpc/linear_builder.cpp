#include <teacup/drpc/linear_builder.hpp>
#include <teacup/errors.hpp>

#include "batches/batch_output.hpp"
#include "batches/marks.hpp"
#include "drpc/coordinated_bolt.hpp"
#include "drpc/return_info.hpp"
#include "event_time/marks.hpp"

namespace teacup::drpc {
namespace {

constexpr std::string_view kSpoutId = "spout";
constexpr std::string_view kPrepareId = "prepare-request";

class ServerBolt : public IRichBolt {
 public:
  explicit ServerBolt(std::shared_ptr<detail::Server> server) : server_(std::move(server)) {}
  void prepare(const Config& /*conf*/, TopologyContext& context, OutputCollector& out) override {
    context_ = &context;
    out_ = &out;
  }
  void execute(const Tuple& input) final {
    if (!input.isSystem()) take(input);
    out_->ack(input);
  }

 protected:
  virtual void take(const Tuple& input) = 0;

  std::shared_ptr<detail::Server> server_;
  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
};

/// Begins a batch for each call, whose number is the call's.
class PrepareRequest final : public ServerBolt {
 public:
  using ServerBolt::ServerBolt;
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"request", "args"}); }
  ComponentTraits traits() const override { return {.marks = {marks::BatchSpout(), marks::StartsEventTime()}}; }
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    ServerBolt::prepare(conf, context, out);
    receivers_ = BatchOutput::receiversOf(context);
  }

 private:
  void take(const Tuple& call) override {
    const BatchId id{detail::ReturnInfo::of(call.getValue(1)).call, 0};
    if (id.number == lastCall_) return;  // The call has come twice.
    lastCall_ = id.number;
    BatchOutput output(*out_, id);
    output.anchorTo({&call, 1});
    output.collector().emit({id, call.getValue(0)});
    output.end(receivers_, server_->oldestOpen());
  }

  std::vector<int> receivers_;
  std::int64_t lastCall_ = -1;
};

class ReturnByRequest final : public ServerBolt {
 public:
  using ServerBolt::ServerBolt;

 private:
  void take(const Tuple& result) override {
    const Value& request = result.getValue(0);
    if (!request.is(Value::Type::Long) || BatchId::of(request).attempt != 0) {
      throw Error(text::cat("the first value of a result must be its request, but is ", request.toString(80)));
    }
    detail::returnResult(*context_, *server_, BatchId::of(request).number, result.getValue(1));
  }
};

std::string resultStreamOf(const IRichComponent& last) {
  OutputFieldsDeclarer declarer;
  last.declareOutputFields(declarer);
  const Streams& streams = declarer.streams();
  if (streams.size() != 1 || streams.begin()->second.output_fields.size() != 2) {
    throw UsageError(
        "the last bolt of a linear DRPC topology must declare one stream, with two fields: the request and the "
        "result");
  }
  return streams.begin()->first;
}

}  // namespace

StormTopology LinearDRPCTopologyBuilder::createLocalTopology(const ILocalDRPC& drpc) const {
  if (steps_.empty()) throw UsageError("a linear DRPC topology needs a bolt");
  std::vector<std::unique_ptr<IRichComponent>> probes;
  std::size_t inBatches = 0;  // Counts the steps up to and with the last batch bolt.
  for (const detail::LinearStep& step : steps_) {
    probes.push_back(step.bolt.factory ? step.bolt.factory() : nullptr);
    if (!probes.back()) throw UsageError("the factory of a DRPC bolt makes no component");
    if (probes.back()->traits().has<marks::BatchBolt>()) inBatches = probes.size();
  }

  TopologyBuilder builder;
  builder.setSpout(kSpoutId, DRPCSpout(function_, drpc)).setNumTasks(1);
  builder.setBolt(kPrepareId, PrepareRequest(drpc.server())).setNumTasks(1).shuffleGrouping(kSpoutId);
  std::string before(kPrepareId);
  for (std::size_t place = 0; place < steps_.size(); ++place) {
    const detail::LinearStep& step = steps_[place];
    const std::string id = text::cat("bolt", place);
    const bool isWrapped = place < inBatches && !probes[place]->traits().has<marks::BatchBolt>();
    BoltDeclarer bolt =
        builder.setBolt(id, isWrapped ? detail::coordinated(step.bolt) : step.bolt, step.parallelism);
    bolt.addConfigurations(step.conf);
    if (place + 1 == steps_.size() && inBatches == steps_.size()) bolt.setNumTasks(1);
    if (step.inputs.empty()) bolt.shuffleGrouping(before);
    for (const auto& [stream, grouping] : step.inputs) bolt.grouping({before, stream}, grouping);
    before = id;
  }
  builder.setBolt("return-results", ReturnByRequest(drpc.server()))
      .shuffleGrouping(before, resultStreamOf(*probes.back()));
  return builder.createTopology();
}

}  // namespace teacup::drpc
