#include <teacup/text.hpp>

#include "results.hpp"
#include "runtime_timers.hpp"
#include "state/guarantee.hpp"
#include "typed_aggregates.hpp"
#include "window_times.hpp"

namespace teacup::streams::detail {
namespace {

WindowSettings settingsOf(const BoltPlan& plan) {
  WindowSettings settings = plan.window;
  settings.timeFormat = {};  // The stages have read the times.
  if (plan.kind != BoltPlan::Kind::ResultsOfWindows) return settings;
  // Each result has its window's end for its time.
  const std::chrono::milliseconds instant{1};
  return {.length = instant,
          .slide = instant,
          .dropsLateTuples = settings.dropsLateTuples || !settings.lateTupleStream.empty(),
          .furtherFirings = plan.join ? std::nullopt : settings.furtherFirings};
}

class WindowBolt final : public IWindowedBolt, public WindowOperator {
 public:
  explicit WindowBolt(std::shared_ptr<const BoltPlan> plan)
      : plan_(std::move(plan)),
        settings_(settingsOf(*plan_)),
        accumulators_(plan_->accumulators->clone()),
        results_(*plan_, *accumulators_, stages_) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declareOutputs(*plan_, declarer); }
  const WindowSettings& getWindowSettings() const override { return settings_; }

  Description describe() const override {
    const bool isJoin = plan_->join || !plan_->forwardsTo.empty();
    const bool isOuterJoin = plan_->join && (plan_->join->keepsLeft || plan_->join->keepsRight);
    // Sessions with one end are different windows if their starts differ.
    const bool followsSessions = followsWindows() && plan_->window.sessions;
    return {.keyFields = followsSessions ? Fields{"key", "first"} : Fields{"key"},
            .holdsTuples = isJoin || followsWindows(),
            .isJoin = isJoin,
            .followsWindows = followsWindows(),
            .followsEventTime = followsWindows() && !plan_->window.timestampField.empty(),
            .takesCombinedInput = true,
            .hasOwnTime = followsWindows() || !settings_.slide.isTime,
            .firesAtOnce = settings_.joinRange && !isOuterJoin};
  }
  ComponentTraits amend(ComponentTraits traits) const override {
    traits.marks.emplace_back(marks::StreamAggregate{plan_->window.timeFormat, plan_->groups});
    return withStateIfBarriers(std::move(traits));
  }
  std::unique_ptr<Contents> makeAggregates() override { return std::make_unique<TypedAggregates>(*accumulators_); }
  std::unique_ptr<WindowTime> makeTime(TopologyContext& context) override {
    if (followsWindows()) return std::make_unique<UpstreamTime>(context);
    return std::make_unique<CountingTime>(settings_);
  }

  // State of version 1 has no description of its job, so there only this entry tells the shape.
  void checkStored(KeyValueState& state) override {
    if (const Value* stored = state.find("window"); stored != nullptr && *stored != shape()) {
      throw Error(text::cat("its stored windows are ", stored->toString(),
                            " by time, length and slide, but it now has ", shape().toString(),
                            ": keep the window, or discard them with `teacup state drop`"));
    }
    state.forEach([this](const Value& entry, const Value& /*value*/) {
      if (!entry.is(Value::Type::List) || entry.asList().size() != 3) return;
      const bool hasStart = followsWindows() && plan_->window.sessions && entry.asList()[0] == Value("cell");
      requireSameKey(*accumulators_, hasStart ? entry.asList()[2].asList().front() : entry.asList()[2]);
    });
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    out_ = &out;
    stages_.open(conf, context, out);
    results_.open();
    if (!plan_->reportsProgress) return;
    // Reports are repeated, since one may have been lost, or its receiver may have restarted.
    runtimeTimerEvery(context, std::chrono::seconds(1), [this] {
      if (!progress_.empty()) out_->emit(kProgressStream, progress_);
    });
  }
  void execute(const TupleWindow& /*window*/) override { throw Error("its windows fire through fire()"); }
  void cleanup() override { stages_.flush(); }

  void fire(const Firing& firing) override {
    if (plan_->forwardsTo.empty()) {
      results_.fire(firing);
      return;
    }
    for (const Tuple& part : firing.isFurther ? firing.fresh() : firing.tuples) {
      const Anchors anchors = part.isAnswered() ? Anchors() : Anchors(&part, 1);
      out_->emit(plan_->forwardsTo, anchors,
                 {firing.key, part.getValue(kPartial), firing.start.value(), firing.end, 1});
    }
  }

  void ack(const Tuple& input) override { stages_.ack(input); }

  // A report has to follow the results that it covers.
  void afterFirings(const Closure& closure, bool isIdle) override {
    stages_.flush();
    if (!plan_->reportsProgress) return;
    const bool endsAfterItsTimes = settings_.includesStart || settings_.calendar;
    const auto asEnd = [&](std::int64_t time) {
      return endsAfterItsTimes && time != kNoTime && time != INT64_MAX ? time + 1 : time;
    };
    ValueList progress{asEnd(closure.closedUpTo), asEnd(closure.surelyClosedUpTo), closure.mayReopenAfter, isIdle};
    if (progress == progress_) return;
    progress_ = std::move(progress);
    out_->emit(kProgressStream, progress_);
  }

 private:
  bool followsWindows() const { return plan_->kind == BoltPlan::Kind::ResultsOfWindows; }

  Value shape() const {
    const WindowSettings& window = plan_->window;
    std::string_view time = window.timestampField.empty() ? "clock" : "event time";
    if (!window.slide.isTime) time = "count";
    if (followsWindows()) time = "results";
    return Value::list(
        {time, window.length->amount, window.sessions ? Value("sessions") : Value(window.slide.amount)});
  }

  std::shared_ptr<const BoltPlan> plan_;
  WindowSettings settings_;
  StageContext stages_;
  std::unique_ptr<Accumulators> accumulators_;
  Results results_;
  OutputCollector* out_ = nullptr;
  ValueList progress_;
};

}  // namespace

ComponentObject windowBolt(const std::shared_ptr<const BoltPlan>& plan) {
  return componentObject([plan] { return std::make_unique<WindowBolt>(plan); });
}

}  // namespace teacup::streams::detail
