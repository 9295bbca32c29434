#include "windows/window_settings.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "event_time/marks.hpp"
#include "graph/wiring.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"

namespace teacup {

WindowSettings::Extent::Extent(std::int64_t size, bool time) : amount(size), isTime(time) {
  if (size < 1 || size > INT32_MAX)
    throw UsageError(text::cat("a window's length and slide must be from 1 to ", INT32_MAX, ", not ", size));
}

Windows::Shape shapeOf(const WindowSettings& settings, bool aggregates) {
  if (!settings.length)
    throw UsageError("a windowed bolt needs withWindow or withTumblingWindow, or withSessionWindow");
  const WindowSettings::Extent length = *settings.length, slide = settings.slide;
  const bool onTheClock = settings.timestampField.empty();
  if (onTheClock && !settings.lateTupleStream.empty())
    throw UsageError("withLateTupleStream needs withTimestampField");
  const bool tumblesByCount = !length.isTime && !slide.isTime && length.amount == slide.amount && onTheClock;
  if (aggregates && !(length.isTime && slide.isTime) && !tumblesByCount) {
    throw UsageError(
        "an aggregating window's length and slide must both be durations or, without a timestamp field, the same "
        "count");
  }
  eventTimeOf(settings).check();
  return {length, slide, settings.sessions, !settings.keyFields.empty(), onTheClock, 0};
}

ComponentTraits traitsOf(const WindowSettings& settings, const Windows::Shape& shape, TableContent stored) {
  const std::int64_t tuples =
      (shape.length.isTime ? 0 : shape.length.amount) + (shape.slide.isTime ? 0 : shape.slide.amount);
  const auto check = [tuples](const Config& conf) {
    const std::int64_t pending = conf.get(keys::kMaxSpoutPending, INT64_MAX).asLong();
    return tuples <= pending || isExactlyOnce(conf)
               ? ""
               : text::cat("its window's length plus slide, ", tuples, " tuples, is more than ",
                           keys::kMaxSpoutPending, ", ", pending);
  };
  ComponentTraits traits{.marks = {marks::KeepsRuntimeState{.onlyExactlyOnce = true, .content = std::move(stored)},
                                   marks::StartsEventTime()},
                         .check = check,
                         .holdsInputs = "in a window"};
  if (!settings.timestampField.empty()) {
    traits.marks.emplace_back(marks::OnEventTime{settings.timestampField, settings.watermarkInterval});
    traits.passes.push_back(&kWatermarkWiring);
  }
  return traits;
}

}  // namespace teacup
