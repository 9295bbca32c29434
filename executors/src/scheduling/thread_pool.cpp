#include "scheduling/thread_pool.hpp"

#include <teacup/random.hpp>

#include <boost/intrusive/list.hpp>

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "scheduling/fiber_runner.hpp"
#include "scheduling/fiber_thread.hpp"

namespace teacup {

class ThreadPool::PoolFiber final : public Fiber, public Timed, public boost::intrusive::list_base_hook<> {
 public:
  enum class State { Running, Notified, Parked };

  PoolFiber(ThreadPool& owner, FiberOptions options, TakeTurn takeTurn)
      : Fiber(owner.scheduler_),
        pool(owner),
        onHeld(std::move(options.onHeld)),
        random(owner.scheduler_.nextSeed()),
        runner(*this, options, std::move(takeTurn)) {}

  void wake(Waker waker) override {
    const State before = state.exchange(State::Notified);
    if (before == State::Parked) pool.enqueue(*this, waker);
  }
  bool tryClaim() override { return pool.tryClaim(*this); }
  void runNext() override { pool.runNext(*this); }
  void park(TimePoint until) override { runner.park({until, Resume::OnThisThread}); }
  std::size_t choose(std::size_t count, const DescribeAlternative& /*describe*/) override {
    return random.below(count);
  }
  using Fiber::makeCurrent;

  ThreadPool& pool;
  std::function<void(Duration)> onHeld;
  Random random;
  FiberRunner runner;
  std::shared_ptr<PoolFiber> self;  // This keeps it alive until its fiber ends.
  std::size_t chainLane = SIZE_MAX;
  // Whoever takes it out of Parked owns the fields below, and enqueues it.
  std::atomic<State> state{State::Parked};
  std::atomic<TimePoint> armed{kNever};  // This copy of its timer is cleared before the timer wakes it.
  /// Its timer stays with this lane, wherever it runs.
  Lane* timerLane = nullptr;
  Lane* home = nullptr;
  bool pinned = false;
};

/// One of the pool's threads, with its queue of fibers that are ready.
struct alignas(64) ThreadPool::Lane {
  /// Returns how many were ahead of it.
  std::size_t push(PoolFiber& fiber, bool first = false) {
    const std::scoped_lock lock(mutex);
    ready.insert(first ? ready.begin() : ready.end(), fiber);
    if (!fiber.pinned) ++stealable;
    return size.fetch_add(1);
  }
  PoolFiber* pop(bool stealing) {
    const std::atomic<std::size_t>& available = stealing ? stealable : size;
    if (available.load() == 0) return nullptr;
    const std::scoped_lock lock(mutex);
    const auto mayTake = [&](const PoolFiber& fiber) { return !stealing || !fiber.pinned; };
    const auto found = std::find_if(ready.begin(), ready.end(), mayTake);
    if (found == ready.end()) return nullptr;
    PoolFiber& fiber = *found;
    ready.erase(found);
    --size;
    if (!fiber.pinned) --stealable;
    return &fiber;
  }

  static inline thread_local Lane* current = nullptr;

  ThreadPool* pool = nullptr;
  std::size_t index = 0;
  std::thread thread;
  FiberThread* boost = nullptr;  // Only its own thread uses it.
  std::mutex mutex;
  boost::intrusive::list<PoolFiber> ready;
  std::atomic<std::size_t> size{0};
  std::atomic<std::size_t> stealable{0};

  // Each lane keeps a share of the timers, so that fibers which set them seldom wait for each other.
  std::mutex timersMutex;
  TimerQueue<PoolFiber> timers;
  std::atomic<TimePoint> firstTimer{kNever};  // This is a copy of the timers' first deadline.

  // The watchdog reads these. A finished fiber is taken out of `running` under the lane's lock, before it is freed.
  std::atomic<PoolFiber*> running{nullptr};
  std::atomic<std::uint64_t> runs{0};
  std::uint64_t runsSeen = 0;
  TimePoint seenAt;

  // The pool's lock guards these.
  std::condition_variable alarm;
  bool asleep = false;
  TimePoint wakeAt = kNever;
};

ThreadPool::ThreadPool(Scheduler& scheduler, std::size_t threads) : scheduler_(scheduler), lanes_(threads) {}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  for (std::size_t i = 0; i < started_; ++i) lanes_[i]->alarm.notify_one();
  for (std::size_t i = 0; i < started_; ++i) lanes_[i]->thread.join();
}

std::shared_ptr<Fiber> ThreadPool::spawn(FiberOptions options, TakeTurn takeTurn) {
  Lane* home = nullptr;
  {
    const std::scoped_lock lock(mutex_);
    if (started_ < lanes_.size() && started_ <= alive_) {
      auto lane = std::make_unique<Lane>();
      lane->pool = this;
      lane->index = started_;
      lane->thread = std::thread([this, started = lane.get()] { serve(*started); });
      lanes_[started_] = std::move(lane);
      ++started_;
    }
    home = lanes_[spawned_ % started_].get();
    ++spawned_;
  }
  const std::optional<double> placeInChain = options.placeInChain;
  auto fiber = std::make_shared<PoolFiber>(*this, std::move(options), std::move(takeTurn));
  if (placeInChain) {
    fiber->chainLane = static_cast<std::size_t>(*placeInChain * static_cast<double>(lanes_.size()));
    if (fiber->chainLane < started_) home = lanes_[fiber->chainLane].get();
  }
  fiber->self = fiber;
  fiber->home = home;
  fiber->timerLane = home;
  const std::scoped_lock lock(mutex_);
  ++alive_;
  return fiber;
}

void ThreadPool::serve(Lane& lane) {
  constexpr std::chrono::microseconds kBeforeSleeping{300};
  Lane::current = &lane;
  lane.boost = &FiberThread::current();
  lane.boost->setBell([this, &lane] { wakeSleeper(&lane, false); });
  do {
    while (PoolFiber* fiber = take(lane)) {
      // This thread may now be held for long, so a sleeper has to mind the timers.
      if (sleepers_.load() > 0 && earliest_.load() < firstSleeperWake_.load()) wakeSleeper(nullptr, true);
      runOnce(lane, *fiber);
    }
  } while (spin(kBeforeSleeping, [&] { return hasWorkFor(lane); }) || sleep(lane));
  lane.boost->setBell(nullptr);
}

ThreadPool::PoolFiber* ThreadPool::take(Lane& lane) {
  if (lane.boost->isDue()) lane.boost->poll();
  fireTimers();
  PoolFiber* fiber = lane.pop(false);
  // A fiber that moves leaves its cache behind, so work for this thread's own fibers gets a moment to arrive.
  constexpr std::chrono::microseconds kBeforeStealing{100};
  if (fiber == nullptr && spin(kBeforeStealing, [&] { return lane.size.load() > 0 || lane.boost->isDue(); })) {
    fiber = lane.pop(false);
  }
  // Each thief starts after its own lane, so that they do not all meet at one lock.
  const std::size_t count = started_;
  for (std::size_t step = 1; fiber == nullptr && step <= count; ++step) {
    fiber = lanes_[(lane.index + step) % count]->pop(true);
  }
  return fiber;
}

void ThreadPool::runOnce(Lane& lane, PoolFiber& fiber) {
  using State = PoolFiber::State;
  fiber.home = &lane;
  fiber.state.exchange(State::Running);
  lane.runs.store(lane.runs.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  lane.running.store(&fiber, std::memory_order_release);
  PoolFiber::makeCurrent(&fiber);
  const std::optional<Pause> pause = fiber.runner.run();
  PoolFiber::makeCurrent(nullptr);
  lane.running.store(nullptr, std::memory_order_release);

  if (!pause) {
    const std::shared_ptr<PoolFiber> last = std::move(fiber.self);
    std::function<void(Duration)> onHeld;
    // Taking each lane's lock waits out a watchdog that is still looking at the fiber.
    for (std::size_t i = 0, count = started_; i < count; ++i) {
      const std::scoped_lock noInspection(lanes_[i]->mutex);
    }
    onHeld.swap(fiber.onHeld);
    arm(fiber, kNever);
    const std::scoped_lock lock(mutex_);
    --alive_;
    if (alive_ == 0 && stopping_) {
      for (std::size_t i = 0; i < started_; ++i) lanes_[i]->alarm.notify_one();
    }
    return;
  }
  fiber.pinned = pause->resume == Resume::OnThisThread;
  const bool yielded = pause->until == TimePoint::min();
  if (!yielded && pause->until < fiber.armed.load()) arm(fiber, pause->until);
  if (!yielded) {
    State expected = State::Running;
    const bool hasParked = fiber.state.compare_exchange_strong(expected, State::Parked);
    if (hasParked) return;
  }
  const std::size_t fibersAhead = lane.push(fiber);
  if (fibersAhead > 0 && sleepers_.load() > 0) wakeSleeper(nullptr, true);
}

void ThreadPool::enqueue(PoolFiber& fiber, Waker waker) {
  Lane* here = Lane::current;
  const bool pinned = fiber.pinned;
  const bool homeIsFree = fiber.home == here || fiber.home->running.load() == nullptr;
  if (waker == Waker::Leaving && !pinned && here != nullptr && here->pool == this && here->size.load() == 0 &&
      homeIsFree) {
    here->push(fiber);
    return;
  }
  Lane* home = fiber.home;
  home->push(fiber);
  if (sleepers_.load() > 0) wakeSleeper(home, !pinned);
}

// Only the thread of its own stretch of the chain may claim a fiber, since a fiber that followed each batch would
// leave its cache behind.
bool ThreadPool::tryClaim(PoolFiber& fiber) {
  const Lane* here = Lane::current;
  PoolFiber::State parked = PoolFiber::State::Parked;
  return here != nullptr && here->pool == this && here->index == fiber.chainLane &&
         fiber.state.compare_exchange_strong(parked, PoolFiber::State::Notified);
}

void ThreadPool::runNext(PoolFiber& fiber) {
  if (fiber.pinned) {
    enqueue(fiber, Waker::Busy);
  } else {
    Lane::current->push(fiber, true);
  }
}

// A timer that is set for earlier is left alone: the fiber wakes for nothing once, and most parks take no lock.
void ThreadPool::arm(PoolFiber& fiber, TimePoint deadline) {
  Lane& lane = *fiber.timerLane;
  {
    const std::scoped_lock lock(lane.timersMutex);
    lane.timers.set(fiber, deadline);
    fiber.armed = deadline;
    lane.firstTimer = lane.timers.earliest();
  }
  expectTimerBy(deadline);
}

void ThreadPool::expectTimerBy(TimePoint deadline) {
  TimePoint known = earliest_.load();
  while (deadline < known && !earliest_.compare_exchange_weak(known, deadline)) {
  }
}

// The thread that clears `earliest_` goes through all lanes, and sets it again. A timer that is set meanwhile
// either shows in its lane, or lowers `earliest_` by itself.
void ThreadPool::fireTimers() {
  TimePoint earliest = earliest_.load();
  if (earliest == kNever) return;
  const TimePoint now = scheduler_.now();
  if (earliest > now || !earliest_.compare_exchange_strong(earliest, kNever)) return;
  for (std::size_t i = 0, count = started_; i < count; ++i) {
    Lane& lane = *lanes_[i];
    while (lane.firstTimer.load() <= now) fireFirstTimer(lane, now);
    expectTimerBy(lane.firstTimer.load());
  }
}

void ThreadPool::fireFirstTimer(Lane& lane, TimePoint now) {
  std::unique_lock lock(lane.timersMutex);
  PoolFiber* due = lane.timers.popDue(now);
  lane.firstTimer = lane.timers.earliest();
  if (due == nullptr) return;
  due->armed = kNever;
  const PoolFiber::State before = due->state.exchange(PoolFiber::State::Notified);
  if (before != PoolFiber::State::Parked) return;
  lock.unlock();
  enqueue(*due, Waker::Leaving);
}

bool ThreadPool::hasWorkFor(const Lane& lane) const {
  for (std::size_t i = 0, count = started_; i < count; ++i) {
    if (lanes_[i]->stealable.load() > 0) return true;
  }
  return lane.size.load() > 0 || lane.boost->isDue();
}

// Spinning is worth it only while another thread is running something that may send work. Threads that sleep and
// wake each other too readily also end up on one core, where the kernel takes them for a pair that never runs at
// once.
template <class Condition>
bool ThreadPool::spin(Duration longest, const Condition& done) const {
  const auto anyRunning = [this] {
    const auto end = lanes_.begin() + static_cast<std::ptrdiff_t>(started_.load());
    return std::any_of(lanes_.begin(), end, [](const auto& other) { return other->running.load() != nullptr; });
  };
  const TimePoint until = scheduler_.now() + longest;
  while (anyRunning() && scheduler_.now() < until) {
    if (done()) return true;
    std::this_thread::yield();
  }
  return false;
}

bool ThreadPool::sleep(Lane& lane) {
  std::unique_lock lock(mutex_);
  if (stopping_ && alive_ == 0) return false;
  lane.asleep = true;
  ++sleepers_;
  if (!hasWorkFor(lane)) {
    const FiberThread::Time now = std::chrono::steady_clock::now();
    Duration length = std::chrono::hours(1);
    const TimePoint earliest = earliest_.load();
    if (earliest < firstSleeperWake_.load()) {
      lane.wakeAt = earliest;
      firstSleeperWake_ = lane.wakeAt;
      length = std::min(length, lane.wakeAt - scheduler_.now());
    }
    lane.alarm.wait_until(lock, std::min(now + length, std::max(now, lane.boost->nextPoll())));
  }
  if (lane.asleep) markAwake(lane);
  return true;
}

void ThreadPool::wakeSleeper(Lane* preferred, bool orAnother) {
  std::unique_lock lock(mutex_);
  Lane* sleeper = preferred != nullptr && preferred->asleep ? preferred : nullptr;
  for (std::size_t i = 0; orAnother && sleeper == nullptr && i < started_; ++i) {
    if (lanes_[i]->asleep) sleeper = lanes_[i].get();
  }
  if (sleeper == nullptr) return;
  markAwake(*sleeper);
  lock.unlock();
  sleeper->alarm.notify_one();
}

void ThreadPool::markAwake(Lane& lane) {
  lane.asleep = false;
  --sleepers_;
  if (lane.wakeAt == kNever) return;
  lane.wakeAt = kNever;
  TimePoint first = kNever;
  for (std::size_t i = 0; i < started_; ++i) first = std::min(first, lanes_[i]->wakeAt);
  firstSleeperWake_ = first;
}

void ThreadPool::inspect(TimePoint now) {
  for (std::size_t i = 0, count = started_; i < count; ++i) {
    Lane& lane = *lanes_[i];
    const std::scoped_lock lock(lane.mutex);
    PoolFiber* running = lane.running.load(std::memory_order_acquire);
    const std::uint64_t runs = lane.runs.load(std::memory_order_relaxed);
    if (lane.runsSeen != runs) {
      lane.runsSeen = runs;
      lane.seenAt = now;
    } else if (running != nullptr && running->onHeld) {
      running->onHeld(now - lane.seenAt);
    }
  }
}

}  // namespace teacup
