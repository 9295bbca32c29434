#pragma once

#include "client.hpp"

namespace teacup::connectors {

/// At least once, the tuples that a task has emitted and that have not been acked, with their retries.
class UnackedRecords {
 public:
  struct Entry {
    std::size_t partition;
    std::int64_t offset;
    Values values;
    int fails = 0;
  };

  /// Each tuple has `width` values.
  UnackedRecords(const KafkaSpoutRetryExponentialBackoff& backoff, std::size_t width)
      : backoff_(backoff), width_(width) {}

  /// Returns the tuple's message id.
  std::int64_t add(std::size_t partition, std::int64_t offset, const Values& values) {
    if (values.size() != width_) {
      throw Error(
          text::cat("its translator has made ", values.toString(200), " for ", text::count(width_, "field")));
    }
    if (nextId_ - firstId_ == std::ssize(ring_)) makeRoom();
    const std::size_t place = placeOf(nextId_);
    ring_[place] = {partition, offset};
    std::ranges::copy(values, ringValues_.begin() + static_cast<std::ptrdiff_t>(place * width_));
    ++inRing_;
    const std::int64_t id = nextId_;
    ++nextId_;
    return id;
  }
  /// Only a tuple that has failed can be looked up.
  const Entry& at(std::int64_t id) const { return stragglers_.at(id); }
  void remove(std::int64_t id) {
    if (!isInRing(id)) {
      stragglers_.erase(id);
      return;
    }
    ring_[placeOf(id)].partition = kGone;
    std::ranges::fill(valuesAt(placeOf(id)), Value());
    --inRing_;
    while (firstId_ < nextId_ && !isInRing(firstId_)) ++firstId_;
  }

  /// Returns false if the tuple has had all of its retries.
  bool retryLater(std::int64_t id, TimePoint now) {
    if (isInRing(id)) setAside(id);
    Entry& entry = stragglers_.at(id);
    if (entry.fails >= backoff_.maxRetries) return false;
    ++entry.fails;
    Duration delay = entry.fails == 1 ? backoff_.initialDelay : backoff_.delayPeriod;
    for (int doublings = 1; doublings < entry.fails && delay > Duration() && delay < backoff_.maxDelay;
         ++doublings) {
      delay += std::min(delay, backoff_.maxDelay - delay);
    }
    retries_.emplace(after(now, std::min(delay, backoff_.maxDelay)), id);
    return true;
  }
  bool hasRetries() const { return !retries_.empty(); }
  std::optional<std::int64_t> takeRetry(TimePoint now) {
    if (retries_.begin()->first > now) return std::nullopt;
    return retries_.extract(retries_.begin()).mapped();
  }

  /// Lowers each partition's offset to that of its first entry.
  void holdBack(std::vector<std::int64_t>& offsets) const {
    const auto lower = [&](const auto& entry) {
      offsets[entry.partition] = std::min(offsets[entry.partition], entry.offset);
    };
    for (const auto& [id, entry] : stragglers_) lower(entry);
    for (std::int64_t id = firstId_; id < nextId_; ++id) {
      if (isInRing(id)) lower(ring_[placeOf(id)]);
    }
  }

 private:
  static constexpr std::size_t kGone = SIZE_MAX;
  struct Slot {
    std::size_t partition = kGone;
    std::int64_t offset = 0;
  };

  std::size_t placeOf(std::int64_t id) const { return static_cast<std::size_t>(id) & (ring_.size() - 1); }
  bool isInRing(std::int64_t id) const { return id >= firstId_ && ring_[placeOf(id)].partition != kGone; }
  std::span<Value> valuesAt(std::size_t place) { return std::span(ringValues_).subspan(place * width_, width_); }

  void setAside(std::int64_t id) {
    Entry entry{ring_[placeOf(id)].partition, ring_[placeOf(id)].offset, {}};
    for (const Value& value : valuesAt(placeOf(id))) entry.values.push_back(value);
    remove(id);
    stragglers_.emplace(id, std::move(entry));
  }

  // The ring grows only if it is mostly in use, so one slow tuple does not make it as long as all that follow.
  void makeRoom() {
    if (2 * inRing_ < ring_.size()) {
      setAside(firstId_);
      return;
    }
    std::vector<Slot> ring(std::max<std::size_t>(16, 2 * ring_.size()));
    ValueList values(ring.size() * width_);
    for (std::int64_t id = firstId_; id < nextId_; ++id) {
      const std::size_t place = static_cast<std::size_t>(id) & (ring.size() - 1);
      ring[place] = ring_[placeOf(id)];
      std::ranges::move(valuesAt(placeOf(id)), values.begin() + static_cast<std::ptrdiff_t>(place * width_));
    }
    ring_ = std::move(ring);
    ringValues_ = std::move(values);
  }

  KafkaSpoutRetryExponentialBackoff backoff_;
  std::size_t width_;
  /// Most tuples are acked soon and nearly in order, and never leave the ring, which holds the ids from firstId_
  /// on.
  std::vector<Slot> ring_;
  ValueList ringValues_;
  std::size_t inRing_ = 0;
  std::int64_t firstId_ = 0, nextId_ = 0;
  std::map<std::int64_t, Entry> stragglers_;
  std::multimap<TimePoint, std::int64_t> retries_;
};

}  // namespace teacup::connectors
