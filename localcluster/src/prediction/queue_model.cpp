#include "prediction/queue_model.hpp"

#include <teacup/config/keys.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <cmath>
#include <deque>
#include <queue>

#include "control/assignment.hpp"
#include "prediction/model_gate.hpp"
#include "routing/router.hpp"
#include "transport/gate_limits.hpp"

namespace teacup::prediction {
namespace {

class QueueModel {
 public:
  QueueModel(const TopologyLayout& layout, const ComponentModels& models, const ClusterModel& cluster,
             const Load& load)
      : layout_(layout), cluster_(cluster), load_(load), tasks_(static_cast<std::size_t>(layout.taskCount()) + 1) {
    workers_.assign(static_cast<std::size_t>(cluster.workers), {cluster.coresPerWorker.value_or(INT32_MAX)});
    const auto placement = std::make_shared<const Placement>(layout, placeComponents(models));
    const auto isOverloaded = [this](int task) { return taskAt(task).gate->isOverHalfFull(); };
    const Gate::Limits common = commonGateLimits(layout);
    for (const Component& component : components_) {
      const Gate::Limits limits = gateLimitsOf(layout, component.layout, common);
      for (const int id : component.layout.tasks) {
        taskAt(id).gate.emplace(limits, load.tracked);
        taskAt(id).router.emplace(component.layout, id, ClusterView{placement, isOverloaded}, random_.next());
      }
    }
    trees_.reserve(load.tuples);
    latencies_.reserve(load.tuples);
  }

  Outcome run() && {
    for (Executor& executor : executors_) {
      if (executor.isSpout()) drawNextArrival(executor);
      wake(executor);
    }
    while (!events_.empty()) {
      const Event event = events_.top();
      events_.pop();
      now_ = event.time;
      if (event.executor != nullptr) {
        goOn(*event.executor);
      } else {
        receive(event.way->front());
        event.way->pop_front();
      }
    }
    Outcome outcome{.length = lastDoneAt_, .latency = {percentile(0.5), percentile(0.99)}};
    for (const Executor& executor : executors_) outcome.executors.push_back(executor.outcome);
    return outcome;
  }

 private:
  struct Stream {
    const StreamLayout& layout;
    const StreamModel& model;
    std::size_t emitted = 0;
    std::size_t nextValue = 0;
  };
  struct Component {
    const ComponentLayout& layout;
    const ComponentModel& model;
    std::vector<Stream> streams = {};
    /// A spout has yet to emit this many tuples.
    std::size_t left = 0;
  };
  struct Executor {
    enum class State { Idle, AwaitsArrival, AwaitsCore, Computes, Waits };

    bool isSpout() const { return component.model.share > 0; }

    Component& component;
    std::span<const int> tasks;
    ExecutorOutcome outcome;
    State state = State::Idle;
    std::deque<Transfer> queue = {};
    Transfer input = {};
    /// These leave when the input is done.
    std::vector<int> receivers = {};
    Seconds turnStart{};
    /// This many gates hold it back.
    int holds = 0;
    boost::unordered_flat_map<int, std::unique_ptr<Gate::Account>> accounts = {};
    /// A spout may have this many more tuples pending.
    std::int64_t room = INT64_MAX;
    Seconds nextArrival{};
  };
  struct Task {
    Executor* executor = nullptr;
    std::optional<Router> router;
    std::optional<ModelGate> gate;
    std::vector<std::pair<Executor*, const Gate::Account*>> heldSenders;
  };
  struct Worker {
    int freeCores;
    std::deque<Executor*> waiting = {};
  };
  /// A spout's tuple, with all that stem from it.
  struct Tree {
    Seconds start;
    Executor* spout;
    std::uint32_t open;
  };
  struct Event {
    Seconds time;
    /// Either an executor goes on, or the oldest of the transfers on a way arrives.
    Executor* executor;
    std::deque<Transfer>* way = nullptr;
    bool operator>(const Event& other) const { return time > other.time; }
  };

  Task& taskAt(int id) { return tasks_[static_cast<std::size_t>(id)]; }
  Worker& workerOf(const Executor& executor) { return workers_[static_cast<std::size_t>(executor.outcome.worker)]; }

  /// Deals the executors out to the workers in turn, and returns the worker of each task.
  std::vector<int> placeComponents(const ComponentModels& models) {
    std::vector<int> workerOfTask(tasks_.size(), -1);
    for (const ComponentLayout& layout : layout_.components()) {
      if (!models.contains(layout.id)) continue;
      Component& component = addComponent(layout, models.at(layout.id));
      for (const ExecutorRange& range : spreadTasks(layout, layout.executors)) {
        const auto first = static_cast<std::size_t>(range.firstTask - layout.tasks.front());
        const Executor& executor = addExecutor(component, std::span(layout.tasks).subspan(first, range.size()));
        for (const int task : executor.tasks)
          workerOfTask[static_cast<std::size_t>(task)] = executor.outcome.worker;
      }
    }
    return workerOfTask;
  }

  Component& addComponent(const ComponentLayout& layout, const ComponentModel& model) {
    Component& component = components_.emplace_back(Component{layout, model});
    component.left = static_cast<std::size_t>(std::llround(model.share * static_cast<double>(load_.tuples)));
    for (const auto& [name, stream] : model.streams) {
      component.streams.push_back({*layout.outputs[layout.outputIndex(name)], stream});
    }
    return component;
  }

  Executor& addExecutor(Component& component, std::span<const int> tasks) {
    const int worker = static_cast<int>(executors_.size() % workers_.size());
    Executor& executor = executors_.emplace_back(Executor{component, tasks, {&component.layout, worker}});
    const Value pending = component.layout.conf->get(keys::kMaxSpoutPending);
    if (load_.tracked && !pending.isNull()) executor.room = pending.asLong() * std::ssize(tasks);
    for (const int task : tasks) taskAt(task).executor = &executor;
    return executor;
  }

  void drawNextArrival(Executor& spout) {
    if (!load_.rate || spout.component.left == 0) return;
    const double rate = *load_.rate * spout.component.model.share / spout.component.layout.executors;
    spout.nextArrival += Seconds(-std::log(1 - random_.fraction()) / rate);
  }

  bool hasWork(const Executor& executor) const {
    if (executor.holds > 0) return false;
    if (!executor.isSpout()) return !executor.queue.empty();
    return executor.component.left > 0 && executor.room > 0 && executor.nextArrival <= now_;
  }

  /// Has an idle executor begin its next tuple, if it has one.
  void wake(Executor& executor) {
    if (executor.state != Executor::State::Idle) return;
    if (!hasWork(executor)) {
      if (executor.nextArrival > now_) schedule(executor, Executor::State::AwaitsArrival, executor.nextArrival);
      return;
    }
    takeInput(executor);
    Worker& worker = workerOf(executor);
    if (worker.freeCores == 0) {
      executor.state = Executor::State::AwaitsCore;
      worker.waiting.push_back(&executor);
      return;
    }
    --worker.freeCores;
    executor.turnStart = now_;
    compute(executor);
  }

  void schedule(Executor& executor, Executor::State state, Seconds until) {
    executor.state = state;
    events_.push({until, &executor});
  }

  void takeInput(Executor& executor) {
    if (!executor.isSpout()) {
      executor.input = executor.queue.front();
      executor.queue.pop_front();
      return;
    }
    const int task = executor.tasks[executor.outcome.executed % executor.tasks.size()];
    executor.input = {static_cast<std::uint32_t>(trees_.size()), task};
    trees_.push_back({load_.rate ? executor.nextArrival : now_, &executor, 1});
    --executor.room;
    --executor.component.left;
    drawNextArrival(executor);
  }

  void compute(Executor& executor) {
    executor.receivers.clear();
    for (Stream& stream : executor.component.streams) {
      const double fanOut = stream.model.fanOut;
      auto emits = static_cast<std::size_t>(fanOut);
      if (fanOut > static_cast<double>(emits) && random_.fraction() < fanOut - static_cast<double>(emits)) ++emits;
      for (; emits > 0; --emits) route(executor, stream);
    }
    Seconds cost = executor.component.model.cost.draw(random_);
    for (const int receiver : executor.receivers) {
      if (!crosses(executor, receiver)) continue;
      cost += cluster_.crossingCost;
      ++executor.outcome.crossings;
    }
    executor.outcome.transfers += executor.receivers.size();
    executor.outcome.computing += cost;
    schedule(executor, Executor::State::Computes, now_ + cost);
  }

  void route(Executor& executor, Stream& stream) {
    const std::size_t width = stream.layout.origin.fields.size();
    if (stream.nextValue == stream.model.values.size()) stream.nextValue = 0;
    const ValuesView values(stream.model.values.subspan(stream.nextValue, width));
    stream.nextValue += width;
    Destination to{stream.layout.origin.stream};
    if (stream.layout.direct && stream.layout.subscriptions.empty()) return;
    if (stream.layout.direct) {
      const std::vector<Subscription>& subscribers = stream.layout.subscriptions;
      const std::vector<int>& tasks = subscribers[stream.emitted % subscribers.size()].target->tasks;
      to.directTask = tasks[stream.emitted / subscribers.size() % tasks.size()];
    }
    for (const int receiver : taskAt(executor.input.receiver).router->route(to, values).tasks) {
      if (taskAt(receiver).executor == nullptr) continue;
      executor.receivers.push_back(receiver);
      if (load_.onSend) load_.onSend(stream.emitted, receiver);
    }
    ++stream.emitted;
  }

  bool crosses(const Executor& sender, int receiver) {
    return taskAt(receiver).executor->outcome.worker != sender.outcome.worker;
  }

  /// The executor has computed, or has waited, for as long as it had to.
  void goOn(Executor& executor) {
    const bool hasCore = executor.state == Executor::State::Computes;
    const Seconds wait = hasCore ? executor.component.model.wait.draw(random_) : Seconds();
    if (wait > Seconds()) {
      executor.outcome.waiting += wait;
      schedule(executor, Executor::State::Waits, now_ + wait);
      releaseCore(workerOf(executor));
      return;
    }
    if (executor.state != Executor::State::AwaitsArrival) finishInput(executor);
    const bool mayKeepCore = workerOf(executor).waiting.empty() || now_ - executor.turnStart < kTurnOnAThread;
    if (hasCore && mayKeepCore && hasWork(executor)) {
      takeInput(executor);
      compute(executor);
      return;
    }
    if (hasCore) releaseCore(workerOf(executor));
    executor.state = Executor::State::Idle;
    wake(executor);
  }

  void releaseCore(Worker& worker) {
    if (worker.waiting.empty()) {
      ++worker.freeCores;
      return;
    }
    Executor& next = *worker.waiting.front();
    worker.waiting.pop_front();
    next.turnStart = now_;
    compute(next);
  }

  void finishInput(Executor& executor) {
    ++executor.outcome.executed;
    const std::uint32_t tree = executor.input.tree;
    trees_[tree].open += static_cast<std::uint32_t>(executor.receivers.size());
    for (const int receiver : executor.receivers) send(executor, {tree, receiver});
    if (!executor.isSpout()) leaveGate(executor.input);
    --trees_[tree].open;
    if (trees_[tree].open > 0) return;
    latencies_.push_back(now_ - trees_[tree].start);
    lastDoneAt_ = now_;
    if (!load_.tracked) return;
    post({tree, trees_[tree].spout->tasks.front()}, answers_, load_.answerDelay);
  }

  void send(Executor& sender, Transfer transfer) {
    Task& receiver = taskAt(transfer.receiver);
    receiver.gate->enter(transfer, now_);
    // Senders that waited for each other in a cycle would wait for ever.
    if (!sender.component.layout.stage.sharesCycleWith(receiver.executor->component.layout.stage)) {
      std::unique_ptr<Gate::Account>& account = sender.accounts[transfer.receiver];
      if (!account) account = std::make_unique<Gate::Account>(releases_);
      const bool wasHeld = Gate::holdsBack(*account);
      if (receiver.gate->charge(*account) && !wasHeld) {
        ++sender.holds;
        receiver.heldSenders.emplace_back(&sender, account.get());
      }
    }
    post(transfer, crossings_, crosses(sender, transfer.receiver) ? cluster_.crossingDelay : Seconds());
  }

  void post(const Transfer& transfer, std::deque<Transfer>& way, Seconds delay) {
    if (delay == Seconds()) {
      receive(transfer);
      return;
    }
    way.push_back(transfer);
    events_.push({now_ + delay, nullptr, &way});
  }

  /// What a spout receives is the answer for one of its trees.
  void receive(const Transfer& transfer) {
    Executor& executor = *taskAt(transfer.receiver).executor;
    if (executor.isSpout()) {
      ++executor.room;
    } else {
      executor.queue.push_back(transfer);
    }
    wake(executor);
  }

  void leaveGate(const Transfer& transfer) {
    Task& task = taskAt(transfer.receiver);
    const std::uint64_t releases = releases_.raised();
    task.gate->leave(transfer, now_);
    if (releases_.raised() == releases) return;
    for (const auto& [sender, account] : std::exchange(task.heldSenders, {})) {
      if (Gate::holdsBack(*account)) {
        task.heldSenders.emplace_back(sender, account);
      } else {
        --sender->holds;
        wake(*sender);
      }
    }
  }

  Seconds percentile(double fraction) {
    if (latencies_.empty()) return {};
    const auto place = latencies_.begin() + std::llround(fraction * static_cast<double>(latencies_.size() - 1));
    std::nth_element(latencies_.begin(), place, latencies_.end());
    return *place;
  }

  const TopologyLayout& layout_;
  const ClusterModel& cluster_;
  const Load& load_;
  Random random_{1};
  std::deque<Component> components_;
  std::deque<Executor> executors_;
  std::vector<Task> tasks_;
  std::vector<Worker> workers_;
  std::vector<Tree> trees_;
  std::vector<Seconds> latencies_;
  /// All transfers on one of these two ways take equally long, so they arrive in order.
  std::deque<Transfer> crossings_;
  std::deque<Transfer> answers_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  /// A gate raises this whenever it lets a sender go on.
  WorkSignal releases_;
  Seconds now_{};
  Seconds lastDoneAt_{};
};

}  // namespace

Traffic Outcome::trafficOf(std::string_view component) const {
  Traffic traffic;
  double inputsOfBusiest = 0;
  int count = 0;
  for (const ExecutorOutcome& executor : executors) {
    if (executor.component->id != component) continue;
    const auto inputs = static_cast<double>(executor.executed);
    traffic.inputs += inputs;
    traffic.crossings += static_cast<double>(executor.crossings);
    inputsOfBusiest = std::max(inputsOfBusiest, inputs);
    ++count;
  }
  if (traffic.inputs > 0) traffic.imbalance = inputsOfBusiest * count / traffic.inputs;
  return traffic;
}

Outcome simulate(const TopologyLayout& layout, const ComponentModels& components, const ClusterModel& cluster,
                 const Load& load) {
  return QueueModel(layout, components, cluster, load).run();
}

}  // namespace teacup::prediction
