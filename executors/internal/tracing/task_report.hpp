#pragma once

#include <teacup/components/metrics.hpp>
#include <teacup/time.hpp>
#include <teacup/values/tuple.hpp>

namespace teacup {

/// A count that any thread may read. It orders nothing.
class SingleWriterCount {
 public:
  void add(std::uint64_t amount) { set(get() + amount); }
  void set(std::uint64_t count) { count_.store(count, std::memory_order_relaxed); }
  std::uint64_t get() const { return count_.load(std::memory_order_relaxed); }
  std::atomic<std::uint64_t>& cell() { return count_; }

 private:
  std::atomic<std::uint64_t> count_{0};
};

/// The latest few of something, for any thread.
template <class Item, std::size_t kKept>
class Recent {
 public:
  void add(Item item) {
    const std::scoped_lock lock(mutex_);
    if (items_.size() < kKept) {
      items_.push_back(std::move(item));
      return;
    }
    items_[oldest_] = std::move(item);
    oldest_ = (oldest_ + 1) % kKept;
  }
  /// Returns the oldest first.
  std::vector<Item> items() const {
    const std::scoped_lock lock(mutex_);
    std::vector<Item> copy = items_;
    std::rotate(copy.begin(), copy.begin() + static_cast<std::ptrdiff_t>(oldest_), copy.end());
    return copy;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Item> items_;
  std::size_t oldest_ = 0;
};

/// What a task tells the world about itself. It outlives the task's restarts.
struct TaskReport {
  struct Sample {
    const detail::StreamOrigin* origin;
    Values values;
    /// The sample stands for this many tuples.
    double weight;
  };

  SingleWriterCount& answers(bool ack) { return ack ? acked : failed; }

  SingleWriterCount emitted;
  SingleWriterCount executed;
  SingleWriterCount acked;
  SingleWriterCount failed;
  SingleWriterCount late;
  SingleWriterCount busyNanos;
  SingleWriterCount latencyNanos;
  SingleWriterCount latencySamples;
  SingleWriterCount starts;
  /// This counts a spout's trees. It is stored before the task settles, which publishes it.
  SingleWriterCount pending;
  /// This counts its fibers that count as work in hand.
  SingleWriterCount workingFibers;
  /// These are hints for reports and for the control plane.
  std::atomic<bool> finished{false};
  std::atomic<bool> backedUp{false};
  std::atomic<bool> suspended{false};
  std::atomic<bool> waitsInBoost{false};
  std::atomic<bool> wantsFlush{false};
  std::atomic<bool> keepsTuplesOnPurpose{false};
  /// These are for reports, and order nothing.
  std::atomic<std::int64_t> watermark{INT64_MIN};
  std::atomic<std::int64_t> checkpoint{-1};
  std::atomic<TimePoint> checkpointTime{};
  /// This is TimePoint::max() between turns.
  std::atomic<TimePoint> turnStart{TimePoint::max()};
  Recent<std::pair<TimePoint, std::string>, 10> errors;
  static constexpr std::size_t kSamples = 256;
  Recent<Sample, kSamples> samples;
  MetricRegistry metrics;
};

}  // namespace teacup
