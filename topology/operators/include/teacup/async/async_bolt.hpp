#pragma once

#include <teacup/components/component.hpp>
#include <teacup/errors.hpp>

namespace teacup {

/// Says how an asynchronous bolt, or a stream's mapAsync(), runs its calls.
class AsyncOptions {
 public:
  /// Each call in flight has a stack, and the system limits the number of those.
  static constexpr int kLargestLimit = 10'000;

  /// Sets how many inputs each task may have in flight: by default 100, and at most kLargestLimit. An input is in
  /// flight until its results have left. A task that is at its limit takes no more input, and so holds its senders
  /// back.
  AsyncOptions& withLimit(int inputs);
  /// Sets how long one call may take. It must be less than the message timeout, and by default it is a third of
  /// that.
  AsyncOptions& withTimeout(Duration timeout);
  /// Lets the results of each call leave as soon as it returns. By default they leave in the order of the inputs.
  AsyncOptions& withUnorderedResults();

  int limit() const { return limit_; }
  std::optional<Duration> timeout() const { return timeout_; }
  bool isOrdered() const { return isOrdered_; }

 private:
  int limit_ = 100;
  std::optional<Duration> timeout_;
  bool isOrdered_ = true;
};

/// A bolt for slow look-ups. Each input is executed in a fiber of its own, which may call teacup::sleep or wait on
/// a boost::fibers::future while the others go on. As in a basic bolt, emits are anchored to the input, and the
/// input is acked, or failed if the call throws FailedException.
///
/// The calls of one task share its instance. They take turns, and another runs only while one waits.
class BaseAsyncBolt : public IComponent {
 public:
  /// Without options, 100 inputs may be in flight, and their results keep their order.
  explicit BaseAsyncBolt(AsyncOptions options = {}) : options_(options) {}

  /// Called before any tuple. Both arguments outlive the bolt.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/) {}
  /// Called for each input. What it emits leaves after it has returned, so an emit cannot tell its receivers.
  virtual void execute(const Tuple& input, BasicOutputCollector& collector) = 0;
  /// Called when execute() has taken too long. The emits of that call are dropped. Return true after emitting
  /// something in their place, or nothing, to have the input acked. Otherwise the call is tried a few more times.
  /// Then the input is failed, so that it comes again; and if it could not come again, the topology fails.
  virtual bool onTimeout(const Tuple& /*input*/, BasicOutputCollector& /*collector*/) { return false; }
  /// Called when the task stops, unless it is killed.
  virtual void cleanup() {}

  const AsyncOptions& options() const { return options_; }

 private:
  AsyncOptions options_;
};

/// TopologyBuilder calls this to run the bolt as a rich bolt.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<BaseAsyncBolt> bolt);

/// asyncBolt() makes this bolt from functions.
class AsyncLambdaBolt final : public BaseAsyncBolt {
 public:
  /// It is given one input, and emits what comes of it.
  using Function = std::function<void(const Tuple&, BasicOutputCollector&)>;

  AsyncLambdaBolt(Fields fields, Function function, AsyncOptions options, Function fallback)
      : BaseAsyncBolt(options),
        fields_(std::move(fields)),
        function_(std::move(function)),
        fallback_(std::move(fallback)) {
    if (!function_) throw UsageError("an asynchronous bolt needs a function");
  }

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    if (!fields_.empty()) declarer.declare(fields_);
  }
  void execute(const Tuple& input, BasicOutputCollector& collector) override { function_(input, collector); }
  bool onTimeout(const Tuple& input, BasicOutputCollector& collector) override {
    if (fallback_) fallback_(input, collector);
    return fallback_ != nullptr;
  }

 private:
  Fields fields_;
  Function function_;
  Function fallback_;
};

/// Returns an asynchronous bolt that emits `fields` on the default stream. If there is a `fallback`, it answers in
/// place of a call that has timed out. Each task has its own copy of both functions.
inline AsyncLambdaBolt asyncBolt(Fields fields, AsyncLambdaBolt::Function function, AsyncOptions options = {},
                                 AsyncLambdaBolt::Function fallback = {}) {
  return {std::move(fields), std::move(function), options, std::move(fallback)};
}

}  // namespace teacup
