#include "state/rescaling.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <unordered_set>

namespace teacup {
namespace {

[[noreturn]] void refuseEntry(const StoredEntry& entry) {
  const char* reason = entry.group.kind == KeyGroup::Kind::Several
                           ? " belongs to a task, and not to one key of a fields grouping"
                           : " is not known to belong to one key of a fields grouping";
  throw Error(text::cat("its entry ", entry.key.toString(200), reason,
                        ", so the component must say in getRescaler() what becomes of it"));
}

void askComponent(Rescaling& table, IStateful::Rescaler rescaler) {
  std::vector<StateEntries> before;
  std::map<Value, std::int64_t> expiries;
  for (const Rescaling::Entries& entries : table.before) {
    StateEntries& ofTask = before.emplace_back();
    for (const StoredEntry& entry : entries) {
      ofTask.emplace(entry.key, entry.value);
      if (entry.expiresAt) expiries[entry.key] = std::max(expiries[entry.key], *entry.expiresAt);
    }
  }
  const std::vector<StateEntries> after = rescaler(before, static_cast<int>(table.after.size()));
  if (after.size() != table.after.size()) {
    throw Error(text::cat("its rescaler has returned the entries of ", text::count(after.size(), "task")));
  }
  for (std::size_t index = 0; index < after.size(); ++index) {
    for (const auto& [key, value] : after[index]) {
      StoredEntry entry{key, value, {0, KeyGroup::Kind::Several}};
      if (const auto expiry = expiries.find(key); expiry != expiries.end()) entry.expiresAt = expiry->second;
      table.after[index].push_back(std::move(entry));
    }
  }
}

/// Returns an entry which shows that the keys are not simply the grouping's, or null if none does.
const StoredEntry* findEntryAgainstKeys(const Rescaling& table, KeyOfEntry keyOf) {
  const std::size_t width = widthOfKeys(table.inputs);
  const std::size_t tasks = table.before.size();
  const StoredEntry* ungrouped = nullptr;
  bool isRefuted = width == 0;
  for (std::size_t index = 0; index < tasks; ++index) {
    for (const StoredEntry& entry : table.before[index]) {
      const std::int32_t hash = hashAsKey(keyOf(entry), width);
      if (entry.group.isHashed()) {
        isRefuted |= entry.group.hash != hash;
        continue;
      }
      if (entry.group.kind == KeyGroup::Kind::Several || taskIndexOf(hash, tasks) != index) return &entry;
      ungrouped = &entry;
    }
  }
  return isRefuted ? ungrouped : nullptr;
}

// Where any task may get any input, a task's entries may go to any task that lacks their keys.
void keepWithTasks(Rescaling& table) {
  for (std::size_t index = 0; index < table.before.size(); ++index) {
    std::ranges::move(table.before[index], std::back_inserter(table.after[index % table.after.size()]));
  }
}

void sendByKeys(Rescaling& table, KeyOfEntry keyOf) {
  const std::size_t width = widthOfKeys(table.inputs);
  for (Rescaling::Entries& entries : table.before) {
    for (StoredEntry& entry : entries) {
      const std::int32_t hash = hashAsKey(keyOf(entry), width);
      table.send(std::move(entry), hash);
    }
    entries = Rescaling::Entries();
  }
}

/// Leaves the entries of no single group in `before`.
void sendHashed(Rescaling& table) {
  for (Rescaling::Entries& entries : table.before) {
    Rescaling::Entries left;
    for (StoredEntry& entry : entries) {
      const KeyGroup group = entry.group;
      if (group.isHashed()) {
        table.send(std::move(entry), group.hash);
      } else {
        left.push_back(std::move(entry));
      }
    }
    entries = std::move(left);
  }
}

// Two tasks may each have had an entry with the same key, and one would now overwrite the other.
void requireDistinctKeys(const Rescaling& table) {
  for (const Rescaling::Entries& entries : table.after) {
    std::unordered_set<Value> keys;
    for (const StoredEntry& entry : entries) {
      if (!keys.insert(entry.key).second) refuseEntry(entry);
    }
  }
}

Value wholeKey(const StoredEntry& entry) { return entry.key; }

}  // namespace

void followGroups(Rescaling& table, IStateful::Rescaler rescaler, KeyOfEntry keyOf) {
  if (keyOf == nullptr) keyOf = wholeKey;
  const auto isHashed = [](const StoredEntry& entry) { return entry.group.isHashed(); };
  const auto areHashed = [&](const Rescaling::Entries& entries) { return std::ranges::all_of(entries, isHashed); };
  const auto isFree = [](const Inputs::value_type& input) { return spreadsFreely(input.second); };

  if (rescaler != nullptr) {
    sendHashed(table);
    askComponent(table, rescaler);
  } else if (std::ranges::all_of(table.before, areHashed)) {
    sendHashed(table);
  } else if (!table.inputs.empty() && std::ranges::all_of(table.inputs, isFree)) {
    keepWithTasks(table);
  } else if (const StoredEntry* entry = findEntryAgainstKeys(table, keyOf)) {
    refuseEntry(*entry);
  } else {
    sendByKeys(table, keyOf);
    table.isGuess = true;
  }
  if (table.before.size() > 1) requireDistinctKeys(table);
}

void followKeys(Rescaling& table) { sendByKeys(table, wholeKey); }

}  // namespace teacup
