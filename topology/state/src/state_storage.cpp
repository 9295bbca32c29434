#include "state/state_storage.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "remote_storage.hpp"
#include "services/checkpoint_service.hpp"
#include "services/operator_runtime.hpp"
#include "state/dry_run.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"
#include "state/named_providers.hpp"
#include "task_mutex.hpp"

namespace teacup {

struct StateStorage::Shared {
  void open(const Config& conf, const TopologyContext& context) {
    const StormTopology& topology = context.getRawTopology();
    std::shared_ptr<StateProvider> chosen = topology.state_provider;
    if (!chosen) chosen = providerNamedIn(conf);
    if (!chosen || (chosen->isDurable() && isDryRun(conf))) chosen = memory;
    last = chosen->open();
    for (const std::string& id : topology.componentIds()) {
      const ComponentTraits& traits = topology.find(id)->traits;
      const bool ifExactlyOnce = traits.has<marks::KeepsRuntimeState>() || traits.has<marks::Rewinds>() ||
                                 traits.has<marks::CommitsInTwoPhases>();
      if (!traits.has<marks::Stateful>() && !(isExactlyOnce(conf) && ifExactlyOnce)) continue;
      const std::size_t tasks = context.getComponentTasks(id).size();
      const int saved = last.shape.try_emplace(id, tasks).first->second;
      if (saved == static_cast<int>(tasks)) continue;
      chosen->close();
      throw Error(text::cat("the state of ", topology.label(id), " was saved by ",
                            text::count(static_cast<std::size_t>(saved), "task"), ", but it now has ", tasks,
                            ": keep the number with setNumTasks, or start from an empty state"));
    }
    provider = std::move(chosen);
  }

  TaskMutex mutex;
  std::shared_ptr<StateProvider> memory = memoryStateProvider();
  std::shared_ptr<StateProvider> provider;
  std::atomic<int> users{0};  // Counted before the lock is asked for, so that the last to leave need not wait.
  StateProvider::Commit last;
};

StateStorage::StateStorage(const Config& conf, TopologyContext& context) : context_(context) {
  if (!context.runtime().isDistributed()) {
    shared_ = context.shared<Shared>("state provider");
  } else if (const int keeper = keeperOfStorage(conf, context); keeper != context.getThisTaskId()) {
    remote_ = std::make_unique<RemoteStorage>(context, keeper);
    return;
  } else {
    static const auto kOfThisProcess = std::make_shared<Shared>();  // It has one topology, and outlives the task.
    shared_ = kOfThisProcess;
    serveStorage(context, *this);
  }
  ++shared_->users;
  try {
    const TaskMutex::Lock lock(shared_->mutex, context_);
    if (!shared_->provider) shared_->open(conf, context);
  } catch (...) {
    closeAndLog();
    throw;
  }
}

StateStorage::~StateStorage() { closeAndLog(); }

void StateStorage::closeAndLog() {
  try {
    close();
  } catch (...) {
    context_.log(LogLevel::Error, "the state provider's close threw: " + messageOf(std::current_exception()));
  }
}

void StateStorage::close() {
  if (remote_ || std::exchange(closed_, true) || --shared_->users > 0) return;
  const TaskMutex::Lock lock(shared_->mutex, context_);
  if (shared_->users == 0 && shared_->provider) std::exchange(shared_->provider, nullptr)->close();
}

std::int64_t StateStorage::load(const StateOwner& task, const Add& addTasks, const Add& addRuntimes) {
  if (remote_) return remote_->load(task, addTasks, addRuntimes);
  const TaskMutex::Lock lock(shared_->mutex, context_);
  if (addTasks) shared_->provider->load(task, addTasks);
  if (addRuntimes) shared_->provider->load(runtimeOwner(task), addRuntimes);
  return shared_->last.txid;
}

void StateStorage::commit(const StateChanges& changes) {
  const TaskMutex::Lock lock(shared_->mutex, context_);
  shared_->provider->commit({shared_->last.txid + 1, shared_->last.shape}, changes);
  context_.runtime().checkpoints().noteCheckpoint(++shared_->last.txid);
}

void StateStorage::write(const StateChanges& changes) {
  if (remote_) return remote_->write(changes);
  const TaskMutex::Lock lock(shared_->mutex, context_);
  shared_->provider->commit(shared_->last, changes);
}

std::int64_t StateStorage::committedTxid() const {
  if (remote_) return remote_->load({}, nullptr, nullptr);
  const TaskMutex::Lock lock(shared_->mutex, context_);
  return shared_->last.txid;
}

}  // namespace teacup
