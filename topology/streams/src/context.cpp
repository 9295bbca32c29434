#include <teacup/streams/detail/combiner.hpp>

#include "event_time/held_output.hpp"
#include "services/event_time_service.hpp"
#include "services/fiber_service.hpp"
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
  flushWhenDrained();
}

void StageContext::flushWhenDrained() {
  context_->runtime().windows().onInputDrained([this] {
    if (awaitsMoreInput()) {
      flushWhenDrained();
    } else {
      flush();
    }
  });
}

// A busy task runs out of input for a moment again and again, and to send many keys each time would cost far more
// than the combining. So it waits briefly for more, until it has held its keys for a time that is long beside that
// cost. It waits inside its call, so the topology does not count as idle meanwhile.
bool StageContext::awaitsMoreInput() {
  constexpr std::int64_t kFewKeys = 1024;
  constexpr std::chrono::microseconds kHoldForEachKey{2};
  constexpr std::chrono::milliseconds kMoment{3};
  teacup::detail::OperatorRuntime& runtime = context_->runtime();
  std::int64_t keys = 0;
  for (const Combiner* combiner : combiners_) keys += static_cast<std::int64_t>(combiner->plainKeys());
  if (keys <= kFewKeys || !held_.empty() || runtime.isSimulated() || runtime.isDistributed()) return false;
  const TimePoint now = context_->now();
  if (now - holdsSince_ >= keys * kHoldForEachKey) return false;
  const auto hasInput = [&runtime] { return runtime.eventTime().hasQueuedInput(); };
  runtime.fibers().waitUntil(now + kMoment, hasInput);
  return hasInput();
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

void StageContext::emitCombinedRun(std::string_view stream, const teacup::detail::Provenance& from,
                                   ColumnsView columns) {
  *emitsAs_ = from;
  out_->emitRun(stream, columns);
  emitsAs_->reset();
}

}  // namespace teacup::streams::detail
