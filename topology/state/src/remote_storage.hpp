#pragma once

#include "services/message_service.hpp"
#include "services/operator_runtime.hpp"
#include "state/state_storage.hpp"

// A provider has one user at a time. So between processes, only the keeper opens it, and the other tasks send that
// their loads and writes.
namespace teacup {

/// The checkpoint spout's task if there are checkpoints, and otherwise that of the first batch coordinator.
int keeperOfStorage(const Config& conf, const TopologyContext& context);
/// Has the keeper answer requests from `storage`, which must live as long as its component.
void serveStorage(TopologyContext& context, StateStorage& storage);

/// Another task's side. Each call waits for the keeper, however long that is down.
class RemoteStorage {
 public:
  RemoteStorage(TopologyContext& context, int keeper) : context_(context), keeper_(keeper) {}

  /// As StateStorage's. It throws if the task is stopped first.
  LoadedCommit load(const StateOwner& task, const EntryVisitor& visitUsers, const EntryVisitor& visitRuntimes);
  /// If the task is stopped first, they may not be stored, as after a crash just before this call.
  void write(StoreChanges&& changes);

 private:
  /// Null if the task is stopped first.
  detail::Message ask(std::string_view topic, ValueList arguments);

  TopologyContext& context_;
  int keeper_;
};

}  // namespace teacup
