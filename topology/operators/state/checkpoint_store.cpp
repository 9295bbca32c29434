#include "state/checkpoint_store.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "state/task_mutex.hpp"

namespace teacup {

struct CheckpointStore::Shared {
  void open(const Config& conf, const TopologyContext& context) {
    const StormTopology& topology = context.getRawTopology();
    std::shared_ptr<StateProvider> chosen = topology.state_provider;
    if (!chosen) {
      const bool inMemory = keys::setting(conf, keys::kStateProvider) != Value("sqlite");
      chosen =
          inMemory ? memory : sqliteStateProvider(std::string(conf.get(keys::kStateProviderConfig).asString()));
    }
    last = chosen->open();
    owners = 0;
    for (const auto& [id, spec] : topology.bolts) {
      if (!spec.traits.stateful) continue;
      const std::size_t tasks = context.getComponentTasks(id).size();
      owners += tasks;
      const int saved = last.shape.try_emplace(id, tasks).first->second;
      if (saved == static_cast<int>(tasks)) continue;
      chosen->close();
      throw Error(text::cat("the state of bolt ", text::quote(id), " was saved by ",
                            text::count(static_cast<std::size_t>(saved), "task"), ", but it now has ", tasks,
                            ": keep the number with setNumTasks, or start from an empty state"));
    }
    provider = std::move(chosen);
  }

  TaskMutex mutex;
  std::shared_ptr<StateProvider> memory = memoryStateProvider();
  std::shared_ptr<StateProvider> provider;
  std::atomic<int> users{0};  // Counted before the lock is asked for, so that the last to leave need not wait.
  std::size_t owners = 0;
  StateProvider::Commit last;
  StateChanges staged;
  // Tasks ask for these while a commit holds the lock. Only the checkpoint spout writes them, after the deed.
  std::atomic<std::int64_t> rounds{0}, openPrepare{0}, committedRound{0};
};

CheckpointStore::CheckpointStore(const Config& conf, TopologyContext& context)
    : context_(context), shared_(context.shared<Shared>("checkpoints")) {
  ++shared_->users;
  try {
    const TaskMutex::Lock lock(shared_->mutex, context_);
    if (!shared_->provider) shared_->open(conf, context);
  } catch (...) {
    closeAndLog();
    throw;
  }
}

void CheckpointStore::closeAndLog() {
  try {
    close();
  } catch (...) {
    context_.log(LogLevel::Error, "the state provider's close threw: " + messageOf(std::current_exception()));
  }
}

void CheckpointStore::close() {
  if (std::exchange(closed_, true) || --shared_->users > 0) return;
  const TaskMutex::Lock lock(shared_->mutex, context_);
  if (shared_->users > 0 || !shared_->provider) return;
  conclude();
  std::exchange(shared_->provider, nullptr)->close();
}

void CheckpointStore::load(const StateOwner& owner, const std::function<void(Value, Value)>& add) {
  const TaskMutex::Lock lock(shared_->mutex, context_);
  shared_->staged.erase(owner);
  shared_->provider->load(owner, add);
}

void CheckpointStore::stage(std::int64_t round, const StateOwner& owner, std::vector<StateChange> changes) {
  const TaskMutex::Lock lock(shared_->mutex, context_);
  if (round == shared_->rounds) shared_->staged[owner] = std::move(changes);
}

std::int64_t CheckpointStore::beginRound(bool preparing) {
  const TaskMutex::Lock lock(shared_->mutex, context_);
  shared_->staged.clear();
  const std::int64_t round = ++shared_->rounds;
  if (preparing) shared_->openPrepare = round;
  return round;
}

bool CheckpointStore::commit() {
  const TaskMutex::Lock lock(shared_->mutex, context_);
  if (shared_->staged.size() != shared_->owners) return false;
  const StateProvider::Commit next{shared_->last.txid + 1, shared_->last.shape};
  shared_->provider->commit(next, std::exchange(shared_->staged, {}));
  shared_->last = next;
  shared_->committedRound = openPrepare();
  return true;
}

bool CheckpointStore::isCommitted(std::int64_t round) const { return shared_->committedRound == round; }
void CheckpointStore::conclude() { shared_->openPrepare = 0; }
std::int64_t CheckpointStore::openPrepare() const { return shared_->openPrepare; }

std::int64_t CheckpointStore::committedTxid() const {
  const TaskMutex::Lock lock(shared_->mutex, context_);
  return shared_->last.txid;
}

}  // namespace teacup
