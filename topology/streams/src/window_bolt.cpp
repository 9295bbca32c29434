#include "progress.hpp"
#include "runtime_timers.hpp"
#include "services/operator_runtime.hpp"
#include "services/window_service.hpp"
#include "state/guarantee.hpp"
#include "stream_windows.hpp"

namespace teacup::streams::detail {
namespace {

WindowSettings settingsOf(const BoltPlan& plan) {
  const WindowSpec& window = plan.window;
  const auto extent = [&](std::int64_t amount) -> WindowSettings::Extent {
    if (window.kind == WindowSpec::Kind::Count) return Count{amount};
    return std::chrono::milliseconds(amount);
  };
  // The bolt itself tells such windows the time.
  if (plan.kind == BoltPlan::Kind::ResultsOfWindows) {
    return {.length = Count{1},
            .timestampField = "",
            .watermarkInterval = window.watermarkInterval,
            .lateTupleStream = ""};
  }
  return {.length = extent(window.length),
          .slide = extent(window.slide),
          .timestampField = std::string(window.onEventTime ? kTimeField : ""),
          .lag = window.lag,
          .watermarkInterval = window.watermarkInterval,
          .lateTupleStream = "",
          .sessions = window.kind == WindowSpec::Kind::Session};
}

class WindowBolt final : public IWindowedBolt, public WindowsProvider {
 public:
  explicit WindowBolt(std::shared_ptr<const BoltPlan> plan)
      : plan_(std::move(plan)),
        settings_(settingsOf(*plan_)),
        accumulators_(plan_->accumulators->clone()),
        results_(*plan_, *accumulators_, stages_) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declareOutputs(*plan_, declarer); }
  const WindowSettings& getWindowSettings() const override { return settings_; }
  TableContent storedContent() const override {
    TableContent content = storedWindows(settings_, {std::string(kKeyField)}, "a stream's aggregates");
    if (followsWindows()) content.description = "aggregates of the results of windows";
    return content;
  }
  ComponentTraits amend(ComponentTraits traits) const override {
    if (followsWindows()) traits.check = {};
    return withStateIfExactlyOnce(std::move(traits));
  }

  std::unique_ptr<Windows> makeWindows(Windows::Owner& owner) override {
    owner_ = &owner;
    auto windows = std::make_unique<StreamWindows>(*plan_, WindowStore::Tools{*accumulators_, stages_, results_},
                                                   [this] { reportProgress(); });
    windows_ = windows.get();
    return windows;
  }

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    out_ = &out;
    stages_.open(conf, context, out);
    results_.open(context);
    if (plan_->reportsProgress) {
      // Reports are repeated, since one may have been lost, or its receiver may have restarted.
      runtimeTimerEvery(context, std::chrono::seconds(1), [this] {
        stages_.flush();
        reportProgress();
      });
    }
    if (!followsWindows()) return;
    upstream_.emplace(context);
    if (plan_->window.onEventTime || isExactlyOnce(conf)) return;
    // Windows on the clock fire early before a stop, and these go with them.
    context.onFlush([this, &runtime = context.runtime()](FlushReason reason) {
      if (reason == FlushReason::Drain && runtime.windows().isAboutToStop()) windows_->finish();
    });
  }

  void onSystemTuple(const Tuple& input) override {
    if (input.getSourceStreamId() != kProgressStream) return;
    upstream_->note(input);
    if (upstream_->closedUpTo() > windows_->closedUpTo()) windows_->advanceTo(upstream_->closedUpTo());
  }
  std::int64_t weightOf(const Tuple& input) const override { return input.getLong(kCount); }

  void execute(const TupleWindow& /*window*/) override { throw Error("its windows fire by themselves"); }
  void cleanup() override { stages_.flush(); }

 private:
  bool followsWindows() const { return plan_->kind == BoltPlan::Kind::ResultsOfWindows; }

  /// The stages must have been flushed, since a report has to follow the results that it covers.
  void reportProgress() {
    if (!plan_->reportsProgress || out_ == nullptr) return;
    const bool sourcesAreIdle = upstream_ ? upstream_->isIdle() : owner_->isIdle();
    const bool isIdle = sourcesAreIdle && !windows_->hasUnseenTuples();
    out_->emit(kProgressStream, {windows_->closedUpTo(), isIdle});
  }

  std::shared_ptr<const BoltPlan> plan_;
  WindowSettings settings_;
  StageContext stages_;
  std::unique_ptr<Accumulators> accumulators_;
  Results results_;
  const Windows::Owner* owner_ = nullptr;
  StreamWindows* windows_ = nullptr;
  OutputCollector* out_ = nullptr;
  std::optional<Progress> upstream_;
};

}  // namespace

ComponentObject windowBolt(const std::shared_ptr<const BoltPlan>& plan) {
  return componentObject([plan] { return std::make_unique<WindowBolt>(plan); });
}

}  // namespace teacup::streams::detail
