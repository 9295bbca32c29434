#include <teacup/streams/detail/chain.hpp>

namespace teacup::streams::detail {

std::shared_ptr<Tap> takeOwnership(Tap* tap) { return std::shared_ptr<Tap>(tap); }

Taps::Taps(std::shared_ptr<const Fork> fork) : fork_(std::move(fork)) {}
Taps::Taps(const Taps& other) : fork_(other.fork_) {}
Taps::~Taps() = default;

void Taps::open(StageContext& context) {
  for (const auto& tap : fork_->taps) open_.push_back(tap->openCopy(context));
  any_ = !open_.empty();
}

void Taps::push(const void* element) const {
  for (const auto& tap : open_) tap->push(element);
}

}  // namespace teacup::streams::detail
