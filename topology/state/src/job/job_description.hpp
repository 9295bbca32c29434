#pragma once

#include <teacup/graph/storm_topology.hpp>

#include <array>
#include <set>

#include "state/loaded_commit.hpp"
#include "state/state_store.hpp"

namespace teacup {

/// A task has the table of its component, and one for what Teacup's operators keep.
enum TableKind : std::size_t { kUserTable, kRuntimeTable };
inline constexpr std::array kTableKinds = {kUserTable, kRuntimeTable};

inline StateOwner ownerOf(const std::string& component, int taskIndex, TableKind table) {
  const StateOwner task{component, taskIndex};
  return table == kUserTable ? task : runtimeOwner(task);
}

/// What a state records about one component, to tell whether a later program can go on from it.
struct ComponentDescription {
  struct Table {
    /// This is TableContent::description.
    std::string content = {};
    /// If the entries were spread over the tasks by their keys on a guess, this was the number of tasks before.
    int tasksBeforeGuess = 0;
    bool operator==(const Table&) const = default;
  };

  int tasks = 1;
  std::array<Table, 2> tables = {};
  /// These are the groupings of its inputs. Their sources are left out, since those may be renamed freely.
  std::set<std::string> groupings = {};
  /// If the program has not named the component, this is the prefix of its id.
  std::string prefix = {};
  /// For such a component, this tells it from others with that prefix by where it stands in the graph.
  std::string place = {};

  bool operator==(const ComponentDescription&) const = default;
};

/// What a state records about the job that it belongs to. docs/formats.md describes its stored form.
struct JobDescription {
  using TaskCounts = std::function<int(const std::string& component)>;

  static JobDescription of(const StormTopology& topology, const Config& conf, const TaskCounts& tasksOf);
  /// A state of version 1 has no description, so only its components and their numbers of tasks are known.
  static JobDescription storedIn(StateStore& store, const StateProvider::Commit& last);
  /// Stores the changes in one step with this description, under the given checkpoint's number.
  void storeWith(StoreChanges changes, StateStore& store, std::int64_t txid) const;
  StateProvider::Shape shape() const;

  bool operator==(const JobDescription&) const = default;

  std::map<std::string, ComponentDescription> components = {};
  /// These two are as in a StateStamp.
  std::string identity = {};
  std::string topology = {};
  OldPositions oldPositions = OldPositions::Refuse;
  /// At this checkpoint, the user has said that the job may go on with its outputs as they are.
  std::optional<std::int64_t> outputsAcceptedAt = {};
  /// At this checkpoint, some component's number of tasks has changed.
  std::optional<std::int64_t> rescaledAt = {};
  /// It is false for a state that is empty or of version 1.
  bool wasStored = true;
};

/// The description is the one entry of this owner.
inline StateOwner ownerOfDescription() { return {"$job", 0}; }

}  // namespace teacup
