#include <unordered_map>

#include "event_time/marker_output.hpp"
#include "graph/wiring.hpp"
#include "runtime_timers.hpp"
#include "services/event_time_service.hpp"

namespace teacup {
namespace {

/// Gives a spout's tuples their provenance, tells its replays from the rest, and ends its epochs.
class MarkingSpout final : public SpoutWrapper, private detail::EmitWatcher {
 public:
  MarkingSpout(std::unique_ptr<IRichSpout> spout, MarkerDuty duty)
      : SpoutWrapper(std::move(spout)), duty_(std::move(duty)) {}

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    context_ = &context;
    patience_ = std::chrono::seconds(keys::setting(conf, keys::kMessageTimeout).asLong());
    output_.emplace(duty_, conf, context);
    context.runtime().eventTime().watchEmits(*this);
    const auto endEpoch = [this, &out, &runtime = context.runtime()] {
      if (context_->now() - lastFailAt_ > patience_) mayUseNewIds_ = false;
      ValueList entries;
      output_->endEpoch(!runtime.eventTime().isHeldBack(), runtime.eventTime().hasFinished(), output_->isBeat(),
                        entries);
      if (!entries.empty()) out.emit(kMarkerStream, {std::move(entries)});
    };
    runtimeTimerEvery(context, duty_.interval, endEpoch);
    beforeEachBarrier(conf, context, [this, &out] {
      ValueList entries;
      output_->cutEpoch(entries);
      if (!entries.empty()) out.emit(kMarkerStream, {std::move(entries)});
    });
    endEpoch();
    inner().open(conf, context, out);
  }

 private:
  using Kind = detail::Provenance::Kind;

  detail::Provenance beforeEmit(const detail::StreamOrigin& stream, ValuesView values, Anchors /*anchors*/,
                                const Value& messageId) override {
    const detail::Provenance provenance =
        output_->ownProvenance(stream, failed_.empty() ? Kind::Fresh : kindOf(messageId));
    output_->noteTime(stream, values, provenance);
    return provenance;
  }

  // While a failed tuple has not come again under its id, any tuple may be it under another.
  Kind kindOf(const Value& messageId) {
    if (const auto failure = failed_.extract(messageId)) return failure.mapped();
    return mayUseNewIds_ ? Kind::Replay : Kind::Fresh;
  }

  void beforeFail(const Value& messageId, bool timedOut) override {
    constexpr std::size_t kMostRemembered = 100'000;
    if (failed_.size() < kMostRemembered) failed_[messageId] = timedOut ? Kind::ReplayAfterTimeout : Kind::Replay;
    mayUseNewIds_ = true;
    lastFailAt_ = context_->now();
  }

  MarkerDuty duty_;
  TopologyContext* context_ = nullptr;
  std::optional<MarkerOutput> output_;
  std::unordered_map<Value, Kind> failed_;
  bool mayUseNewIds_ = false;
  TimePoint lastFailAt_;
  Duration patience_{};
};

}  // namespace

void markSpout(ComponentSpec& spout, const MarkerDuty& duty) {
  wrapInstances<MarkingSpout, IRichSpout>(spout, duty);
}

}  // namespace teacup
