#include "state/task_state.hpp"

#include "change_encoding.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"

namespace teacup {

TaskState& TaskState::of(TopologyContext& context) {
  auto& state = context.runtime().local<TaskState>();
  state.watcher_ = &CheckpointWatcher::of(context);
  return state;
}

TaskState& TaskState::opened(const Config& conf, TopologyContext& context) {
  TaskState& state = of(context);
  if (state.isOpen()) return state;
  const ComponentTraits& traits = context.getRawTopology().find(context.getThisComponentId())->traits;
  const auto* runtimeState = traits.find<marks::KeepsRuntimeState>();
  state.usesOwn_ = runtimeState != nullptr && (!runtimeState->onlyExactlyOnce || isExactlyOnce(conf));
  state.owner_ = {context.getThisComponentId(), context.getThisTaskIndex()};
  state.storage_.emplace(conf, context);
  state.reload();
  return state;
}

void TaskState::close() {
  if (storage_) storage_->close();
}

void TaskState::reload() {
  const auto into = [](TrackedState& state) -> StateStorage::Add {
    state.clear();
    return [&state](Value key, Value value) { state.restore(std::move(key), std::move(value)); };
  };
  loadedTxid_ = storage_->load(owner_, into(user), usesOwn_ ? into(own) : nullptr);
  watcher_->onReload();
  run(afterReload, loadedTxid_);
}

// For each of the two tables: how many values follow, and then its changes.
detail::Message TaskState::prepare(std::int64_t txid, ValueList header) {
  run(beforePrepare, txid);
  watcher_->onPrepare(txid);
  for (TrackedState* state : {&user, &own}) {
    header.reserve(header.size() + 2 + kValuesOfChange * state->changeCount());
    header.emplace_back(kValuesOfChange * state->changeCount());
    state->takeChanges([&header](Value key, const Value* value) { appendChange(header, std::move(key), value); });
  }
  return std::make_shared<const ValueList>(std::move(header));
}

void TaskState::decode(std::span<const Value> encoded, const TopologyContext& context, int task,
                       StateChanges& all) {
  const std::string& component = context.getComponentId(task);
  const StateOwner owner{component, context.getTaskIndex(task)};
  for (const bool users : {true, false}) {
    const std::span<const Value> values = encoded.subspan(1, static_cast<std::size_t>(encoded[0].asLong()));
    encoded = encoded.subspan(1 + values.size());
    if (values.empty() && !(users && context.getRawTopology().find(component)->traits.has<marks::Stateful>()))
      continue;
    std::vector<StateChange>& changes = all[users ? owner : StateStorage::runtimeOwner(owner)];
    changes.reserve(changes.size() + values.size() / kValuesOfChange);
    for (auto rest = values; !rest.empty(); rest = rest.subspan(kValuesOfChange)) {
      changes.push_back(readChange(rest));
    }
  }
}

}  // namespace teacup
