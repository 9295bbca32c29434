#include "state/state_storage.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <filesystem>
#include <iostream>

#include "graph/layout.hpp"
#include "job/resumption.hpp"
#include "remote_storage.hpp"
#include "services/checkpoint_service.hpp"
#include "services/operator_runtime.hpp"
#include "state/state_location.hpp"
#include "task_mutex.hpp"

namespace teacup {
namespace {

JobDescription descriptionOf(const StormTopology& topology, const Config& conf) {
  return JobDescription::of(topology, conf,
                            [&](const std::string& id) { return taskCount(*topology.find(id), conf); });
}

}  // namespace

/// A topology's provider, which its tasks in one process share. Only the holder of the mutex may call it.
class SharedStorage {
 public:
  static constexpr const char* kKey = "state provider";

  void open(const Config& conf, TopologyContext& context) {
    const StormTopology& topology = context.getRawTopology();
    const StateLocation location = locateState(topology, conf);
    const std::shared_ptr<StateStore> chosen = storeOf(location.provider ? location.provider : memory);
    address_ = chosen->address();
    isByDefault_ = location.isByDefault;
    if (isByDefault_) {  // It lies beside an output, whose sink has yet to make the folder.
      std::error_code reportedByOpen;
      std::filesystem::create_directories(std::filesystem::path(address_).parent_path(), reportedByOpen);
    }
    last = chosen->open();
    try {
      const auto tasksOf = [&](const std::string& id) {
        return static_cast<int>(context.getComponentTasks(id).size());
      };
      Resumption next =
          Resumption::plan(*chosen, last, topology, JobDescription::of(topology, conf, tasksOf), isByDefault_);
      if (!next.isUnchanged) next.job.storeWith(std::move(next.changes), *chosen, last.txid);
      announce(conf, context);
      job_ = std::move(next.job);
    } catch (...) {
      chosen->close();
      throw;
    }
    last.shape = job_.shape();
    store = chosen;
  }

  LoadedCommit lastFor(const std::string& component) const {
    LoadedCommit loaded{{job_.identity, job_.topology, address_, last.txid}};
    loaded.isByDefault = isByDefault_;
    loaded.acceptsOutputs = job_.outputsAcceptedAt == last.txid;
    loaded.oldPositions = job_.oldPositions;
    loaded.isRescaled = job_.rescaledAt == last.txid;
    const auto described = job_.components.find(component);
    if (described == job_.components.end()) return loaded;
    // With as many tasks as before the guess, each entry is back where it was.
    const auto tasksBeforeGuess = [&, &own = described->second](TableKind table) {
      const int tasks = own.tables[table].tasksBeforeGuess;
      return tasks == own.tasks ? 0 : tasks;
    };
    loaded.userTasksBeforeGuess = tasksBeforeGuess(kUserTable);
    loaded.runtimeTasksBeforeGuess = tasksBeforeGuess(kRuntimeTable);
    return loaded;
  }

  TaskMutex mutex;
  const std::shared_ptr<StateProvider> memory = memoryStateProvider();
  std::shared_ptr<StateStore> store;
  std::atomic<int> users{0};  // Counted before the lock is asked for, so that the last to leave need not wait.
  StateProvider::Commit last;

 private:
  // Nothing else tells a user of a file that the program has not named, so that is said at the default log level.
  void announce(const Config& conf, TopologyContext& context) {
    if (address_.empty() || address_ == announced_) return;
    announced_ = address_;
    const std::string news =
        text::cat("keeps its state in ", text::quote(address_), ", and ",
                  last.txid < 0 ? "starts afresh" : text::cat("resumes from checkpoint ", last.txid));
    if (isByDefault_ && keys::setting(conf, keys::kLogLevel) == Value("warn")) {
      std::cerr << text::cat("teacup: topology ", conf.get(keys::kName).toString(), " ", news, "\n");
    } else {
      context.log(LogLevel::Info, "the topology " + news);
    }
  }

  JobDescription job_;
  std::string address_;
  std::string announced_;
  bool isByDefault_ = false;
};

StateStorage::StateStorage(const Config& conf, TopologyContext& context) : context_(context) {
  if (!context.runtime().isDistributed()) {
    shared_ = context.shared<SharedStorage>(SharedStorage::kKey);
  } else if (const int keeper = keeperOfStorage(conf, context); keeper != context.getThisTaskId()) {
    remote_ = std::make_unique<RemoteStorage>(context, keeper);
    return;
  } else {
    // The process has one topology, and outlives the task.
    static const auto kOfThisProcess = std::make_shared<SharedStorage>();
    shared_ = kOfThisProcess;
    serveStorage(context, *this);
  }
  ++shared_->users;
  try {
    const TaskMutex::Lock lock(shared_->mutex, context_);
    if (!shared_->store) shared_->open(conf, context);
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
  if (remote_ || closed_) return;
  closed_ = true;
  if (shared_->users.fetch_sub(1) > 1) return;
  const TaskMutex::Lock lock(shared_->mutex, context_);
  if (shared_->users != 0 || !shared_->store) return;
  const std::shared_ptr<StateStore> store = std::move(shared_->store);
  store->close();
}

LoadedCommit StateStorage::load(const StateOwner& task, const EntryVisitor& visitUsers,
                                const EntryVisitor& visitRuntimes) {
  if (remote_) return remote_->load(task, visitUsers, visitRuntimes);
  const TaskMutex::Lock lock(shared_->mutex, context_);
  if (visitUsers) shared_->store->scan(task, visitUsers);
  if (visitRuntimes) shared_->store->scan(runtimeOwner(task), visitRuntimes);
  return shared_->lastFor(task.component);
}

void StateStorage::commit(const StoreChanges& changes) {
  const TaskMutex::Lock lock(shared_->mutex, context_);
  shared_->store->store({shared_->last.txid + 1, shared_->last.shape}, changes);
  ++shared_->last.txid;
  context_.runtime().checkpoints().noteCheckpoint(shared_->last.txid);
}

void StateStorage::write(StoreChanges changes) {
  if (remote_) {
    remote_->write(std::move(changes));
    return;
  }
  const TaskMutex::Lock lock(shared_->mutex, context_);
  shared_->store->store(shared_->last, changes);
}

bool haveSameState(const TopologyLayout& a, const TopologyLayout& b) {
  return descriptionOf(a.topology(), a.conf()) == descriptionOf(b.topology(), b.conf());
}

void checkStoredState(const StormTopology& topology, const Config& conf, const SharedLookUp& shared) {
  auto [provider, isByDefault] = locateState(topology, conf);
  if (!provider && shared) {
    const auto make = [] { return std::make_shared<SharedStorage>(); };
    const std::string key = TopologyContext::sharedKey<SharedStorage>(SharedStorage::kKey);
    provider = std::static_pointer_cast<SharedStorage>(shared(key, make))->memory;
  }
  if (!provider || componentsWithState(topology, conf).empty()) return;
  const OpenStore store(provider, OpenStore::Mode::Read);
  Resumption::plan(*store, store.last(), topology, descriptionOf(topology, conf), isByDefault);
}

}  // namespace teacup
