#include <teacup/errors.hpp>
#include <teacup/state/maintenance.hpp>
#include <teacup/text.hpp>

#include "job/job_description.hpp"

namespace teacup {
namespace {

/// An open state, with the description that it holds.
struct DescribedState {
  DescribedState(const std::shared_ptr<StateProvider>& provider, OpenStore::Mode mode)
      : store(provider, mode), job(JobDescription::storedIn(*store, store.last())) {}

  ComponentDescription& require(const std::string& id) {
    const auto found = job.components.find(id);
    if (found != job.components.end()) return found->second;
    const std::vector<std::string> ids = text::keysOf(job.components);
    throw Error(text::cat("the state has no component ", text::quote(id), ", only ", text::list(ids),
                          text::didYouMean(id, ids)));
  }
  void requireAnything() const {
    if (!job.wasStored && job.components.empty()) throw Error("no job has stored anything there");
  }
  /// Calls `visit` for each table of each of the component's tasks.
  void forEachTable(const std::string& id, const std::function<void(int taskIndex, TableKind table)>& visit) {
    const int tasks = require(id).tasks;
    for (int index = 0; index < tasks; ++index) {
      for (const TableKind table : kTableKinds) visit(index, table);
    }
  }
  EncodedChanges copyOf(const StateOwner& owner) const {
    EncodedChanges copy = EncodedChanges::replacingAll();
    store->scan(owner, [&](std::string_view key, std::string_view content) { copy.addEncoded(key, content); });
    return copy;
  }
  StoreChanges removalOfAll() const {
    StoreChanges changes;
    for (const StateOwner& owner : store->owners()) changes[owner] = EncodedChanges::replacingAll();
    return changes;
  }
  void save(StoreChanges changes) const { job.storeWith(std::move(changes), *store, store.last().txid); }

  OpenStore store;
  JobDescription job;
};

StateSummary::Component summaryOf(DescribedState& state, const std::string& id) {
  const ComponentDescription& described = state.require(id);
  StateSummary::Component component{id, described.tasks};
  std::vector<std::string> contents;
  for (const ComponentDescription::Table& table : described.tables) {
    if (!table.content.empty()) contents.push_back(table.content);
  }
  component.content = text::join(contents, " and ");
  state.forEachTable(id, [&](int index, TableKind table) {
    state.store->scan(ownerOf(id, index, table), [&](std::string_view key, std::string_view content) {
      ++component.entries;
      component.bytes += key.size() + content.size();
    });
  });
  return component;
}

}  // namespace

StateSummary summarizeState(const std::shared_ptr<StateProvider>& state) {
  DescribedState stored(state, OpenStore::Mode::Read);
  StateSummary summary{stored.store.last().txid};
  for (const std::string& id : text::keysOf(stored.job.components))
    summary.components.push_back(summaryOf(stored, id));
  return summary;
}

void forEachStateEntry(const std::shared_ptr<StateProvider>& state, const std::string& component,
                       const std::function<void(const StateEntry&)>& visit) {
  DescribedState stored(state, OpenStore::Mode::Read);
  for (const std::string& id : component.empty() ? text::keysOf(stored.job.components) : std::vector{component}) {
    stored.forEachTable(id, [&](int index, TableKind table) {
      stored.store->scan(ownerOf(id, index, table), [&](std::string_view key, std::string_view content) {
        StoredEntry entry = StoredEntry::decode(key, content);
        visit({{id, index}, table == kRuntimeTable, std::move(entry.key), std::move(entry.value), entry.expiresAt});
      });
    });
  }
}

void copyState(const std::shared_ptr<StateProvider>& from, const std::shared_ptr<StateProvider>& to) {
  DescribedState source(from, OpenStore::Mode::Read);
  source.requireAnything();
  const DescribedState target(to, OpenStore::Mode::Write);
  StoreChanges changes = target.removalOfAll();
  for (const StateOwner& owner : source.store->owners()) changes[owner] = source.copyOf(owner);
  // The outputs that were accepted need not be those that the copy will meet.
  source.job.outputsAcceptedAt.reset();
  source.job.storeWith(std::move(changes), *target.store, source.store.last().txid);
}

void renameState(const std::shared_ptr<StateProvider>& state, const std::string& component, const std::string& to) {
  if (to.empty()) throw Error("a component's id cannot be empty");
  DescribedState stored(state, OpenStore::Mode::Write);
  ComponentDescription renamed = stored.require(component);
  if (stored.job.components.contains(to) && summaryOf(stored, to).entries != 0) {
    throw Error(text::cat(text::quote(to), " has state of its own: drop or rename that first"));
  }
  StoreChanges changes;
  stored.forEachTable(component, [&](int index, TableKind table) {
    changes[ownerOf(component, index, table)] = EncodedChanges::replacingAll();
    changes[ownerOf(to, index, table)] = stored.copyOf(ownerOf(component, index, table));
  });
  renamed.prefix.clear();  // The user has said whose state it is.
  stored.job.components.erase(component);
  stored.job.components[to] = std::move(renamed);
  stored.save(std::move(changes));
}

void dropState(const std::shared_ptr<StateProvider>& state, const std::string& component) {
  DescribedState stored(state, OpenStore::Mode::Write);
  StoreChanges changes;
  stored.forEachTable(component, [&](int index, TableKind table) {
    changes[ownerOf(component, index, table)] = EncodedChanges::replacingAll();
  });
  stored.job.components.erase(component);
  stored.save(std::move(changes));
}

void resetState(const std::shared_ptr<StateProvider>& state) {
  constexpr std::int64_t kNoCheckpoint = -1;
  const DescribedState stored(state, OpenStore::Mode::Write);
  const JobDescription empty{.oldPositions = OldPositions::Ignore, .outputsAcceptedAt = kNoCheckpoint};
  empty.storeWith(stored.removalOfAll(), *stored.store, kNoCheckpoint);
}

void acceptState(const std::shared_ptr<StateProvider>& state, const std::string& component) {
  DescribedState stored(state, OpenStore::Mode::Write);
  if (component.empty()) {
    stored.job.outputsAcceptedAt = stored.store.last().txid;
    if (stored.job.oldPositions == OldPositions::Refuse) stored.job.oldPositions = OldPositions::Follow;
  } else {
    ComponentDescription& accepted = stored.require(component);
    accepted.groupings.clear();
    accepted.prefix.clear();
    for (ComponentDescription::Table& table : accepted.tables) table.tasksBeforeGuess = 0;
  }
  stored.save({});
}

}  // namespace teacup
