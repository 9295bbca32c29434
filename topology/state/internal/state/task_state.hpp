#pragma once

#include "services/message_service.hpp"
#include "state/checkpoint_watcher.hpp"
#include "state/state_storage.hpp"
#include "state/tracked_state.hpp"

namespace teacup {

/// All of one task that is checkpointed, which the adapters and wrappers around its component share.
class TaskState {
 public:
  using Hooks = std::vector<std::function<void(std::int64_t txid)>>;

  static TaskState& of(TopologyContext& context);
  /// The same, with the last commit in it.
  static TaskState& opened(const Config& conf, TopologyContext& context);

  bool isOpen() const { return storage_.has_value(); }
  void close();
  /// Goes back to the last commit.
  void reload();
  /// The commit that it has loaded last.
  std::int64_t loadedTxid() const { return loadedTxid_; }
  /// The provider's last.
  std::int64_t storedTxid() const { return storage_->committedTxid(); }

  /// Takes the changes since the last call, for a message that starts with `header`.
  detail::Message prepare(std::int64_t txid, ValueList header);
  void committed(std::int64_t txid) const { run(afterCommit, txid); }
  /// Adds the changes in such a message, after its header, to those of a checkpoint.
  static void decode(std::span<const Value> encoded, const TopologyContext& context, int task, StateChanges& all);
  /// For a task that commits by itself.
  void write(const StateChanges& changes) { storage_->write(changes); }
  /// Takes one of the user's entries out of the last commit.
  void removeAtOnce(const Value& key) { write({{owner_, {{key, std::nullopt}}}}); }

  /// The user's entries, and the runtime's.
  TrackedState user, own;
  Hooks beforePrepare, afterCommit, afterReload;
  /// Set by a task that commits by itself: begins a checkpoint ahead of its time.
  std::function<void()> beginOwnCheckpoint;

 private:
  static void run(const Hooks& hooks, std::int64_t txid) {
    for (const auto& hook : hooks) hook(txid);
  }

  std::optional<StateStorage> storage_;
  const CheckpointWatcher* watcher_ = nullptr;
  StateOwner owner_{};
  bool usesOwn_ = false;
  std::int64_t loadedTxid_ = -1;
};

}  // namespace teacup
