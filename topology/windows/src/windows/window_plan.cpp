#include "windows/window_plan.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "join/join_access.hpp"
#include "state/guarantee.hpp"
#include "stored/stored_windows.hpp"
#include "windows/downstream.hpp"
#include "windows/window_grid.hpp"

namespace teacup {
namespace {

void require(bool holds, std::string_view problem) {
  if (!holds) throw UsageError(std::string(problem));
}

void checkShape(const WindowPlan& plan) {
  const WindowSettings& settings = plan.settings;
  const WindowSettings::Extent length = *settings.length;
  const bool isByTime = length.isTime && settings.slide.isTime;
  const bool tumblesByCount = !length.isTime && length == settings.slide && !plan.hasTimestamps();
  require(plan.holdsTuples || plan.hasOwnTime || isByTime || tumblesByCount,
          "an aggregating window's length and slide must both be durations or, without a timestamp field, the same "
          "count");
  const bool isMoved = settings.offset.count() != 0 || settings.includesStart;
  require(!isMoved || (isByTime && !settings.sessions && !settings.joinRange),
          "withOffset and withStartIncluded need tumbling, sliding or calendar windows of a duration");
  require(std::chrono::abs(settings.offset).count() <= std::int64_t{1} << 40, "the offset must be within 2^40 ms");
  require(!settings.joinRange || plan.isJoin, "only a join can have a range of time in place of a window");
  static_cast<void>(WindowGrid(settings));  // It refuses an unknown zone.
}

void checkFirings(const WindowPlan& plan) {
  const WindowSettings& settings = plan.settings;
  if (plan.hasTimestamps()) {
    EventClock::Settings{plan.eventTime(), settings.quietTimeout}.check();
  } else if (!plan.followsWindows) {
    require(settings.lateTupleStream.empty(), "withLateTupleStream needs withTimestampField");
    require(!settings.dropsLateTuples, "withLateTuplesDropped needs withTimestampField");
    require(!settings.quietTimeout, "withQuietTimeout needs withTimestampField");
    require(!settings.joinRange, "a join within a range of time needs withTimestampField");
  }
  require(!plan.isJoin || !settings.furtherFirings, "a join's further firings always give the rows that are new");
  if (!settings.earlyResults) return;
  require(settings.earlyResults->count() > 0, "the interval of early results must be positive");
  require(settings.length->isTime && settings.slide.isTime, "withEarlyResults needs windows of a duration");
  require(!plan.isJoin, "a join has no early results: to get its rows at once, join within a range of time");
  require(settings.furtherFirings != FurtherFirings::Parts,
          "early results are whole, so they cannot go with parts");
}

std::string problemWithConfig(const WindowSettings& settings, const Config& conf) {
  if (usesBarriers(conf)) return "";
  if (keys::setting(conf, keys::kKeepOpenWindows).asBool()) {
    return text::cat(keys::kKeepOpenWindows,
                     " needs windows that are stored: use stateful spouts, or exactly once");
  }
  const std::int64_t tuples =
      (settings.length->isTime ? 0 : settings.length->amount) + (settings.slide.isTime ? 0 : settings.slide.amount);
  const std::int64_t pending = conf.get(keys::kMaxSpoutPending, INT64_MAX).asLong();
  if (tuples <= pending) return "";
  return text::cat("its window's length plus slide, ", tuples, " tuples, is more than ", keys::kMaxSpoutPending,
                   ", ", pending);
}

}  // namespace

WindowPlan WindowPlan::of(const IWindowedBolt& bolt) {
  WindowPlan plan;
  plan.settings = bolt.getWindowSettings();
  require(plan.settings.length.has_value(),
          "a windowed bolt needs withWindow or withTumblingWindow, or withSessionWindow");
  if (const auto* own = dynamic_cast<const WindowOperator*>(&bolt)) {
    static_cast<Description&>(plan) = own->describe();
  } else if (const auto* join = dynamic_cast<const JoinBolt*>(&bolt)) {
    static_cast<Description&>(plan) = detail::JoinAccess::describe(*join);
  } else {
    plan.keyFields = plan.settings.keyFields;
    plan.holdsTuples = dynamic_cast<const BaseAggregatingWindowedBolt*>(&bolt) == nullptr;
  }
  checkShape(plan);
  checkFirings(plan);
  return plan;
}

marks::OnEventTime WindowPlan::eventTime() const {
  const std::int64_t lag = std::clamp<std::int64_t>(settings.lag.value_or(WindowSettings::Milliseconds()).count(),
                                                    0, std::int64_t{1} << 40);
  const bool holdsStart = settings.includesStart || settings.calendar;
  TimeField field{settings.timestampField, settings.timeFormat,
                  holdsStart ? TimeFormat::Rounding::Down : TimeFormat::Rounding::Up};
  field.plausibleJump += lag;
  return {field, settings.watermarkInterval, settings.lag, takesCombinedInput};
}

ComponentTraits WindowPlan::traits() const {
  ComponentTraits traits{
      .marks = {marks::KeepsRuntimeState{.onlyWithBarriers = true, .content = storedWindows(*this)},
                marks::StartsEventTime(), marks::Windowed{settings, isJoin, isKeyed(), followsWindows}},
      .check = [own = settings](const Config& conf) { return problemWithConfig(own, conf); },
      .passes = {&kDownstreamCheck},
      .holdsInputs = "in a window"};
  if (hasTimestamps()) {
    traits.marks.emplace_back(eventTime());
    traits.passes.push_back(&kWatermarkWiring);
  }
  return traits;
}

}  // namespace teacup
