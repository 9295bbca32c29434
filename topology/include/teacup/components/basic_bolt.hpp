#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// A bolt that anchors and acks by itself. Throwing FailedException fails the input.
class IBasicBolt : public IComponent {
 public:
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/) {}
  virtual void execute(const Tuple& input, BasicOutputCollector& collector) = 0;
  virtual void cleanup() {}
};
using BaseBasicBolt = IBasicBolt;

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IBasicBolt> bolt);

template <class Function>
class LambdaBolt final : public BaseBasicBolt {
 public:
  LambdaBolt(Fields fields, Function function) : fields_(std::move(fields)), function_(std::move(function)) {}
  void execute(const Tuple& input, BasicOutputCollector& collector) override { function_(input, collector); }
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    if (!fields_.empty()) declarer.declare(fields_);
  }

 private:
  Fields fields_;
  Function function_;
};

/// A basic bolt that emits `fields` on the default stream. Each task has its own copy of `function`.
template <std::invocable<const Tuple&, BasicOutputCollector&> Function>
LambdaBolt<Function> basicBolt(Fields fields, Function function) {
  return {std::move(fields), std::move(function)};
}

}  // namespace teacup
