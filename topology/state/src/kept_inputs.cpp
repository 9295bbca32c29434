#include "state/kept_inputs.hpp"

#include <teacup/config/keys.hpp>

#include <algorithm>

#include "runtime_timers.hpp"
#include "services/checkpoint_service.hpp"
#include "services/event_time_service.hpp"

namespace teacup {
namespace {

bool isKept(const Tuple& tuple) {
  return !tuple.isAnswered() && tuple.data().references.load(std::memory_order_acquire) > 1;
}

}  // namespace

KeptInputs& KeptInputs::of(const Config& conf, TopologyContext& context) {
  auto& inputs = context.runtime().local<KeptInputs>();
  inputs.context_ = &context;
  inputs.patience_ = std::chrono::seconds(keys::setting(conf, keys::kMessageTimeout).asLong());
  return inputs;
}

void KeptInputs::note(std::span<const Tuple> inputs, Duration now) {
  for (const Tuple& input : inputs) {
    if (isKept(input)) kept_.push_back({input, now});
  }
  if (kept_.size() > 2 * sizeAtLastLook_ + 16) forgetSettled();
  if (kept_.empty() || hearsOfFlushes_) return;
  hearsOfFlushes_ = true;
  context_->onFlush([this](FlushReason /*reason*/) { holdLaterFlushes({context_->now()}); });
}

void KeptInputs::forgetOlderThan(Duration time) {
  std::erase_if(kept_, [time](const Kept& kept) { return kept.since < time; });
}

const std::vector<KeptInputs::Kept>& KeptInputs::remaining() {
  forgetSettled();
  return kept_;
}

void KeptInputs::forgetSettled() {
  std::erase_if(kept_, [](const Kept& kept) { return !isKept(kept.tuple); });
  sizeAtLastLook_ = kept_.size();
}

bool KeptInputs::isOverdue(Wait& wait, std::size_t count) const {
  if (count != wait.countAtLastLook || context_->runtime().eventTime().isHeldBack()) {
    wait = {context_->now(), count};
  }
  return count != 0 && context_->now() - wait.lastProgress > patience_;
}

Duration KeptInputs::pauseBeforeNextLook(const Wait& wait) const {
  constexpr Duration kShortest = std::chrono::milliseconds(1);
  constexpr Duration kLongest = std::chrono::milliseconds(100);
  const Duration waited = context_->now() - wait.lastProgress;
  return std::clamp(waited / 16, kShortest, kLongest);
}

// Bolts are flushed upstream first, and only while no task is working. Without a guarantee, nothing obliges a bolt
// to answer an input, so such an input is not waited for.
void KeptInputs::holdLaterFlushes(Wait wait) {
  const auto isOwed = [this](const Kept& kept) { return holdsBarriers_ || kept.tuple.isTracked(); };
  const auto owed = static_cast<std::size_t>(std::ranges::count_if(remaining(), isOwed));
  const bool goesOnWaiting = owed != 0 && !isOverdue(wait, owed);
  context_->runtime().checkpoints().setWorking(goesOnWaiting);
  if (goesOnWaiting) runtimeTimer(*context_, pauseBeforeNextLook(wait), [this, wait] { holdLaterFlushes(wait); });
}

}  // namespace teacup
