#pragma once

#include <teacup/batches/batch.hpp>
#include <teacup/components/adapter.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "wiring.hpp"

namespace teacup {

/// From the coordinator to the spout's tasks: (batch, oldest open batch).
inline constexpr std::string_view kBatchStartStream = "$batch";
/// From each task to each task of the batch bolts after it: (batch, oldest open batch, tuples sent).
inline constexpr std::string_view kBatchEndStream = "$coord";

/// One task's output for one attempt at a batch. It counts what each receiver was sent, so that a receiver can tell
/// a whole batch from one with a tuple lost or doubled.
class BatchOutput final : private ForwardingCollector {
 public:
  BatchOutput(OutputCollector& out, BatchId id) : id_(id) { attach(out); }

  BatchOutputCollector& collector() { return collector_; }
  void anchorTo(Anchors anchors) { anchors_ = anchors; }
  void end(const std::vector<int>& receivers, std::int64_t oldestOpen) {
    for (const int task : receivers)
      next().emitDirect(task, kBatchEndStream, anchors_, {id_, oldestOpen, sent_[task]});
  }

  static std::vector<int> receiversOf(const TopologyContext& context) {
    std::vector<int> receivers;
    auto targets = context.getThisTargets();
    for (const auto& target : targets[std::string(kBatchEndStream)])
      std::ranges::copy(context.getComponentTasks(target.first), std::back_inserter(receivers));
    return receivers;
  }

 private:
  TaskIds send(const Destination& to, Anchors /*anchors*/, ValuesView values) override {
    if (values.empty() || values[0] != id_)
      throw Error(
          text::cat("the first value of a batch's tuple must be its BatchId, but it emits ", values.toString(200)));
    const TaskIds receivers = next().send(to, anchors_, values);
    for (const int task : receivers) ++sent_[task];
    return receivers;
  }

  Value id_;
  Anchors anchors_;
  std::map<int, std::int64_t> sent_;
  BatchOutputCollector collector_{*this, {}};
};

}  // namespace teacup
