#pragma once

#include <teacup/components/adapter.hpp>

#include "windows/watermarks.hpp"

// The wrappers that make components upstream of an event-time window send watermarks.
namespace teacup {

/// What a component does for the windows downstream that take their time from one field.
struct WatermarkDuty {
  std::string field;
  Duration interval = Duration::max();
  /// The streams that lead there, with the field's place in each.
  std::map<std::string, std::size_t, std::less<>> streams = {};
};

/// The greatest time that a task has emitted.
class EmittedTime {
 public:
  explicit EmittedTime(WatermarkDuty duty) : duty_(std::move(duty)) {}

  void note(const Destination& to, ValuesView values) {
    const auto stream = duty_.streams.find(to.stream);
    if (stream == duty_.streams.end() || !values[stream->second].is(Value::Type::Long)) return;
    const std::int64_t time = values[stream->second].asLong();
    for (std::int64_t known = greatest_.load(); known < time && !greatest_.compare_exchange_weak(known, time);) {
    }
  }
  void setFinished(bool finished) { finished_ = finished; }

  template <class Out>
  void announceOn(TopologyContext& context, Out& out) {
    context.scheduleEvery(duty_.interval, [this, &out] {
      const std::int64_t greatest = greatest_.load();
      out.emit(Watermark::streamFor(duty_.field),
               Watermark{greatest == INT64_MIN ? std::nullopt : std::optional(greatest), finished_}.values());
    });
  }

 private:
  WatermarkDuty duty_;
  // A thread of the user's own may emit. Each is stored after the emit that it speaks for.
  std::atomic<std::int64_t> greatest_{INT64_MIN};
  std::atomic<bool> finished_{false};
};

class WatermarkSpout final : public Adapter<IRichSpout, IRichSpout>, private SpoutOutputCollector {
 public:
  WatermarkSpout(std::unique_ptr<IRichSpout> spout, WatermarkDuty duty)
      : Adapter(std::move(spout)), time_(std::move(duty)) {}
  ~WatermarkSpout() override { destroyInner(); }

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    out_ = &out;
    time_.announceOn(context, out);
    inner().open(conf, context, *this);
  }
  void close() override { inner().close(); }
  void activate() override { inner().activate(); }
  void deactivate() override { inner().deactivate(); }
  void nextTuple() override { inner().nextTuple(); }
  void ack(const Value& messageId) override { inner().ack(messageId); }
  void fail(const Value& messageId) override {
    time_.setFinished(false);
    inner().fail(messageId);
  }

 private:
  TaskIds send(const Destination& to, ValuesView values, const Value& messageId) override {
    const TaskIds receivers = out_->send(to, values, messageId);
    time_.note(to, values);
    return receivers;
  }
  void finish() override {
    out_->finish();
    time_.setFinished(true);
  }
  void waitForWake() override { out_->waitForWake(); }
  void report(std::string_view message) override { out_->reportError(message); }

  EmittedTime time_;
  SpoutOutputCollector* out_ = nullptr;
};

/// A bolt that is the first to give tuples their time.
class WatermarkOrigin final : public BoltWrapper, private ForwardingCollector {
 public:
  WatermarkOrigin(std::unique_ptr<IRichBolt> bolt, WatermarkDuty duty)
      : BoltWrapper(std::move(bolt)), time_(std::move(duty)) {}
  ~WatermarkOrigin() override { destroyInner(); }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    attach(out);
    time_.announceOn(context, out);
    inner().prepare(conf, context, *this);
  }

 private:
  TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override {
    const TaskIds receivers = next().send(to, anchors, values);
    time_.note(to, values);
    return receivers;
  }

  EmittedTime time_;
};

/// A bolt whose inputs have their time already.
class WatermarkForwarder final : public BoltWrapper {
 public:
  WatermarkForwarder(std::unique_ptr<IRichBolt> bolt, WatermarkDuty duty)
      : BoltWrapper(std::move(bolt)), duty_(std::move(duty)) {}

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    out_ = &out;
    inputs_ = {context, duty_.field};
    context.scheduleEvery(duty_.interval,
                          [this] { out_->emit(inputs_.stream(), sent_); });  // For tasks that have restarted.
    inner().prepare(conf, context, out);
  }
  void execute(const Tuple& input) override {
    if (!inputs_.carries(input)) return inner().execute(input);
    const Values combined = inputs_.update(input).values();
    if (combined != sent_) out_->emit(inputs_.stream(), sent_ = combined);
  }

 private:
  WatermarkDuty duty_;
  OutputCollector* out_ = nullptr;
  WatermarkInputs inputs_;
  Values sent_ = Watermark().values();
};

}  // namespace teacup
