#include "acking/pending_trees.hpp"

#include <teacup/errors.hpp>

namespace teacup {

void PendingTrees::restart(Duration timeout, Duration precision) {
  trees_ = {};
  floor_ = next_;
  stamped_ = next_;
  expired_ = next_;
  timeout_ = timeout;
  precision_ = precision;
  stamps_.clear();
  firstStamp_ = 0;
  resets_.clear();
  resetsByDeadline_.clear();
}

std::optional<Value> PendingTrees::take(std::uint64_t root) {
  Value* messageId = trees_.find(root);
  if (messageId == nullptr) return std::nullopt;
  std::optional<Value> taken = std::move(*messageId);
  trees_.erase(root);
  if (!resets_.empty()) forgetReset(root);
  return taken;
}

std::uint64_t PendingTrees::floor() {
  if (trees_.size() == 0) floor_ = next_;
  while (floor_ != next_ && trees_.find(floor_) == nullptr) ++floor_;
  return floor_;
}

void PendingTrees::stamp(TimePoint now) {
  if (stamped_ == next_) return;
  constexpr std::uint64_t kHeadroom = std::uint64_t{1} << 32;
  if (tree::spoutOf(next_ + kHeadroom) != tree::spoutOf(floor_)) {
    throw Error("this spout task has used up its 2^48 tree ids");
  }
  stamped_ = next_;
  if (firstStamp_ == stamps_.size() || now - lastStampOpened_ > precision_) {
    stamps_.emplace_back();
    lastStampOpened_ = now;
  }
  stamps_.back() = {next_, after(now, timeout_)};
}

void PendingTrees::forgetReset(std::uint64_t root) {
  if (const auto reset = resets_.extract(root)) resetsByDeadline_.erase({reset.mapped(), root});
}

void PendingTrees::resetTimeout(std::uint64_t root, TimePoint now) {
  if (trees_.find(root) == nullptr) return;
  forgetReset(root);
  const TimePoint deadline = after(now, timeout_);
  resets_[root] = deadline;
  resetsByDeadline_.emplace(deadline, root);
}

void PendingTrees::dropFirstStamp() {
  ++firstStamp_;
  if (firstStamp_ * 2 < stamps_.size()) return;
  stamps_.erase(stamps_.begin(), stamps_.begin() + static_cast<std::ptrdiff_t>(firstStamp_));
  firstStamp_ = 0;
}

TimePoint PendingTrees::nextDeadline() {
  expired_ = std::max(expired_, floor());
  while (firstStamp_ != stamps_.size() && stamps_[firstStamp_].end <= expired_) dropFirstStamp();
  const TimePoint first = firstStamp_ == stamps_.size() ? kNever : stamps_[firstStamp_].deadline;
  return resetsByDeadline_.empty() ? first : std::min(first, resetsByDeadline_.begin()->first);
}

std::optional<std::uint64_t> PendingTrees::nextExpired(TimePoint now) {
  while (nextDeadline() <= now) {
    if (!resetsByDeadline_.empty() && resetsByDeadline_.begin()->first <= now) {
      return resetsByDeadline_.begin()->second;
    }
    const std::uint64_t root = expired_;
    ++expired_;
    if (trees_.find(root) != nullptr && !resets_.contains(root)) return root;
  }
  return std::nullopt;
}

}  // namespace teacup
