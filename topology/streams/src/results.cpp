#include "results.hpp"

#include <teacup/text.hpp>

#include "operator_runtime.hpp"

namespace teacup::streams::detail {

Results::Results(const BoltPlan& plan, Accumulators& accumulators, StageContext& stages)
    : accumulators_(accumulators), stages_(stages), taps_(plan.entry) {
  if (plan.pairsRows && plan.window.onEventTime)
    fired_.emplace(plan.kind == BoltPlan::Kind::Windows && plan.window.kind == WindowSpec::Kind::Session);
}

void Results::open(TopologyContext& context) {
  context_ = &context;
  taps_.open(stages_);
}

void Results::fire(const Value& key, Accumulators::Slot slot, const Bounds& window, Anchors anchors) {
  if (!fired_) return emit(key, slot, window, anchors);
  expectsReplays_ |= !anchors.empty();
  if (window.further && (!expectsReplays_ || fired_->hasForgotten(window))) {
    context_->runtime().noteLate([&] {
      return text::cat(
          "has more for the key ", key.toString(80), " in the window that ended at ", window.end,
          ", whose other values it no longer has, so rows may be missing; such keys are counted as late");
    });
  }
  if (expectsReplays_) return joinWithEarlier(key, slot, window, anchors);
  fired_->skip(window);
  emit(key, slot, window, anchors);
}

void Results::joinWithEarlier(const Value& key, Accumulators::Slot slot, Bounds window, Anchors anchors) {
  std::array<ValueList, 2> sides;
  for (const Value& group : fired_->take(key, window)) {
    for (const std::size_t side : {0U, 1U}) append(sides[side], group.asList()[side].asList());
  }
  window.paired = {sides[0].size(), sides[1].size()};
  const Accumulators::Slot all = accumulators_.load(Value::list({std::move(sides[0]), std::move(sides[1])}));
  accumulators_.merge(all, slot);
  fired_->add(key, window, accumulators_.save(all));
  emit(key, all, window, anchors);
  accumulators_.drop(all);
}

void Results::emit(const Value& key, Accumulators::Slot slot, const Bounds& window, Anchors anchors) {
  stages_.window = window;
  stages_.begin(anchors, !anchors.empty(), {});
  try {
    accumulators_.emit(key, slot, taps_);
  } catch (const FailedException&) {
    if (anchors.empty()) throw;  // Nothing would bring it again.
    stages_.failAnchors();
  }
}

}  // namespace teacup::streams::detail
