#pragma once

#include "graph/wiring.hpp"

namespace teacup {

inline constexpr std::string_view kCheckpointSpout = "$checkpointspout", kCheckpointStream = "$checkpoint";
/// To the checkpoint spout: (topic, round, changes…).
inline constexpr std::string_view kStagedTopic = "staged";

/// One tuple of the checkpoint stream.
struct Checkpoint {
  static constexpr std::string_view kPrepare = "PREPARE", kCommit = "COMMIT", kRollback = "ROLLBACK";
  static Fields fields() { return {"txid", "action", "round"}; }
  static bool is(const Tuple& tuple) { return tuple.isSystem() && tuple.getSourceStreamId() == kCheckpointStream; }

  /// The last that had been committed when the round began.
  std::int64_t committedTxid() const { return action == kCommit ? txid : txid - 1; }

  std::int64_t txid;
  std::string_view action;
  std::int64_t round;
};

/// Lets a checkpoint through once it has come from every upstream task.
class CheckpointBarrier {
 public:
  void prepare(const TopologyContext& context, OutputCollector& out) {
    out_ = &out;
    senders_ = sendersOn(context, kCheckpointStream);
  }

  /// The copies stay unacked until the last has come, so a task that dies in between makes the round fail.
  template <class Handler>
  void arrive(const Tuple& tuple, const Handler& handle) {
    const Checkpoint checkpoint{tuple.getLong(0), tuple.getString(1), tuple.getLong(2)};
    if (checkpoint.round > round_) {
      round_ = checkpoint.round;
      seen_.clear();
      for (const Tuple& stale : held_) out_->fail(stale);
      held_.clear();
    }
    if (checkpoint.round < round_) {
      out_->fail(tuple);
      return;
    }
    if (!seen_.insert(tuple.getSourceTask()).second) {
      out_->ack(tuple);
      return;
    }
    held_.push_back(tuple);
    if (seen_.size() < senders_) return;
    handle(checkpoint);
    out_->emit(kCheckpointStream, tuple, tuple.getValues());  // The copies are all of one tree.
    for (const Tuple& copy : held_) out_->ack(copy);
    held_.clear();
  }

 private:
  OutputCollector* out_ = nullptr;
  std::size_t senders_ = 0;
  std::int64_t round_ = 0;
  std::set<int> seen_;
  std::vector<Tuple> held_;
};

}  // namespace teacup
