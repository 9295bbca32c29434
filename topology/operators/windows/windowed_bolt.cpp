#include <teacup/components/adapter.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "windows/watermarks.hpp"
#include "windows/window_buffer.hpp"

namespace teacup {
namespace {

/// Far enough from the ends of int64 that sums of times and lengths cannot overflow.
constexpr std::int64_t kFarthestTime = std::int64_t{1} << 60;

std::string checkWindow(WindowSettings::Extent length, WindowSettings::Extent slide, const Config& conf) {
  const std::int64_t milliseconds = (length.isTime ? length.amount : 0) + (slide.isTime ? slide.amount : 0);
  const std::int64_t tuples = (length.isTime ? 0 : length.amount) + (slide.isTime ? 0 : slide.amount);
  const std::int64_t timeout = keys::setting(conf, keys::kMessageTimeout).asLong() * 1000;
  if (keys::setting(conf, keys::kEnableTimeouts).asBool() && milliseconds > timeout) {
    return text::cat("its window's length plus slide, ", milliseconds, " ms, is more than ", keys::kMessageTimeout,
                     ", ", timeout, " ms");
  }
  if (const std::int64_t pending = conf.get(keys::kMaxSpoutPending, INT64_MAX).asLong(); tuples > pending) {
    return text::cat("its window's length plus slide, ", tuples, " tuples, is more than ", keys::kMaxSpoutPending,
                     ", ", pending);
  }
  return "";
}

/// `Outer` is a rich or a stateful bolt.
template <class Outer>
class WindowedBoltAdapter : public Adapter<Outer, IWindowedBolt>, private ForwardingCollector {
 public:
  explicit WindowedBoltAdapter(std::unique_ptr<IWindowedBolt> bolt)
      : Adapter<Outer, IWindowedBolt>(std::move(bolt)),
        settings_(this->inner().getWindowSettings()),
        length_(lengthOf(settings_)) {}
  ~WindowedBoltAdapter() override { this->destroyInner(); }

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    this->inner().declareOutputFields(declarer);
    if (!settings_.lateTupleStream.empty()) declarer.declareStream(settings_.lateTupleStream, {"late_tuple"});
  }
  ComponentTraits traits() const override {
    ComponentTraits traits{.windowed = true,
                           .timestampField = settings_.timestampField,
                           .watermarkInterval = settings_.watermarkInterval,
                           .check = [length = length_, slide = settings_.slide](const Config& conf) {
                             return checkWindow(length, slide, conf);
                           }};
    if (!settings_.timestampField.empty()) traits.passes.push_back(&kWatermarkWiring);
    return traits;
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    attach(out);
    context_ = &context;
    const bool byClock = settings_.timestampField.empty();
    closedUpTo_ = byClock ? clock() : INT64_MIN;
    buffer_ =
        std::make_unique<WindowBuffer>(length_, settings_.slide, byClock ? closedUpTo_ : 0, byClock,
                                       WindowBuffer::Listener{[this](const TupleWindow& window) { fire(window); },
                                                              [&out](const Tuple& tuple) { out.ack(tuple); }});
    if (!byClock) {
      watermarks_ = {context, settings_.timestampField};
    } else if (settings_.slide.isTime || length_.isTime) {
      const std::chrono::milliseconds period(settings_.slide.isTime ? settings_.slide.amount : length_.amount);
      context.scheduleEvery(period, [this] { buffer_->advanceTo(closedUpTo_ = clock()); });
    }
    context.onFlush([this](FlushReason reason) {
      if (reason == FlushReason::EndOfInput) finish();
    });
    this->inner().prepare(conf, context, *this);
  }

  void execute(const Tuple& input) override {
    if (watermarks_.carries(input)) return onWatermark(watermarks_.update(input));
    if (input.isTick()) return next().ack(input);
    if (settings_.timestampField.empty())
      return buffer_->add(input, settings_.slide.isTime ? std::max(clock(), closedUpTo_ + 1) : clock());

    const std::int64_t time = input.getLongByField(settings_.timestampField);
    if (time < -kFarthestTime || time > kFarthestTime)
      throw Error(text::cat("the timestamp ", time, " is out of range"));
    if (time < closedUpTo_ || (time == closedUpTo_ && buffer_->endsItsLastWindow(time))) return onLate(input);
    waiting_.emplace(time, input);
  }

  void cleanup() override { this->inner().cleanup(); }

 protected:
  void dropWindow() {
    waiting_.clear();
    buffer_->clear();
    if (!settings_.timestampField.empty()) closedUpTo_ = INT64_MIN;  // The replays are not late.
  }

 private:
  static WindowSettings::Extent lengthOf(const WindowSettings& settings) {
    if (!settings.length) throw std::invalid_argument("a windowed bolt needs withWindow or withTumblingWindow");
    if (settings.timestampField.empty() && !settings.lateTupleStream.empty())
      throw std::invalid_argument("withLateTupleStream needs withTimestampField");
    if (settings.lag.count() < 0 || settings.lag.count() > INT32_MAX)
      throw std::invalid_argument("a window's lag must be from 0 to 2^31 ms");
    if (settings.watermarkInterval.count() < 1)
      throw std::invalid_argument("a window's watermark interval must be positive");
    return *settings.length;
  }

  std::int64_t clock() const { return context_->now().time_since_epoch() / std::chrono::milliseconds(1); }

  void admitUpTo(std::int64_t time) {
    while (!waiting_.empty() && waiting_.begin()->first <= time) {
      const auto first = waiting_.extract(waiting_.begin());
      buffer_->add(first.mapped(), first.key());
    }
  }

  void onWatermark(const Watermark& watermark) {
    if (!watermark.time || ended_) return;
    const std::int64_t time = std::clamp(*watermark.time, -kFarthestTime, kFarthestTime) - settings_.lag.count();
    if (time <= closedUpTo_) return;
    admitUpTo(closedUpTo_ = time);
    buffer_->advanceTo(time);
  }

  void onLate(const Tuple& input) {
    if (settings_.lateTupleStream.empty()) {
      context_->log(LogLevel::Info, "drops the late tuple " + input.toString());
    } else {
      next().emit(settings_.lateTupleStream, input, {listOf(input.getValues())});
    }
    next().ack(input);
  }

  // Only replays can follow. They are not late: they wait for the next end of input.
  void finish() {
    admitUpTo(INT64_MAX);
    buffer_->finish();
    ended_ = true;
    if (!settings_.timestampField.empty()) closedUpTo_ = INT64_MIN;
  }

  void fire(const TupleWindow& window) {
    if (buffer_->holdsTrackedTuples()) anchors_ = settings_.anchorsOnNewTuples ? window.getNew() : window.get();
    this->inner().execute(window);
    anchors_ = {};
  }

  TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override {
    return next().send(to, anchors.empty() ? anchors_ : anchors, values);
  }

  WindowSettings settings_;
  WindowSettings::Extent length_;
  TopologyContext* context_ = nullptr;
  std::unique_ptr<WindowBuffer> buffer_;
  WatermarkInputs watermarks_;
  std::multimap<std::int64_t, Tuple> waiting_;  // For the watermark to reach them.
  std::int64_t closedUpTo_ = 0;
  bool ended_ = false;
  Anchors anchors_;
};

class StatefulWindowAdapter final : public WindowedBoltAdapter<IStatefulBolt> {
 public:
  using WindowedBoltAdapter::WindowedBoltAdapter;
  void initState(KeyValueState& state) override { stateful().initState(state); }
  void prePrepare(std::int64_t txid) override { stateful().prePrepare(txid); }
  void preCommit(std::int64_t txid) override { stateful().preCommit(txid); }
  void preRollback() override {
    stateful().preRollback();
    dropWindow();
  }

 private:
  IStateful& stateful() const { return dynamic_cast<IStateful&>(inner()); }
};

}  // namespace

WindowSettings::Extent::Extent(std::int64_t size, bool time) : amount(size), isTime(time) {
  if (size < 1 || size > INT32_MAX)
    throw std::invalid_argument(
        text::cat("a window's length and slide must be from 1 to ", INT32_MAX, ", not ", size));
}

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IWindowedBolt> bolt) {
  if (dynamic_cast<IStateful*>(bolt.get()) == nullptr)
    return std::make_unique<WindowedBoltAdapter<IRichBolt>>(std::move(bolt));
  return adapt(std::unique_ptr<IStatefulBolt>(std::make_unique<StatefulWindowAdapter>(std::move(bolt))));
}

}  // namespace teacup
