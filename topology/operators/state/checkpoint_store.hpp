#pragma once

#include <teacup/components/context.hpp>
#include <teacup/state/state_provider.hpp>

namespace teacup {

/// One task's use of its topology's state. Tasks prepare by staging their changes here, in memory; the commit then
/// hands all of them to the provider at once. So the provider holds whole checkpoints only, whenever the process
/// dies.
class CheckpointStore {
 public:
  /// The first user opens the provider, and the last closes it.
  CheckpointStore(const Config& conf, TopologyContext& context);
  CheckpointStore(const CheckpointStore&) = delete;
  CheckpointStore& operator=(const CheckpointStore&) = delete;
  ~CheckpointStore() { closeAndLog(); }
  /// Unlike the destructor, which only logs, it lets the provider's error fail the cleanup.
  void close();

  // For the stateful tasks.
  /// Also withdraws what `owner` has staged, which its memory no longer holds.
  void load(const StateOwner& owner, const std::function<void(Value, Value)>& add);
  void stage(std::int64_t round, const StateOwner& owner, std::vector<StateChange> changes);
  bool isCommitted(std::int64_t round) const;

  // For the checkpoint spout. A round is one message to every bolt; its number is never used again.
  std::int64_t beginRound(bool preparing);
  /// False if a task's changes are missing.
  bool commit();
  /// The bolts know how the last checkpoint ended.
  void conclude();
  /// The round of a prepare whose end the bolts may not know, or 0.
  std::int64_t openPrepare() const;
  std::int64_t committedTxid() const;

 private:
  struct Shared;

  void closeAndLog();

  TopologyContext& context_;
  std::shared_ptr<Shared> shared_;
  bool closed_ = false;
};

}  // namespace teacup
