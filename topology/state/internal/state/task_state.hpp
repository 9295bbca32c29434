#pragma once

#include "services/message_service.hpp"
#include "state/checkpoint_watcher.hpp"
#include "state/keyed_table.hpp"
#include "state/state_storage.hpp"

namespace teacup {

/// All of one task that is checkpointed, which the adapters and wrappers around its component share.
class TaskState {
 public:
  using Hooks = std::vector<std::function<void(std::int64_t txid)>>;

  /// The debugger shows the user's table under this title.
  static constexpr std::string_view kStateTitle = "State";

  static TaskState& of(TopologyContext& context);
  /// Returns the same, with the last commit in it.
  static TaskState& opened(const Config& conf, TopologyContext& context);

  bool isOpen() const { return storage_.has_value(); }
  void close();
  /// Goes back to the last commit.
  void reload();
  /// Describes the commit that it has loaded last.
  const LoadedCommit& loaded() const { return loaded_; }
  /// Returns the id of the provider's last commit.
  std::int64_t storedTxid() { return storage_->committedTxid(); }

  /// Begins a checkpoint of the state as it is now. The task may go on changing the state at once.
  void freeze(std::int64_t txid);
  /// Does a few milliseconds of that checkpoint's work, and returns whether all of the work is done.
  bool encodeSome();
  /// Finishes the checkpoint, and returns its changes in a message that starts with `header`.
  detail::Message takeFrozen(ValueList header);
  /// Does all of that in one go.
  detail::Message prepare(std::int64_t txid, ValueList header);
  void committed(std::int64_t txid) const { run(afterCommit, txid); }
  /// Adds the changes in such a message, which `task` has sent, to those of a checkpoint.
  static void collect(const ValueList& message, const TopologyContext& context, int task, StoreChanges& all);

  /// For a task that commits by itself.
  void write(StoreChanges changes) { storage_->write(std::move(changes)); }
  /// Stores the user's table as it is now, in place of the one in the last commit.
  void overwriteLastCommit();

  InputGroups groups;
  /// The component has the first table, and its operator has the second.
  KeyedTable user{groups, [this] { return context_->now(); }};
  KeyedTable own{groups, [this] { return context_->now(); }};
  Hooks beforePrepare, afterCommit, afterReload;
  /// These are called when the other tasks go back to a checkpoint, and this one goes on as it is.
  std::vector<std::function<void()>> beforeRejoin;
  /// A task that commits by itself sets this to a function that begins a checkpoint ahead of its time.
  std::function<void()> beginOwnCheckpoint;

 private:
  void showUserTable();
  static void run(const Hooks& hooks, std::int64_t txid) {
    for (const auto& hook : hooks) hook(txid);
  }

  TopologyContext* context_ = nullptr;
  std::optional<StateStorage> storage_;
  const CheckpointWatcher* watcher_ = nullptr;
  StateOwner owner_{};
  bool usesOwn_ = false;
  LoadedCommit loaded_;
};

}  // namespace teacup
