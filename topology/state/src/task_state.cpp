#include "state/task_state.hpp"

#include "services/inspection_service.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"

namespace teacup {

TaskState& TaskState::of(TopologyContext& context) {
  auto& state = context.runtime().local<TaskState>();
  state.context_ = &context;
  state.watcher_ = &CheckpointWatcher::of(context);
  return state;
}

TaskState& TaskState::opened(const Config& conf, TopologyContext& context) {
  TaskState& state = of(context);
  if (state.isOpen()) return state;
  const ComponentTraits& traits = context.getRawTopology().find(context.getThisComponentId())->traits;
  const auto* runtimeState = traits.find<marks::KeepsRuntimeState>();
  state.usesOwn_ = runtimeState != nullptr && (!runtimeState->onlyWithBarriers || usesBarriers(conf));
  state.owner_ = {context.getThisComponentId(), context.getThisTaskIndex()};
  state.groups.open(context);
  state.storage_.emplace(conf, context);
  state.reload();
  if (traits.has<marks::Stateful>()) state.showUserTable();
  return state;
}

void TaskState::showUserTable() {
  detail::InspectionService& inspection = context_->runtime().inspection();
  inspection.showTable(std::string(kStateTitle), {"Key", "Value"}, [this](detail::PageOfRows& page) {
    user.forEachWhile([&page](const Value& key, const Value& value) {
      return page.add([&] { return ValueList{key, value}; });
    });
  });
  // A spout's position changes with each emit, which would only double the events.
  const bool isBolt = context_->getRawTopology().bolts.contains(owner_.component);
  if (!isBolt || !inspection.isExplained()) return;
  user.onTimeToLive = [this](std::chrono::milliseconds length) { watcher_->onTimeToLive(length); };
  user.onChange = [&inspection](const Value& key, const Value* value) {
    inspection.note(detail::InspectionService::Happening::StateChange, detail::describeStateChange(key, value));
  };
}

void TaskState::close() {
  if (storage_) storage_->close();
}

void TaskState::reload() {
  user.restore([this](const EntryVisitor& addUsers) {
    own.restore([&](const EntryVisitor& addOwn) {
      loaded_ = storage_->load(owner_, addUsers, usesOwn_ ? addOwn : nullptr);
    });
  });
  user.checkKeys(loaded_.userTasksBeforeGuess);
  watcher_->onReload();
  run(afterReload, loaded_.txid);
}

void TaskState::freeze(std::int64_t txid) {
  run(beforePrepare, txid);
  watcher_->onPrepare(txid);
  user.freeze();
  own.freeze();
}

bool TaskState::encodeSome() {
  constexpr std::size_t kEntriesInAStep = 8192;
  return user.encodeFrozen(kEntriesInAStep) && own.encodeFrozen(kEntriesInAStep);
}

// The message ends with the changes of the two tables.
detail::Message TaskState::takeFrozen(ValueList header) {
  for (KeyedTable* table : {&user, &own}) {
    table->encodeFrozen(SIZE_MAX);
    header.push_back(table->takeFrozen());
  }
  return std::make_shared<const ValueList>(std::move(header));
}

detail::Message TaskState::prepare(std::int64_t txid, ValueList header) {
  freeze(txid);
  return takeFrozen(std::move(header));
}

void TaskState::collect(const ValueList& message, const TopologyContext& context, int task, StoreChanges& all) {
  const StateOwner owner{context.getComponentId(task), context.getTaskIndex(task)};
  const std::span<const Value> tables = std::span(message).last(2);
  if (!tables[0].asList().empty()) all[owner] = EncodedChanges(tables[0]);
  if (!tables[1].asList().empty()) all[runtimeOwner(owner)] = EncodedChanges(tables[1]);
}

void TaskState::overwriteLastCommit() {
  EncodedChanges whole = EncodedChanges::replacingAll();
  user.forEach([&](const Value& key, const Value& value) { whole.put(key, value); });
  StoreChanges changes;
  changes[owner_] = std::move(whole);
  write(std::move(changes));
}

}  // namespace teacup
