#include <teacup/config/keys.hpp>

#include <unordered_set>

#include "event_time/marker_output.hpp"
#include "event_time/source_lanes.hpp"
#include "graph/wiring.hpp"
#include "runtime_timers.hpp"
#include "services/event_time_service.hpp"
#include "services/message_service.hpp"
#include "state/guarantee.hpp"

namespace teacup {
namespace {

/// Gives a spout's tuples their provenance, tells its replays from the rest, ends its epochs, and has it wait while
/// it is far ahead of the other sources.
class MarkingSpout final : public SpoutWrapper, private detail::EmitWatcher {
 public:
  MarkingSpout(std::unique_ptr<IRichSpout> spout, MarkerDuty duty)
      : SpoutWrapper(std::move(spout)), duty_(std::move(duty)) {}

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    context_ = &context;
    service_ = &context.runtime().eventTime();
    out_ = &out;
    patience_ = std::chrono::seconds(keys::setting(conf, keys::kMessageTimeout).asLong());
    lanes_.emplace(duty_, conf, context);
    output_.emplace(duty_, conf, context);
    service_->watchEmits(*this);

    SourceSplits& splits = SourceSplits::of(context);
    splits.isOnEventTime = true;
    splits.isHeldBack = [this](std::int64_t split) { return lanes_->isHeldBack(split); };
    splits.report = [this] { endEpoch(); };
    context.runtime().messages().onMessage(kHoldBackTopic, [this, &splits](int window, const ValueList& message) {
      lanes_->holdBack(window, message);
      isHeldBack_ = !splits.list && lanes_->isHeldBack(0);
      context_->waker()();
    });
    runtimeTimerEvery(context, duty_.interval, [this] { onInterval(); });
    beforeEachBarrier(conf, context, [this] {
      if (lanes_->emitsInEpoch() != 0) endEpoch();
    });
    send(lanes_->firstMark());
    inner().open(conf, context, out);
  }

  // A source that is read quickly must not fill the windows for a whole interval before any can close.
  void nextTuple() override {
    constexpr std::int64_t kMostEmitsInAnEpoch = 16384;
    if (isHeldBack_) {
      out_->waitForWake();
      return;
    }
    inner().nextTuple();
    if (lanes_->emitsInEpoch() >= kMostEmitsInAnEpoch || service_->hasFinished()) endEpoch();
  }

 private:
  using Kind = detail::Provenance::Kind;

  void onInterval() {
    if (context_->now() - lastFailAt_ > patience_) mayUseNewIds_ = false;
    if (lanes_->emitsInEpoch() != 0 || !service_->isHeldBack()) lanes_->passInterval();
    if (output_->isBeat() || lanes_->hasNews(service_->hasFinished())) endEpoch();
  }
  void endEpoch() { send(lanes_->endEpoch(service_->hasFinished())); }
  void send(const Mark& mark) {
    out_->emit(kMarkerStream, {Value::list({output_->entryFor(context_->getThisTaskId(), mark)})});
  }

  detail::Provenance beforeEmit(const detail::StreamOrigin& stream, ValuesView values, Anchors /*anchors*/,
                                const Value& messageId) override {
    const detail::Provenance provenance = lanes_->emit(stream, kindOf(messageId), 1);
    output_->noteEmit(stream, values, provenance);
    return provenance;
  }
  detail::Provenance beforeRun(const detail::StreamOrigin& stream, ColumnsView columns,
                               Anchors /*anchors*/) override {
    const detail::Provenance provenance = lanes_->emit(stream, kindOf({}), columns.size());
    output_->noteRun(stream, columns, provenance);
    return provenance;
  }

  // While a failed tuple has not come again under its id, any tuple may be it under another.
  Kind kindOf(const Value& messageId) {
    if (failed_.empty()) return Kind::Fresh;
    const bool hasFailed = failed_.erase(messageId) != 0;
    return hasFailed || mayUseNewIds_ ? Kind::Replay : Kind::Fresh;
  }

  void beforeFail(const Value& messageId) override {
    constexpr std::size_t kMostRemembered = 100'000;
    if (failed_.size() < kMostRemembered) failed_.insert(messageId);
    mayUseNewIds_ = true;
    lastFailAt_ = context_->now();
  }

  MarkerDuty duty_;
  TopologyContext* context_ = nullptr;
  detail::EventTimeService* service_ = nullptr;
  SpoutOutputCollector* out_ = nullptr;
  std::optional<SourceLanes> lanes_;
  std::optional<MarkerOutput> output_;
  bool isHeldBack_ = false;
  std::unordered_set<Value> failed_;
  bool mayUseNewIds_ = false;
  TimePoint lastFailAt_;
  Duration patience_{};
};

}  // namespace

void markSpout(ComponentSpec& spout, const MarkerDuty& duty) {
  wrapInstances<MarkingSpout, IRichSpout>(spout, duty);
}

}  // namespace teacup
