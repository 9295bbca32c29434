#pragma once

#include <teacup/components/component.hpp>
#include <teacup/errors.hpp>

namespace teacup {
namespace detail {

/// Executes one input of a basic bolt: what `execute` emits is anchored to it, and then it is acked or failed.
template <class Execute>
[[gnu::always_inline]] inline void executeAnchored(const Tuple& input, OutputCollector& out, Execute&& execute) {
  BasicOutputCollector anchored(out, {&input, 1});
  try {
    execute(input, anchored);
  } catch (const FailedException&) {
    out.fail(input);
    return;
  }
  out.ack(input);
}

}  // namespace detail

/// A bolt that anchors and acks by itself. Throwing FailedException fails the input.
class IBasicBolt : public IComponent {
 public:
  /// Is called before any tuple. Both arguments outlive the bolt.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/) {}
  /// Is called for each input. `collector` is valid during the call.
  virtual void execute(const Tuple& input, BasicOutputCollector& collector) = 0;
  /// See IRichBolt::executeRun. An override can prepare for TupleRun::upcoming() and then call this one; it has to
  /// anchor and ack any tuple that it takes itself.
  virtual void executeRun(TupleRun& run, OutputCollector& out) {
    while (const Tuple* input = run.next()) {
      detail::executeAnchored(
          *input, out, [this](const Tuple& tuple, BasicOutputCollector& anchored) { execute(tuple, anchored); });
    }
  }
  /// Is called when the task stops, unless the task is killed.
  virtual void cleanup() {}
};
/// This is Storm's name for the same class.
using BaseBasicBolt = IBasicBolt;

/// The builder calls this to make a rich bolt of a basic one.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IBasicBolt> bolt);

/// The bolt that basicBolt() returns.
template <class Function>
class LambdaBolt final : public BaseBasicBolt {
 public:
  LambdaBolt(Fields fields, Function function) : fields_(std::move(fields)), function_(std::move(function)) {}
  void execute(const Tuple& input, BasicOutputCollector& collector) override { function_(input, collector); }
  void executeRun(TupleRun& run, OutputCollector& out) override {
    while (const Tuple* input = run.next()) detail::executeAnchored(*input, out, function_);
  }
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
