#include "windowing.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

namespace teacup::streams::detail {

WindowSpec WindowSpec::of(WindowSettings::Extent length, WindowSettings::Extent slide) {
  if (length.isTime != slide.isTime) {
    throw UsageError("a stream's window needs a length and a slide that are both durations, or both counts");
  }
  return {length.isTime ? Kind::Time : Kind::Count, length.amount, slide.amount};
}

Windowing::Pointer Windowing::before(const WindowSpec& window, std::shared_ptr<bool> isInUse) {
  if (window.onEventTime && window.kind == WindowSpec::Kind::Count) {
    throw UsageError("a stream's window of a count takes elements as they come, and can have no timestamp");
  }
  if (!window.onEventTime && window.lag.count() != 0) throw UsageError("withLag needs withTimestamp");
  return std::make_shared<Windowing>(Windowing{window, Phase::Before, {std::move(isInUse)}});
}

Windowing::Pointer Windowing::common(std::string_view operation, const Pointer& one, const Pointer& other) {
  const auto refusal = [&](std::string_view problem) { return UsageError(text::cat(operation, " ", problem)); };
  const auto isBefore = [](const Pointer& given) { return !given || given->phase == Phase::Before; };
  if (isBefore(one) != isBefore(other)) {
    throw refusal("has the results of a window on one side only: give them a new window, or call withoutWindow");
  }
  if (!one || !other) {
    const Pointer& only = one ? one : other;
    if (only && only->window.onEventTime) {
      throw refusal("is on event time, so each of its streams needs a window with a timestamp");
    }
    return only;
  }
  const auto shapeOf = [](const WindowSpec& window) {
    return std::tuple(window.kind, window.length, window.slide, window.onEventTime);
  };
  if (shapeOf(one->window) != shapeOf(other->window)) throw refusal("has streams with different windows");
  Windowing both = *one;
  both.phase = std::max(one->phase, other->phase);
  both.window.lag = std::max(one->window.lag, other->window.lag);
  both.window.watermarkInterval = std::min(one->window.watermarkInterval, other->window.watermarkInterval);
  both.uses.insert(both.uses.end(), other->uses.begin(), other->uses.end());
  if (both.countChangedBy.empty()) both.countChangedBy = other->countChangedBy;
  return std::make_shared<Windowing>(std::move(both));
}

Windowing::Pointer Windowing::aggregatedBy(std::string_view operation) const {
  const auto refusal = [&](const std::string& problem) { return UsageError(text::cat(operation, " ", problem)); };
  const bool counts = window.kind == WindowSpec::Kind::Count;
  if (phase == Phase::ShuffledResults) {
    throw refusal(
        "cannot keep to the windows of results after a repartition or a merge: give it a parallelism of its own, "
        "or call window or withoutWindow first");
  }
  if (counts && phase == Phase::Results) {
    throw refusal("cannot keep to windows of a count: call window or withoutWindow first");
  }
  if (counts && !countChangedBy.empty()) {
    throw refusal(text::cat("counts the elements that reach it, so put its window after the ", countChangedBy));
  }
  for (const auto& isInUse : uses) *isInUse = true;
  return std::make_shared<Windowing>(Windowing{window, Phase::Results, {}});
}

}  // namespace teacup::streams::detail
