#pragma once

#include <teacup/connectors/kafka.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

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

  explicit UnackedRecords(const KafkaSpoutRetryExponentialBackoff& backoff) : backoff_(backoff) {}

  /// Returns its message id.
  std::int64_t add(std::size_t partition, std::int64_t offset, const Values& values) {
    entries_.emplace(nextId_, Entry{partition, offset, values});
    return nextId_++;
  }
  const Entry& at(std::int64_t id) const { return entries_.at(id); }
  void remove(std::int64_t id) { entries_.erase(id); }

  /// False if it has had all of its retries.
  bool retryLater(std::int64_t id, TimePoint now) {
    Entry& entry = entries_.at(id);
    if (entry.fails >= backoff_.maxRetries) return false;
    Duration delay = ++entry.fails == 1 ? backoff_.initialDelay : backoff_.delayPeriod;
    for (int doublings = 1; doublings < entry.fails && delay > Duration() && delay < backoff_.maxDelay; ++doublings)
      delay += std::min(delay, backoff_.maxDelay - delay);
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
    for (const auto& [id, entry] : entries_)
      offsets[entry.partition] = std::min(offsets[entry.partition], entry.offset);
  }

 private:
  KafkaSpoutRetryExponentialBackoff backoff_;
  boost::unordered_flat_map<std::int64_t, Entry> entries_;
  std::multimap<TimePoint, std::int64_t> retries_;
  std::int64_t nextId_ = 0;
};

}  // namespace teacup::connectors
