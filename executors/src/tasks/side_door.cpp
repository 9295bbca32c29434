#include "executors/src/tasks/side_door.hpp"

namespace teacup {

void SideDoor::push(Call call, std::unique_lock<std::mutex>& lock) {
  if (!open_) return;
  calls_.push_back(std::move(call));
  hasCalls_.store(true, std::memory_order_relaxed);
  lock.unlock();
  network_.mailbox(task_).doorbell().ring();
}

void SideDoor::post(Call call) {
  std::unique_lock lock(mutex_);
  push(std::move(call), lock);
}

TaskIds SideDoor::emit(const Destination& to, ValuesView values, const std::function<Call(const Route&)>& deliver) {
  thread_local std::vector<int> receivers;
  std::unique_lock lock(mutex_);
  // Another task's fiber must not block its thread, which this task may need.
  if (Strand::current() == nullptr)
    room_.wait(lock, [this] { return !open_ || emits_.load(std::memory_order_relaxed) < cap_; });
  if (!open_) return {};
  if (!router_) router_.emplace(network_, placement_, task_, seed_);
  const Route route = router_->route(to, values);
  receivers.assign(route.tasks.begin(), route.tasks.end());
  emits_.fetch_add(1, std::memory_order_relaxed);
  push(deliver(route), lock);
  return {receivers};
}

void SideDoor::open(std::size_t cap, std::uint64_t seed) {
  const std::scoped_lock lock(mutex_);
  open_ = true;
  cap_ = cap;
  seed_ = seed;
}

void SideDoor::relocate(std::shared_ptr<const Placement> placement) {
  const std::scoped_lock lock(mutex_);
  placement_ = std::move(placement);
  router_.reset();
}

void SideDoor::liftCap() {
  const std::scoped_lock lock(mutex_);
  cap_ = SIZE_MAX;
  room_.notify_all();
}

void SideDoor::close() {
  std::vector<Call> dropped;
  const std::scoped_lock lock(mutex_);
  open_ = false;
  dropped.swap(calls_);
  hasCalls_.store(false, std::memory_order_relaxed);
  room_.notify_all();
}

void SideDoor::runCalls() {
  std::vector<Call> calls;
  {
    const std::scoped_lock lock(mutex_);
    calls.swap(calls_);
    hasCalls_.store(false, std::memory_order_relaxed);
  }
  for (const Call& call : calls) call();
}

void SideDoor::admitMore() {
  if (emits_.load(std::memory_order_relaxed) == 0) return;
  const std::scoped_lock lock(mutex_);
  emits_.store(0, std::memory_order_relaxed);
  room_.notify_all();
}

}  // namespace teacup
