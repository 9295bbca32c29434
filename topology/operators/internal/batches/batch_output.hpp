#pragma once

#include <teacup/batches/batch.hpp>
#include <teacup/components/adapter.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "graph/wiring.hpp"

namespace teacup {

inline constexpr std::string_view kBatchCoordinatorPrefix = "$batch:";
/// The coordinator sends (batch, oldest open batch) to the spout's tasks on this stream.
inline constexpr std::string_view kBatchStartStream = "$batch";
/// Each task sends (batch, oldest open batch, digest of the tuples sent) to each task of the batch bolts after it.
inline constexpr std::string_view kBatchEndStream = "$coord";

/// Stands for a bag of tuples. Unlike their count, it changes when one is lost and another is doubled.
class BatchDigest {
 public:
  void add(std::string_view stream, std::span<const Value> values) {
    std::uint64_t hash = std::hash<std::string_view>()(stream);
    for (const Value& value : values) hash = Random(hash ^ value.hash()).next();
    sum_ += hash;
  }
  Value value() const { return static_cast<std::int64_t>(sum_); }

 private:
  std::uint64_t sum_ = 0;
};

/// One task's output for one attempt at a batch. It notes what each receiver was sent, so that a receiver can tell
/// a whole batch from one with a tuple lost or doubled.
class BatchOutput final : private ForwardingCollector {
 public:
  BatchOutput(OutputCollector& out, BatchId id) : id_(id) { attach(out); }

  BatchOutputCollector& collector() { return collector_; }
  void anchorTo(Anchors anchors) { anchors_ = anchors; }
  void end(const std::vector<int>& receivers, std::int64_t oldestOpen) {
    for (const int task : receivers) {
      next().emitDirect(task, kBatchEndStream, anchors_, {id_, oldestOpen, sent_[task].value()});
    }
  }

  static std::vector<int> receiversOf(const TopologyContext& context) {
    std::vector<int> receivers;
    auto targets = context.getThisTargets();
    for (const auto& target : targets[std::string(kBatchEndStream)]) {
      std::ranges::copy(context.getComponentTasks(target.first), std::back_inserter(receivers));
    }
    return receivers;
  }

 private:
  TaskIds send(const Destination& to, Anchors /*anchors*/, ValuesView values) override {
    if (values.empty() || values[0] != id_) {
      throw Error(
          text::cat("the first value of a batch's tuple must be its BatchId, but it emits ", values.toString(200)));
    }
    const TaskIds receivers = next().send(to, anchors_, values);
    for (const int task : receivers) sent_[task].add(to.stream, values);
    return receivers;
  }

  Value id_;
  Anchors anchors_;
  std::map<int, BatchDigest> sent_;
  BatchOutputCollector collector_{*this, {}};
};

}  // namespace teacup
