#pragma once

#include <teacup/components/metrics.hpp>
#include <teacup/time.hpp>
#include <teacup/values/tuple.hpp>

#include "tracing/single_writer_count.hpp"
#include "tracing/work_meter.hpp"

namespace teacup {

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

/// The counts of the elements that have left the stages of a typed stream. Any thread may read them.
class StageCounts {
 public:
  std::atomic<std::uint64_t>& of(int number, std::string_view name) {
    const std::scoped_lock lock(mutex_);
    Stage& stage = stages_[number];
    stage.name = name;
    return stage.elements.cell();
  }
  /// Returns the stages that have a name, in the order of the program.
  std::vector<std::pair<std::string, std::uint64_t>> named() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::pair<std::string, std::uint64_t>> counts;
    for (const auto& [number, stage] : stages_) {
      if (!stage.name.empty()) counts.emplace_back(stage.name, stage.elements.get());
    }
    return counts;
  }

 private:
  /// Each has a line of the cache to itself, since a task writes to it for every element.
  struct alignas(64) Stage {
    std::string name;
    SingleWriterCount elements;
  };

  mutable std::mutex mutex_;
  std::map<int, Stage> stages_;
};

/// Tells how much of one count a rollback has undone. Only the task calls prepare() and returnTo().
class UndoneCount {
 public:
  explicit UndoneCount(const SingleWriterCount& all) : all_(all) {}

  void prepare(std::int64_t txid) {
    keptByCheckpoint_[txid] = all_.get() - undone_.get();
    // A checkpoint begins only when the one before it has been stored.
    keptByCheckpoint_.erase(keptByCheckpoint_.begin(), keptByCheckpoint_.lower_bound(txid - 1));
  }
  void returnTo(std::int64_t txid) {
    const auto kept = keptByCheckpoint_.find(txid);
    undone_.set(all_.get() - (kept != keptByCheckpoint_.end() ? kept->second : 0));
  }
  std::uint64_t get() const { return undone_.get(); }

 private:
  const SingleWriterCount& all_;
  SingleWriterCount undone_;
  std::map<std::int64_t, std::uint64_t> keptByCheckpoint_;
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
  SingleWriterCount firings;
  SingleWriterCount rollbacks;
  /// These count the user's timers, and only while explanations are on.
  SingleWriterCount timersSet;
  SingleWriterCount timersRun;
  UndoneCount undoneEmits{emitted};
  UndoneCount undoneExecutes{executed};
  StageCounts stages;
  WorkMeter meter;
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
  Recent<std::pair<TimePoint, std::string>, 10> rollbackCauses;
  static constexpr std::size_t kSamples = 256;
  Recent<Sample, kSamples> samples;
  MetricRegistry metrics;
};

}  // namespace teacup
