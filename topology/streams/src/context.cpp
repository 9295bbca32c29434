#include <teacup/streams/detail/combiner.hpp>

#include "event_time/held_output.hpp"
#include "services/inspection_service.hpp"
#include "services/window_service.hpp"
#include "state/guarantee.hpp"

namespace teacup::streams::detail {
namespace {

// These bound what a task that never runs out of input holds. Tracked inputs cost memory, and their trees time.
constexpr std::chrono::milliseconds kLongestHold{500};
constexpr std::chrono::milliseconds kLongestHoldOfTracked{50};
constexpr std::size_t kMostTrackedInputs = 8192;

}  // namespace

void StageContext::open(const Config& conf, TopologyContext& context, OutputCollector& out) {
  conf_ = &conf;
  context_ = &context;
  out_ = &out;
}

void StageContext::addCombiner(Combiner& combiner) {
  combiners_.push_back(&combiner);
  if (combiners_.size() > 1) return;
  HeldOutput& output = HeldOutput::of(*context_);
  output.flush = [this] { flush(); };
  emitsAs_ = &output.provenance;
  beforeEachBarrier(*conf_, *context_, output.flush);
}

std::atomic<std::uint64_t>& StageContext::elementsOfStage(int number, std::string_view name) const {
  return context_->runtime().inspection().elementsOfStage(number, name);
}

void StageContext::ack(const Tuple& input) {
  if (input.isAnswered()) return;
  if (held_.empty() || !input.isTracked()) {
    out_->ack(input);
  } else {
    unacked_.push_back(input);
  }
}

void StageContext::failAnchors() {
  flush();
  for (const Tuple& anchor : anchors_) {
    if (!anchor.isAnswered()) out_->fail(anchor);
  }
}

void StageContext::flush() {
  if (holdsSince_ == kNever) return;
  holdsSince_ = kNever;
  for (Combiner* combiner : combiners_) combiner->flush();
  held_.clear();
  heldRange_.reset();
  for (const Tuple& input : unacked_) ack(input);
  unacked_.clear();
}

void StageContext::flushIfDue() {
  if (holdsSince_ == kNever) return;
  const std::chrono::milliseconds longestHold = held_.empty() ? kLongestHold : kLongestHoldOfTracked;
  if (unacked_.size() >= kMostTrackedInputs || context_->now() - holdsSince_ >= longestHold) flush();
}

void StageContext::noteHolding() {
  if (holdsSince_ != kNever) return;
  holdsSince_ = context_->now();
  context_->runtime().windows().onInputDrained([this] { flush(); });
}

StageContext::AnchorRange StageContext::holdAnchors() {
  if (heldRange_) return *heldRange_;
  const auto from = static_cast<std::uint32_t>(held_.size());
  held_.insert(held_.end(), anchors_.begin(), anchors_.end());
  heldRange_ = AnchorRange{from, static_cast<std::uint32_t>(held_.size())};
  return *heldRange_;
}

void StageContext::emitCombined(std::string_view stream, Anchors anchors, const teacup::detail::Provenance& from,
                                ValuesView values) {
  *emitsAs_ = from;
  out_->emit(stream, anchors, values);
  emitsAs_->reset();
}

}  // namespace teacup::streams::detail
