#include "host/external_call_queue.hpp"

#include "values/value_access.hpp"

namespace teacup {

// The task's own next emit has to follow all that waits here, so normally that is little. A task that is not backed
// up takes its calls as soon as its own call returns. If that call is waiting for this very thread, to join it say,
// holding the thread for good would be a deadlock. So the limits then give: at once to the setting, and then
// slowly.
void ExternalCallQueue::awaitRoom(std::unique_lock<std::mutex>& lock) {
  static constexpr std::size_t kUsualCalls = 512;
  const auto patience = [this] { return std::chrono::milliseconds(stretch_ == 0 ? 5 : 1000); };
  const auto hasRoom = [this] {
    const std::size_t calls = stretch_ == 0 ? std::min(limits_.calls, kUsualCalls) : limits_.calls * stretch_;
    return !open_ || unlimited_ ||
           (posted_.size() < calls && postedBytes_ < limits_.bytes * std::max<std::size_t>(1, stretch_));
  };
  if (hasRoom() || !driver_.callerMayBlock()) return;
  while (true) {
    const std::size_t stretchBefore = stretch_;
    if (room_.wait_for(lock, patience(), hasRoom)) return;
    if (report_.backedUp.load(std::memory_order_relaxed) || stretch_ != stretchBefore) continue;
    ++stretch_;
    if (stretch_ == 1) continue;
    warnings_.warn(driver_, "calls pile up", [] {
      return "another thread's calls of its collector are piling up, since they take effect only between the "
             "task's own calls, and one of those has not returned for a second";
    });
  }
}

void ExternalCallQueue::push(Call call, std::size_t bytes, std::unique_lock<std::mutex>& lock) {
  constexpr std::size_t kBytesOfACall = 256;
  if (!open_) return;
  posted_.push_back(std::move(call));
  postedBytes_ += kBytesOfACall + bytes;
  hasCalls_.store(true, std::memory_order_relaxed);
  lock.unlock();
  driver_.notify();
}

void ExternalCallQueue::post(Call call, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  awaitRoom(lock);
  push(std::move(call), bytes, lock);
}

TaskIds ExternalCallQueue::emit(const Destination& to, ValuesView values, const Value& messageId,
                                const std::function<Call(const Route&)>& deliver) {
  thread_local std::vector<int> receivers;
  std::size_t bytes = values.size_bytes() + ValueAccess::heldBytes(messageId);
  for (const Value& value : values) bytes += ValueAccess::heldBytes(value);
  std::unique_lock lock(mutex_);
  awaitRoom(lock);
  if (!open_) return {};
  if (!router_) router_.emplace(component_, task_, cluster_, seed_);
  const Route route = router_->route(to, values);
  receivers.assign(route.tasks.begin(), route.tasks.end());
  push(deliver(route), bytes, lock);
  return {receivers};
}

void ExternalCallQueue::open(Limits limits, std::uint64_t seed) {
  const std::scoped_lock lock(mutex_);
  open_ = true;
  unlimited_ = false;
  limits_ = limits;
  seed_ = seed;
}

void ExternalCallQueue::relocate(ClusterView cluster) {
  const std::scoped_lock lock(mutex_);
  cluster_ = std::move(cluster);
  router_.reset();
}

void ExternalCallQueue::liftLimits() {
  const std::scoped_lock lock(mutex_);
  unlimited_ = true;
  room_.notify_all();
}

void ExternalCallQueue::close() {
  taken_.clear();
  nextTaken_ = 0;
  running_ = false;  // The call that was running them may have been abandoned.
  std::vector<Call> dropped;
  const std::scoped_lock lock(mutex_);
  open_ = false;
  dropped.swap(posted_);
  postedBytes_ = 0;
  hasCalls_.store(false, std::memory_order_relaxed);
  room_.notify_all();
}

void ExternalCallQueue::runAll() {
  if (running_) return;
  if (nextTaken_ != taken_.size()) runTaken(nullptr);
  runTaken(nullptr);
}

void ExternalCallQueue::runSome(const std::atomic<bool>& pause) { runTaken(&pause); }

void ExternalCallQueue::runTaken(const std::atomic<bool>* pause) {
  if (nextTaken_ == taken_.size()) {
    taken_.clear();
    nextTaken_ = 0;
    const std::scoped_lock lock(mutex_);
    taken_.swap(posted_);
    postedBytes_ = 0;
    stretch_ = 0;
    room_.notify_all();
  }
  struct ClearOnExit {
    bool& flag;
    ~ClearOnExit() { flag = false; }
  };
  running_ = true;
  const ClearOnExit clearRunning{running_};
  while (nextTaken_ != taken_.size()) {
    const Call call = std::exchange(taken_[nextTaken_], nullptr);
    ++nextTaken_;
    call();
    if (pause != nullptr && pause->load(std::memory_order_relaxed)) break;
  }
  const std::scoped_lock lock(mutex_);
  hasCalls_.store(nextTaken_ != taken_.size() || !posted_.empty(), std::memory_order_relaxed);
}

}  // namespace teacup
