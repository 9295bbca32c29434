#include "bridge/serve.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <pthread.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "bridge/bridged_task.hpp"
#include "bridge/metrics.hpp"
#include "bridge/wiring.hpp"
#include "rebuild.hpp"

namespace teacup::storm {
namespace {

std::atomic<bool> toldToEnd{false};  // Set by the signal handler. It orders nothing.

/// Finds the inboxes of this worker's tasks. A message that comes before its task has been added is lost.
class InboxRegistry {
 public:
  void add(int task, TaskInbox& inbox) {
    const std::scoped_lock lock(mutex_);
    inboxes_[task] = &inbox;
  }
  bool post(int task, const TaskMessage& message) {
    const std::scoped_lock lock(mutex_);
    const auto found = inboxes_.find(task);
    if (found == inboxes_.end()) return false;
    found->second->post(message);
    return true;
  }

 private:
  std::mutex mutex_;
  std::map<int, TaskInbox*> inboxes_;
};

/// Ends the process when the JVM has gone, because a worker that has died gets no cleanup.
[[noreturn]] void readMessages(Link& worker, const std::map<int, Link>& links, InboxRegistry& inboxes) {
  MessageAssembler assembler;
  while (std::optional<Link::Incoming> frame = worker.awaitNext()) {
    const auto receiver = frame->content.fixed<std::int32_t>();
    // A sender that does not know the receiver's worker sends the message to every worker.
    if (links.contains(receiver)) {
      const std::optional<TaskMessage> message = assembler.add(receiver, frame->content);
      if (message) inboxes.post(receiver, *message);
    }
    worker.pop();
  }
  ::_exit(1);
}

struct RunningTask {
  RunningTask(BridgedWorker& worker, int id, Link& link)
      : task(worker.layout.componentOf(id).role == ComponentLayout::Role::Spout ? bridgedSpout(worker, id, link)
                                                                                : bridgedBolt(worker, id, link)),
        metrics(worker.reporter, id, task->report()),
        stackBytes(
            static_cast<std::size_t>(keys::setting(*worker.layout.componentOf(id).conf, keys::kStackSize).asLong())
            << 10) {}

  void start() {
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, stackBytes);
    pthread_t thread{};
    const auto run = [](void* self) -> void* {
      static_cast<RunningTask*>(self)->task->run();
      static_cast<RunningTask*>(self)->hasEnded = true;
      return nullptr;
    };
    const int error = ::pthread_create(&thread, &attributes, run, this);
    ::pthread_attr_destroy(&attributes);
    if (error != 0) throw Error("cannot start a task's thread: " + std::generic_category().message(error));
  }

  std::unique_ptr<BridgedTask> task;
  MetricFeed metrics;
  std::size_t stackBytes;
  std::atomic<bool> hasEnded{false};
};

/// Returns when the worker has told the tasks to end, and they have.
void supervise(std::deque<RunningTask>& tasks) {
  constexpr std::chrono::milliseconds kNudges{5};
  TimePoint metricsAt;
  while (!toldToEnd || !std::ranges::all_of(tasks, [](const RunningTask& one) { return one.hasEnded.load(); })) {
    std::this_thread::sleep_for(kNudges);
    const TimePoint now = std::chrono::system_clock::now();
    for (RunningTask& running : tasks) {
      if (toldToEnd) {
        running.task->stop();
      } else {
        running.task->nudge(now);
      }
      if (now >= metricsAt) running.metrics.update();
    }
    if (now >= metricsAt) metricsAt = after(now, std::chrono::seconds(1));
  }
}

/// It ends the process, since a user's thread may still hold a tuple or a collector.
[[noreturn]] void serveTasks(const TopologyLayout& layout, const Value& hello, std::map<int, Link>& links,
                             Reporter& reporter, InboxRegistry& inboxes) {
  WorkerContext context{layout.id(), std::string(hello["worker"].asString()), {}};
  std::vector<int> workerOf(static_cast<std::size_t>(layout.taskCount()) + 1, 1);
  for (const ComponentLayout& component : layout.components()) {
    for (const int task : component.tasks) {
      if (links.contains(task)) context.tasks.push_back(task);
    }
  }
  std::ranges::sort(context.tasks);
  for (const int task : context.tasks) workerOf[static_cast<std::size_t>(task)] = 0;
  BridgedWorker worker{layout,
                       reporter,
                       Log(layout.id(), layout.conf()),
                       std::make_shared<Placement>(layout, std::move(workerOf)),
                       signalSenders(layout.topology()),
                       messageTimeoutIn(Config(hello["conf"].asMap())),
                       std::bind_front(&InboxRegistry::post, &inboxes)};
  std::vector<std::unique_ptr<IWorkerHook>> hooks;
  std::deque<RunningTask> tasks;
  try {
    for (const auto& makeHook : layout.topology().worker_hooks) {
      hooks.push_back(makeHook());
      hooks.back()->start(layout.conf(), context);
    }
    for (const int task : context.tasks) {
      if (layout.componentOf(task).role == ComponentLayout::Role::Acker) continue;
      const RunningTask& running = tasks.emplace_back(worker, task, links.at(task));
      inboxes.add(task, running.task->inbox());
    }
    for (RunningTask& task : tasks) task.start();
    supervise(tasks);
    for (const auto& hook : hooks) hook->shutdown();
  } catch (...) {
    reporter.die(0, "a worker could not start or stop: " + messageOf(std::current_exception()));
  }
  std::cout.flush();
  static_cast<void>(std::fflush(nullptr));
  ::_exit(0);
}

void prepareProcess() {
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGTERM, [](int) { toldToEnd = true; }));
  // A call of exit() is reported in the same form as a crash, so that the JVM finds the task.
  static_cast<void>(std::atexit([] {
    if (const ComponentHost* host = ComponentHost::current()) {
      std::cerr << text::cat("teacup: ", text::quote(host->getThisComponentId()), " (task ", host->getThisTaskId(),
                             ") of topology ", text::quote(host->getStormId()), " called exit()\n");
    }
    ::_exit(1);
  }));
}

}  // namespace

void serveOverBridge(const std::string& socket, const ProgramBody& body) {
  prepareProcess();
  Link worker(socket);
  std::optional<Link::Incoming> first = worker.awaitNext();
  if (!first) ::_exit(1);
  const Value hello = first->content.value();
  worker.pop();
  std::map<int, Link> links;
  for (const Value& task : hello["tasks"].asList()) links.try_emplace(static_cast<int>(task.asLong()), socket);

  Reporter reporter(worker);
  InboxRegistry inboxes;
  std::thread(readMessages, std::ref(worker), std::cref(links), std::ref(inboxes)).detach();
  Config conf(hello["conf"].asMap());
  conf.putAll(Config(conf.get(kReplacedSettings).asMap()));
  const auto serve = [&](const TopologyLayout& layout) { serveTasks(layout, hello, links, reporter, inboxes); };
  const std::string failure = rebuildAndServe(body, conf, hello["components"].asMap(), serve);
  reporter.die(0, failure);
}

}  // namespace teacup::storm
