#include "windows/window_buffer.hpp"

namespace teacup {

std::int64_t WindowBuffer::endFor(std::int64_t time) const {
  const std::int64_t past = (time - origin_) % slide_.amount;
  return time - past + (past > 0 ? slide_.amount : 0);
}

void WindowBuffer::add(const Tuple& tuple, std::int64_t time) {
  if (slide_.isTime) {
    advanceTo(time - 1);
    if (live() == 0) nextEnd_ = endFor(passed_ + 1);
  }
  tuples_.push_back(tuple);
  times_.push_back(time);
  tracked_ += tuple.isTracked() ? 1 : 0;
  if (!slide_.isTime && ++sinceFiring_ == slide_.amount) fire(time);
}

void WindowBuffer::advanceTo(std::int64_t time) {
  passed_ = std::max(passed_, time);
  if (!slide_.isTime) return length_.isTime ? expireFor(time) : void();
  while (live() > 0 && nextEnd_ <= time) {
    if (!length_.isTime && !repeats_ && !hasNew()) {
      nextEnd_ = endFor(time + 1);
    } else {
      fire(std::exchange(nextEnd_, nextEnd_ + slide_.amount));
    }
  }
}

void WindowBuffer::expireOne() {
  tracked_ -= tuples_[head_].isTracked() ? 1 : 0;
  listener_.expire(tuples_[head_++]);
}

void WindowBuffer::expireFor(std::int64_t end) {
  while (live() > 0 &&
         (length_.isTime ? times_[head_] <= end - length_.amount : std::cmp_greater(live(), length_.amount)))
    expireOne();
}

void WindowBuffer::fire(std::int64_t end) {
  sinceFiring_ = 0;
  expireFor(end);
  const std::span<const Tuple> all(tuples_);
  if (live() == 0) {  // What has expired is reported with the next window; tuples that no window saw are not.
    tuples_.erase(tuples_.begin() + static_cast<std::ptrdiff_t>(fresh_), tuples_.end());
    times_.resize(head_ = fresh_);
    return;
  }
  const auto start = length_.isTime ? std::optional(end - length_.amount) : std::nullopt;
  listener_.fire({all.subspan(head_), all.size() - std::max(fresh_, head_),
                  all.subspan(shown_, std::min(head_, fresh_) - shown_), start, end});
  for (; shown_ < head_; ++shown_) const Tuple spent = std::move(tuples_[shown_]);
  if (head_ > live()) {
    tuples_.erase(tuples_.begin(), tuples_.begin() + static_cast<std::ptrdiff_t>(head_));
    times_.erase(times_.begin(), times_.begin() + static_cast<std::ptrdiff_t>(head_));
    shown_ = head_ = 0;
  }
  fresh_ = tuples_.size();
}

void WindowBuffer::finish() {
  if (live() > 0 && slide_.isTime && length_.isTime) {
    advanceTo(times_.back() + length_.amount + slide_.amount);
  } else if (hasNew()) {
    fire(slide_.isTime ? nextEnd_ : times_.back());
  }
  while (live() > 0) expireOne();
  passed_ = INT64_MIN;
  sinceFiring_ = 0;
}

void WindowBuffer::clear() {
  tuples_.clear();
  times_.clear();
  passed_ = INT64_MIN;
  shown_ = fresh_ = head_ = tracked_ = 0;
  sinceFiring_ = 0;
}

}  // namespace teacup
