#include "job/resumption.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <random>

#include "state/cures.hpp"
#include "state/rescaling.hpp"

namespace teacup {
namespace {

class ResumptionPlanner {
 public:
  ResumptionPlanner(StateStore& store, const StateProvider::Commit& last, const StormTopology& topology,
                    JobDescription program)
      : store_(store),
        txid_(last.txid),
        topology_(topology),
        stored_(JobDescription::storedIn(store, last)),
        next_{std::move(program)} {}

  Resumption run(bool isByDefault) && {
    if (isByDefault) requireSameTopology();
    next_.job.identity = stored_.identity;
    if (stored_.identity.empty() && !store_.address().empty()) {
      std::random_device chance;
      next_.job.identity = text::cat(chance(), "-", chance());
    }
    next_.job.oldPositions = stored_.oldPositions;
    next_.job.outputsAcceptedAt = stored_.outputsAcceptedAt;
    next_.job.rescaledAt = stored_.rescaledAt;
    for (const auto& [id, before] : stored_.components) {
      const auto now = next_.job.components.find(id);
      if (now == next_.job.components.end()) {
        leaveBehind(id, before);
      } else if (hasSamePlace(id) && hasSameContent(id, before, now->second) &&
                 hasSameGroupings(id, before, now->second)) {
        goOn(id, before, now->second);
      }
    }
    if (!problems_.empty()) {
      const std::string address = store_.address();
      throw Error(text::cat("the program does not match its state",
                            address.empty() ? "" : " in " + text::quote(address), ":\n  ",
                            text::join(problems_, "\n  ")));
    }
    next_.isUnchanged = next_.job == stored_ && next_.changes.empty();
    return std::move(next_);
  }

 private:
  std::string cure(const std::string& verb, const std::vector<std::string>& arguments) const {
    return cureFor(store_.address(), verb, arguments);
  }

  // Two jobs that write one output, or have none, may come upon the same file.
  void requireSameTopology() const {
    if (stored_.topology.empty() || stored_.topology == next_.job.topology) return;
    throw Error(text::cat(
        "the state in ", text::quote(store_.address()), " belongs to topology ", text::quote(stored_.topology),
        ". If this is another job, name a state of its own in topology.state.provider.config. If it is ",
        "the same under a new name, name that file there"));
  }

  bool hasEntries(const std::string& id, int tasks, TableKind table) const {
    bool found = false;
    for (int index = 0; index < tasks && !found; ++index) {
      store_.scan(ownerOf(id, index, table), [&](std::string_view, std::string_view) { found = true; });
    }
    return found;
  }
  bool hasEntries(const std::string& id) const {
    const int tasks = stored_.components.at(id).tasks;
    return hasEntries(id, tasks, kRuntimeTable) || hasEntries(id, tasks, kUserTable);
  }

  /// Returns the new components that could be the stored one under another name.
  std::vector<std::string> successorsOf(const ComponentDescription& before) const {
    std::vector<std::string> ids;
    for (const auto& [id, now] : next_.job.components) {
      const auto isAlike = [&, &tables = now.tables](TableKind table) {
        return !stored_.wasStored || before.tables[table].content == tables[table].content;
      };
      if (!stored_.components.contains(id) && std::ranges::all_of(kTableKinds, isAlike)) ids.push_back(id);
    }
    return ids;
  }

  void leaveBehind(const std::string& id, const ComponentDescription& before) {
    const std::vector<std::string> successors = successorsOf(before);
    // State in memory ends with its topology anyway, so a hot deploy may remove a component.
    if (store_.reach() == StateProvider::Reach::Process && successors.empty()) {
      for (int index = 0; index < before.tasks; ++index) {
        for (const TableKind table : kTableKinds) {
          next_.changes[ownerOf(id, index, table)] = EncodedChanges::replacingAll();
        }
      }
      return;
    }
    if (!hasEntries(id)) return;
    if (topology_.find(id) != nullptr) {
      problems_.push_back(text::cat(topology_.label(id), " has stored state, but now keeps none, as happens when ",
                                    "exactly once is turned off. Change that back, or discard the state with ",
                                    cure("drop", {id})));
      return;
    }
    const std::string successor = successors.size() == 1 ? successors.front() : "NEW_ID";
    problems_.push_back(
        text::cat(text::quote(id), " has stored state, but is not in the program. If it was renamed, use ",
                  cure("rename", {id, successor}), ". If it was removed, use ", cure("drop", {id})));
  }

  // An id such as "countByKey-1" goes to another component when one is added before it, or when two are swapped.
  bool hasSamePlace(const std::string& id) {
    const ComponentDescription& before = stored_.components.at(id);
    const std::string& prefix = next_.job.components.at(id).prefix;
    if (prefix.empty() || (stored_.wasStored && before.prefix.empty())) return true;
    bool numbersDiffer = false;
    bool anotherFits = false;
    for (const auto& [other, now] : next_.job.components) {
      if (other == id || now.prefix != prefix) continue;
      numbersDiffer |= !stored_.components.contains(other);
      anotherFits |= now.place == before.place;
    }
    for (const auto& [other, then] : stored_.components) {
      numbersDiffer |= then.prefix == prefix && !next_.job.components.contains(other);
    }
    const bool itFits = next_.job.components.at(id).place == before.place;
    const bool isSure = numbersDiffer ? itFits && !anotherFits : itFits || !anotherFits;
    if (isSure || !hasEntries(id)) return true;
    problems_.push_back(
        text::cat(text::quote(id), " has its id from its place in the program, and may now be another ",
                  "component than the one that has stored the state. Give each such component an id, and use ",
                  cure("rename", {id, "NEW_ID"}), ". If it is still the same, use ", cure("accept", {id})));
    return false;
  }

  bool hasSameContent(const std::string& id, const ComponentDescription& before, const ComponentDescription& now) {
    for (const TableKind table : kTableKinds) {
      const std::string& then = before.tables[table].content;
      const std::string& content = now.tables[table].content;
      if (then.empty() || then == content || !hasEntries(id, before.tasks, table)) continue;
      problems_.push_back(text::cat(topology_.label(id), " has stored ", then, ", but now has ",
                                    content.empty() ? "none" : content,
                                    ". Change that back, or discard its state with ", cure("drop", {id})));
      return false;
    }
    return true;
  }

  // Gaining or losing an input sends no key of the others to another task.
  bool hasSameGroupings(const std::string& id, const ComponentDescription& before,
                        const ComponentDescription& now) {
    const bool onlyGained = std::ranges::includes(now.groupings, before.groupings);
    const bool onlyLost = std::ranges::includes(before.groupings, now.groupings);
    const auto isByFields = [](const std::string& grouping) { return grouping.starts_with("fields"); };
    const bool hadNoKeys = before.tasks == 1 && std::ranges::none_of(before.groupings, isByFields);
    if (onlyGained || onlyLost || hadNoKeys || !hasEntries(id)) return true;
    const auto listed = [](const std::set<std::string>& groupings) {
      return text::join({groupings.begin(), groupings.end()}, " and ");
    };
    problems_.push_back(text::cat(topology_.label(id), " has stored its state under the grouping ",
                                  listed(before.groupings), ", but now has ", listed(now.groupings),
                                  ". Change that back, or discard its state with ", cure("drop", {id}),
                                  ". If only a field's name has changed, use ", cure("accept", {id})));
    return false;
  }

  void goOn(const std::string& id, const ComponentDescription& before, ComponentDescription& now) {
    for (const TableKind table : kTableKinds)
      now.tables[table].tasksBeforeGuess = before.tables[table].tasksBeforeGuess;
    if (before.tasks == now.tasks) return;
    next_.job.rescaledAt = txid_;
    try {
      for (const TableKind table : kTableKinds) {
        const bool isGuess = rescale(id, table, before.tasks, now.tasks);
        if (isGuess && now.tables[table].tasksBeforeGuess == 0) now.tables[table].tasksBeforeGuess = before.tasks;
      }
    } catch (const Error& error) {
      problems_.push_back(text::cat(topology_.label(id), " cannot go from ",
                                    text::count(static_cast<std::size_t>(before.tasks), "task"), " to ", now.tasks,
                                    ": ", error.what(), ". Keep the number of tasks, or discard its state with ",
                                    cure("drop", {id})));
    }
  }

  std::function<void(Rescaling&)> rescalerOf(const std::string& id, TableKind table) const {
    const ComponentTraits& traits = topology_.find(id)->traits;
    const auto* user = traits.find<marks::UserTable>();
    const auto* runtime = traits.find<marks::KeepsRuntimeState>();
    if (table == kUserTable && user != nullptr && user->content.rescale) return user->content.rescale;
    if (table == kRuntimeTable && runtime != nullptr && runtime->content.rescale) return runtime->content.rescale;
    return [](Rescaling& rescaling) { followGroups(rescaling); };
  }

  /// Returns whether the entries were dealt out on a guess.
  bool rescale(const std::string& id, TableKind table, int tasksBefore, int tasks) {
    Rescaling rescaling;
    rescaling.inputs = topology_.find(id)->common.inputs;
    std::erase_if(rescaling.inputs, [](const auto& input) { return isSystemId(input.first.streamId); });
    rescaling.after.resize(static_cast<std::size_t>(tasks));
    for (int index = 0; index < tasksBefore; ++index) {
      Rescaling::Entries& entries = rescaling.before.emplace_back();
      store_.scan(ownerOf(id, index, table), [&](std::string_view key, std::string_view content) {
        entries.push_back(StoredEntry::decode(key, content));
      });
    }
    if (std::ranges::all_of(rescaling.before, std::ranges::empty)) return false;
    rescalerOf(id, table)(rescaling);
    rescaling.after.resize(static_cast<std::size_t>(std::max(tasks, tasksBefore)));
    for (int index = 0; index < std::ssize(rescaling.after); ++index) {
      EncodedChanges changes = EncodedChanges::replacingAll();
      for (const StoredEntry& entry : rescaling.after[static_cast<std::size_t>(index)]) changes.put(entry);
      next_.changes[ownerOf(id, index, table)] = std::move(changes);
    }
    return rescaling.isGuess;
  }

  StateStore& store_;
  std::int64_t txid_;
  const StormTopology& topology_;
  JobDescription stored_;
  Resumption next_;
  std::vector<std::string> problems_;
};

}  // namespace

Resumption Resumption::plan(StateStore& store, const StateProvider::Commit& last, const StormTopology& topology,
                            JobDescription program, bool isByDefault) {
  return ResumptionPlanner(store, last, topology, std::move(program)).run(isByDefault);
}

}  // namespace teacup
