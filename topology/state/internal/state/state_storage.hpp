#pragma once

#include <teacup/components/context.hpp>
#include <teacup/state/state_provider.hpp>

namespace teacup {

class RemoteStorage;

/// One task's way to its topology's provider. Tasks tell each other nothing through it. Between processes, one task
/// is the keeper, which opens the provider and serves the others.
class StateStorage {
 public:
  /// The first user opens the provider, and the last closes it.
  StateStorage(const Config& conf, TopologyContext& context);
  StateStorage(const StateStorage&) = delete;
  StateStorage& operator=(const StateStorage&) = delete;
  ~StateStorage();
  /// Unlike the destructor, which only logs, it lets the provider's error fail the cleanup.
  void close();

  /// The owner of what the runtime stores for a task, beside the task's own entries.
  static StateOwner runtimeOwner(const StateOwner& task) { return {"$runtime:" + task.component, task.taskIndex}; }

  using Add = std::function<void(Value key, Value value)>;
  /// Loads both from one commit, and returns its id.
  std::int64_t load(const StateOwner& task, const Add& addTasks, const Add& addRuntimes);
  /// Stores a whole checkpoint, under the next id. Only for the checkpoint spout, which is the keeper.
  void commit(const StateChanges& changes);
  /// Stores what is part of no checkpoint.
  void write(const StateChanges& changes);
  std::int64_t committedTxid() const;

 private:
  struct Shared;

  void closeAndLog();

  TopologyContext& context_;
  // It has one of the two.
  std::shared_ptr<Shared> shared_;
  std::unique_ptr<RemoteStorage> remote_;
  bool closed_ = false;
};

}  // namespace teacup
