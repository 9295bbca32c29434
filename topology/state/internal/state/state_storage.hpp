#pragma once

#include <teacup/components/context.hpp>

#include "state/loaded_commit.hpp"
#include "state/state_store.hpp"

namespace teacup {

class RemoteStorage;
class SharedStorage;

/// One task's way to its topology's provider. Tasks tell each other nothing through it. Between processes, one task
/// is the keeper, which opens the provider and serves the others.
class StateStorage {
 public:
  /// The first user opens the provider, and the last closes it. Opening throws teacup::Error if the program does
  /// not match the state, and otherwise deals the state out to the program's tasks.
  StateStorage(const Config& conf, TopologyContext& context);
  StateStorage(const StateStorage&) = delete;
  StateStorage& operator=(const StateStorage&) = delete;
  ~StateStorage();
  /// Unlike the destructor, which only logs, it lets the provider's error fail the cleanup.
  void close();

  /// Loads both of a task's tables from one commit. A table whose visitor is empty is left out.
  LoadedCommit load(const StateOwner& task, const EntryVisitor& visitUsers, const EntryVisitor& visitRuntimes);
  /// Stores a whole checkpoint, under the next id. Only the checkpoint spout, which is the keeper, may call it.
  void commit(const StoreChanges& changes);
  /// Stores what is part of no checkpoint.
  void write(StoreChanges changes);
  std::int64_t committedTxid() { return lastCommit().txid; }
  LoadedCommit lastCommit() { return load({}, nullptr, nullptr); }

 private:
  void closeAndLog();

  TopologyContext& context_;
  // It has one of the two.
  std::shared_ptr<SharedStorage> shared_;
  std::unique_ptr<RemoteStorage> remote_;
  bool closed_ = false;
};

/// Returns whether two programs could swap their states without any check or change.
bool haveSameState(const TopologyLayout& a, const TopologyLayout& b);

/// Finds an object of a topology, as TopologyContext::shared() does.
using SharedLookUp = std::function<std::shared_ptr<void>(const std::string& key,
                                                         const std::function<std::shared_ptr<void>()>& make)>;

/// Throws the teacup::Error with which a start of the topology would refuse its stored state, and changes nothing.
/// With `shared`, this also finds the state that a topology whose tasks have stopped has left in memory.
void checkStoredState(const StormTopology& topology, const Config& conf, const SharedLookUp& shared = {});

}  // namespace teacup
