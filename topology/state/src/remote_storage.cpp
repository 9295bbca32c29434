#include "remote_storage.hpp"

#include <teacup/errors.hpp>

#include "change_encoding.hpp"
#include "components/wrappers.hpp"
#include "services/message_service.hpp"
#include "state/checkpoint_barrier.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"

namespace teacup {
namespace {

// After its topic, each message has the life of the task that asks, and the number of its request.
/// …, component, index, whether to load the task's entries, and whether the runtime's
constexpr std::string_view kLoadTopic = "load state";
/// …, and for each change: component, index, and the change
constexpr std::string_view kWriteTopic = "write state";
/// For a load: …, txid, the number of the task's entries, and the keys and values of those and then of the
/// runtime's
constexpr std::string_view kStorageAnswerTopic = "state";
/// In place of the txid, for a load that has been answered before. It follows that answer, so that one was lost.
constexpr std::string_view kLoadedBefore = "answered";
constexpr std::size_t kStorageHeader = 3;
constexpr std::size_t kValuesOfOwner = 2;

struct StorageRequests {
  std::int64_t life = 0, last = 0;
};

StateOwner ownerAt(std::span<const Value> values) {
  return {std::string(values[0].asString()), static_cast<int>(values[1].asLong())};
}

}  // namespace

int keeperOfStorage(const Config& conf, const TopologyContext& context) {
  const StormTopology& topology = context.getRawTopology();
  const auto isStateful = [&](const std::string& id) { return topology.find(id)->traits.has<marks::Stateful>(); };
  if (isExactlyOnce(conf) || std::ranges::any_of(topology.componentIds(), isStateful))
    return context.getComponentTasks(kCheckpointSpout).front();
  for (const auto& [id, spout] : topology.spouts) {
    if (spout.traits.has<marks::UsesStorage>()) return context.getComponentTasks(id).front();
  }
  throw Error("no task of this topology keeps state");
}

void serveStorage(TopologyContext& context, StateStorage& storage) {
  detail::OperatorRuntime& runtime = context.runtime();
  runtime.messages().onMessage(
      kLoadTopic, [&, answered = std::map<int, Value>()](int task, const ValueList& request) mutable {
        if (const Value id = Value::list({request[1], request[2]}); std::exchange(answered[task], id) == id)
          return runtime.messages().send(task, {kStorageAnswerTopic, request[1], request[2], kLoadedBefore});
        ValueList answer{kStorageAnswerTopic, request[1], request[2], nullptr, nullptr};
        const StateStorage::Add addRuntimes = [&](Value key, Value value) {
          answer.push_back(std::move(key));
          answer.push_back(std::move(value));
        };
        std::int64_t tasks = 0;
        const StateStorage::Add addTasks = [&](Value key, Value value) {
          ++tasks;
          addRuntimes(std::move(key), std::move(value));
        };
        const std::span<const Value> arguments = std::span(request).subspan(kStorageHeader);
        const std::int64_t txid = storage.load(ownerAt(arguments), arguments[2].asBool() ? addTasks : nullptr,
                                               arguments[3].asBool() ? addRuntimes : nullptr);
        answer[kStorageHeader] = txid;
        answer[kStorageHeader + 1] = tasks;
        runtime.messages().send(task, std::make_shared<const ValueList>(std::move(answer)));
      });
  runtime.messages().onMessage(
      kWriteTopic, [&, written = std::map<int, StorageRequests>()](int task, const ValueList& request) mutable {
        // A copy that comes late must not undo a later write.
        if (StorageRequests& known = written[task];
            known.life != request[1].asLong() || known.last < request[2].asLong()) {
          StateChanges changes;
          std::span<const Value> rest = std::span(request).subspan(kStorageHeader);
          while (!rest.empty()) {
            changes[ownerAt(rest)].push_back(readChange(rest.subspan(kValuesOfOwner)));
            rest = rest.subspan(kValuesOfOwner + kValuesOfChange);
          }
          storage.write(changes);
          known = {request[1].asLong(), request[2].asLong()};
        }
        runtime.messages().send(task, {kStorageAnswerTopic, request[1], request[2]});
      });
}

detail::Message RemoteStorage::ask(std::string_view topic, ValueList arguments) {
  constexpr std::chrono::seconds kLook{1}, kLongestPatience{8};
  detail::OperatorRuntime& runtime = context_.runtime();
  auto& requests = runtime.local<StorageRequests>();
  if (requests.life == 0) requests.life = drawLife(context_);
  arguments.insert(arguments.begin(), {topic, requests.life, ++requests.last});
  const auto request = std::make_shared<const ValueList>(std::move(arguments));
  for (std::chrono::seconds patience = kLook;; patience = std::min(2 * patience, kLongestPatience)) {
    runtime.messages().send(keeper_, request);
    for (const TimePoint again = after(context_.now(), patience); context_.now() < again;) {
      auto answer = runtime.messages().await(kStorageAnswerTopic, kLook);
      if (answer && (*answer)[1] == (*request)[1] && (*answer)[2] == (*request)[2]) return answer;
      if (!answer && context_.isStopping()) return nullptr;
    }
  }
}

std::int64_t RemoteStorage::load(const StateOwner& task, const StateStorage::Add& addTasks,
                                 const StateStorage::Add& addRuntimes) {
  detail::Message answer;
  while (!answer || (*answer)[kStorageHeader] == Value(kLoadedBefore)) {
    answer = ask(kLoadTopic, {task.component, task.taskIndex, addTasks != nullptr, addRuntimes != nullptr});
    if (!answer) throw Error("it was stopped while it was loading its state");
  }
  std::int64_t tasks = (*answer)[kStorageHeader + 1].asLong();
  for (auto rest = std::span(*answer).subspan(kStorageHeader + 2); !rest.empty(); rest = rest.subspan(2))
    (tasks-- > 0 ? addTasks : addRuntimes)(rest[0], rest[1]);
  return (*answer)[kStorageHeader].asLong();
}

void RemoteStorage::write(const StateChanges& changes) {
  ValueList arguments;
  for (const auto& [owner, changed] : changes) {
    for (const auto& [key, value] : changed) {
      arguments.insert(arguments.end(), {owner.component, owner.taskIndex});
      appendChange(arguments, key, value ? &*value : nullptr);
    }
  }
  ask(kWriteTopic, std::move(arguments));
}

}  // namespace teacup
