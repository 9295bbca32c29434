#include "executors/src/tasks/task_context.hpp"

#include <teacup/runtime/clock.hpp>
#include <teacup/text.hpp>

#include <thread>

namespace teacup {

/// Lets a waker outlive its task.
struct TaskContext::Link {
  std::mutex mutex;
  TaskContext* context = nullptr;
};

TaskContext::TaskContext(Environment& environment, Task& task, TaskReport& report, Observer& observer)
    : TopologyContext(environment.layout, task.id()),
      environment_(environment),
      task_(task),
      report_(report),
      observer_(observer) {}

TaskContext::~TaskContext() { reset(); }

void TaskContext::start(std::shared_ptr<const Config> conf, std::uint64_t seed) {
  conf_ = std::move(conf);
  random_ = Random(seed);
}

void TaskContext::reset() {
  timers_.clear();
  flushers_.clear();
  report_.wantsFlush = false;
  if (const std::shared_ptr<Link> link = std::move(link_)) {
    const std::scoped_lock lock(link->mutex);
    link->context = nullptr;
  }
}

void TaskContext::schedule(Duration delay, std::function<void()> callback) {
  timers_.emplace(after(now(), delay), std::move(callback));
}

void TaskContext::onFlush(std::function<void(FlushReason)> callback) {
  flushers_.push_back(std::move(callback));
  report_.wantsFlush = true;
}

void TaskContext::flush(FlushReason reason) {
  for (const auto& flusher : std::vector(flushers_)) flusher(reason);
}

TaskWaker TaskContext::waker() {
  if (!link_) {
    link_ = std::make_shared<Link>();
    link_->context = this;
  }
  return [link = link_] {
    const std::scoped_lock lock(link->mutex);
    if (link->context == nullptr) return;
    link->context->woken_ = true;
    link->context->task_.mailbox().doorbell().ring();
  };
}

void TaskContext::awaitWake() {
  task_.suspend(kNever, [this] { return takeWake(); });
}

void TaskContext::log(LogLevel level, std::string_view message) {
  if (environment_.log.enabled(level))
    environment_.log.write(level, text::cat(environment_.layout.label(task_.id()), ": ", message));
}

void TaskContext::addTaskHook(std::unique_ptr<ITaskHook> hook) {
  hook->prepare(*conf_, *this);
  observer_.addHook(std::move(hook));
}

TimePoint now() {
  return Task::current() != nullptr ? Task::current()->scheduler().now() : std::chrono::system_clock::now();
}

void sleep(Duration length) {
  Task* task = Task::current();
  if (task == nullptr) return std::this_thread::sleep_for(length);
  task->suspend(after(task->scheduler().now(), length), [] { return false; });
}

}  // namespace teacup
