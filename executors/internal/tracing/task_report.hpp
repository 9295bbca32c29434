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
    if (items_.size() < kKept) return items_.push_back(std::move(item));
    items_[oldest_] = std::move(item);
    oldest_ = (oldest_ + 1) % kKept;
  }
  /// Oldest first.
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
    /// How many tuples it stands for.
    double weight;
  };

  SingleWriterCount emitted, executed, acked, failed, late;
  SingleWriterCount busyNanos, latencyNanos, latencySamples, starts;
  /// A spout's trees. It is stored before the task settles, which publishes it.
  SingleWriterCount pending;
  /// Its fibers that count as work in hand.
  SingleWriterCount workingFibers;
  /// Hints for reports and for the control plane.
  std::atomic<bool> finished{false}, backedUp{false}, suspended{false}, waitsInBoost{false}, wantsFlush{false},
      keepsTuplesOnPurpose{false};
  /// For reports. They order nothing.
  std::atomic<std::int64_t> watermark{INT64_MIN}, checkpoint{-1};
  std::atomic<TimePoint> checkpointTime{};
  /// Of the turn under way, if there is one.
  std::atomic<TimePoint> turnStart{TimePoint::max()};
  Recent<std::pair<TimePoint, std::string>, 10> errors;
  static constexpr std::size_t kSamples = 256;
  Recent<Sample, kSamples> samples;
  MetricRegistry metrics;
};

}  // namespace teacup
