#include "bolt_plan.hpp"

namespace teacup::streams::detail {
namespace {

class StagesBolt final : public IRichBolt {
 public:
  explicit StagesBolt(std::shared_ptr<const BoltPlan> plan) : plan_(std::move(plan)), taps_(plan_->entry) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declareOutputs(*plan_, declarer); }
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    stages_.open(conf, context, out);
    taps_.open(stages_);
  }
  void execute(const Tuple& input) override {
    take(input);
    stages_.flushIfDue();
  }
  void executeRun(TupleRun& run) override {
    while (const Tuple* input = run.next()) take(*input);
    stages_.flushIfDue();
  }
  void cleanup() override { stages_.flush(); }

 private:
  void take(const Tuple& input) {
    if (input.isSystem()) {
      stages_.ack(input);
    } else {
      stages_.execute(input, [&] { taps_.push(&input); });
    }
  }

  std::shared_ptr<const BoltPlan> plan_;
  StageContext stages_;
  Taps taps_;
};

}  // namespace

ComponentObject stagesBolt(const std::shared_ptr<const BoltPlan>& plan) {
  return componentObject([plan] { return std::make_unique<StagesBolt>(plan); });
}

}  // namespace teacup::streams::detail
