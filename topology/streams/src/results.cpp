#include "results.hpp"

#include <teacup/text.hpp>

#include "services/operator_runtime.hpp"
#include "services/window_service.hpp"
#include "values/value_access.hpp"

namespace teacup::streams::detail {

Results::Results(const BoltPlan& plan, Accumulators& accumulators, StageContext& stages)
    : accumulators_(accumulators), stages_(stages), taps_(plan.entry), isJoin_(plan.isJoin) {
  if (plan.isJoin && plan.window.onEventTime) {
    fired_.emplace(plan.kind == BoltPlan::Kind::Windows && plan.window.kind == WindowSpec::Kind::Session);
  }
}

void Results::open(TopologyContext& context) {
  context_ = &context;
  taps_.open(stages_);
}

void Results::fire(const Value& key, Accumulators::Slot slot, const Bounds& window, Anchors anchors) {
  if (isJoin_) sortIntoSides(slot, anchors);
  if (!fired_) {
    emit(key, slot, window, anchors);
    return;
  }
  expectsReplays_ |= !anchors.empty();
  if (window.further && (!expectsReplays_ || fired_->hasForgotten(window.start, window.end))) {
    context_->runtime().windows().noteLate([&] {
      return text::cat(
          "has more for the key ", key.toString(80), " in the window that ended at ", window.end,
          ", whose other values it no longer has, so rows may be missing; such keys are counted as late");
    });
  }
  if (expectsReplays_) {
    joinWithEarlier(key, slot, window, anchors);
  } else {
    fired_->noteForgotten(window.end);
    emit(key, slot, window, anchors);
  }
}

// A group has its values in the order of its tuples, so if all of a side's are tracked, their places agree.
void Results::sortIntoSides(Accumulators::Slot slot, Anchors anchors) {
  stages_.sides = {};
  if (anchors.empty()) return;
  const Value groups = accumulators_.save(slot);
  for (const std::size_t index : {0U, 1U}) {
    JoinSide& side = stages_.sides[index];
    for (const Tuple& tuple : anchors) {
      const std::size_t values = tuple.getValue(kPartial).asList()[index].asList().size();
      side.tuples.insert(side.tuples.end(), values, tuple);
    }
    side.isByPlace = side.tuples.size() == groups.asList()[index].asList().size();
  }
}

void Results::joinWithEarlier(const Value& key, Accumulators::Slot slot, Bounds window, Anchors anchors) {
  constexpr std::size_t kBytesOfAnEntry = 256;
  std::array<ValueList, 2> sides;
  for (const auto& earlier : fired_->take(key, window.start, window.end)) {
    window.start = std::min(window.start, earlier.start);
    window.end = std::max(window.end, earlier.end);
    for (const std::size_t side : {0U, 1U}) append(sides[side], earlier.contents.asList()[side].asList());
  }
  for (const std::size_t side : {0U, 1U}) stages_.sides[side].alreadyJoined = sides[side].size();
  const Accumulators::Slot all = accumulators_.load(Value::list({std::move(sides[0]), std::move(sides[1])}));
  accumulators_.merge(all, slot);
  Value groups = accumulators_.save(all);
  const std::size_t bytes = kBytesOfAnEntry + ValueAccess::heldBytes(groups);
  fired_->add(key, {window.start, window.end, std::move(groups), bytes});
  emit(key, all, window, anchors);
  accumulators_.drop(all);
}

void Results::emit(const Value& key, Accumulators::Slot slot, const Bounds& window, Anchors anchors) {
  stages_.window = window;
  // An earlier window's result may have failed some of the anchors.
  std::vector<Tuple> unanswered;
  Anchors open = anchors;
  if (std::ranges::any_of(anchors, &Tuple::isAnswered)) {
    std::ranges::remove_copy_if(anchors, std::back_inserter(unanswered), &Tuple::isAnswered);
    open = unanswered;
  }
  stages_.begin(open, !open.empty(), {});
  try {
    accumulators_.emit(key, slot, taps_);
  } catch (const FailedException&) {
    if (anchors.empty()) throw;        // Nothing would bring it again.
    stages_.begin(anchors, true, {});  // The rest of a join's rows have not been made either.
    stages_.failAnchors();
  }
}

}  // namespace teacup::streams::detail
