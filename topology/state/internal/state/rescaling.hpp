#pragma once

#include <teacup/state/stateful_bolt.hpp>

#include "state/input_groups.hpp"
#include "state/marks.hpp"

namespace teacup {

/// One table of one component, on its way from the tasks that have stored it to another number of tasks.
struct Rescaling {
  using Entries = std::vector<StoredEntry>;

  /// Gives the entry to the task to which a fields grouping sends that hash.
  void send(StoredEntry entry, std::int32_t hash) {
    entry.group = KeyGroup::hashed(hash);
    after[taskIndexOf(hash, after.size())].push_back(std::move(entry));
  }
  void sendToAll(const Value& key, const Value& value) {
    for (Entries& entries : after) entries.push_back({key, value});
  }

  /// These are the component's subscriptions, without those that the builder has added.
  Inputs inputs;
  /// Each of the two has the entries of every task, in the order of the tasks. `after` starts out empty.
  std::vector<Entries> before;
  std::vector<Entries> after;
  /// The entries were dealt out by their keys, on the guess that those are the grouping's.
  bool isGuess = false;
};

/// Returns the part of an entry's key that may be the grouping's key.
using KeyOfEntry = Value (*)(const StoredEntry& entry);

/// Sends each entry to the task that now gets the inputs under which it was written. An entry of no single group
/// goes to `rescaler`, if that is given. Otherwise it goes where that is sure or can be checked to be right, and if
/// there is no such task, this throws teacup::Error.
void followGroups(Rescaling& table, IStateful::Rescaler rescaler = nullptr, KeyOfEntry keyOf = nullptr);
/// For a table whose keys are known to be those of its fields grouping.
void followKeys(Rescaling& table);

}  // namespace teacup
