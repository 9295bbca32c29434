#include "executors/src/scheduling/thread_pool.hpp"

#include <teacup/random.hpp>

#include <boost/intrusive/list.hpp>

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "executors/src/scheduling/fiber.hpp"

namespace teacup {

class ThreadPool::PoolStrand final : public Strand, public Timed, public boost::intrusive::list_base_hook<> {
 public:
  enum class State { Running, Notified, Parked };

  PoolStrand(ThreadPool& owner, StrandOptions options, std::function<void()> body)
      : Strand(owner.scheduler_),
        pool(owner),
        onHeld(std::move(options.onHeld)),
        random(owner.scheduler_.nextSeed()),
        fiber(options.stackBytes, std::move(body)) {}

  void wake(Waker waker) override {
    if (state.exchange(State::Notified) == State::Parked) pool.enqueue(*this, waker);
  }
  void park(TimePoint until, Resume resume) override {
    parkUntil = until;
    pinned = resume == Resume::OnThisThread;
    fiber.suspend();
  }
  std::size_t choose(std::size_t count) override { return random.below(count); }
  using Strand::makeCurrent;

  ThreadPool& pool;
  std::function<void(Duration)> onHeld;
  Random random;
  Fiber fiber;
  std::shared_ptr<PoolStrand> self;  // Keeps it alive until its fiber ends.
  std::atomic<State> state{
      State::Parked};                    // Whoever takes it out of Parked owns the fields below, and enqueues it.
  std::atomic<TimePoint> armed{kNever};  // A copy of its timer, cleared before the timer wakes it.
  Lane* home = nullptr;
  TimePoint parkUntil = kNever;
  bool pinned = false;
};

struct alignas(64) ThreadPool::Lane {
  /// Returns how many were ahead of it.
  std::size_t push(PoolStrand& strand) {
    const std::scoped_lock lock(mutex);
    ready.push_back(strand);
    if (!strand.pinned) ++stealable;
    return size++;
  }
  PoolStrand* pop(bool stealing) {
    if ((stealing ? stealable : size).load() == 0) return nullptr;
    const std::scoped_lock lock(mutex);
    const auto found =
        std::find_if(ready.begin(), ready.end(), [&](const PoolStrand& s) { return !stealing || !s.pinned; });
    if (found == ready.end()) return nullptr;
    PoolStrand& strand = *found;
    ready.erase(found);
    --size;
    if (!strand.pinned) --stealable;
    return &strand;
  }

  static inline thread_local Lane* current = nullptr;

  ThreadPool* pool = nullptr;
  std::thread thread;
  std::mutex mutex;
  boost::intrusive::list<PoolStrand> ready;
  std::atomic<std::size_t> size{0}, stealable{0};

  // For the watchdog. A finished strand is taken out of `running` under the lane's lock, before it is freed.
  std::atomic<PoolStrand*> running{nullptr};
  std::atomic<std::uint64_t> runs{0};
  std::uint64_t runsSeen = 0;
  TimePoint seenAt;

  // Under the pool's lock.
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

std::shared_ptr<Strand> ThreadPool::spawn(StrandOptions options, std::function<void()> body) {
  Lane* home = nullptr;
  {
    const std::scoped_lock lock(mutex_);
    if (started_ < lanes_.size() && started_ <= alive_) {
      auto lane = std::make_unique<Lane>();
      lane->pool = this;
      lane->thread = std::thread([this, started = lane.get()] { serve(*started); });
      lanes_[started_] = std::move(lane);
      ++started_;
    }
    home = lanes_[spawned_++ % started_].get();
  }
  auto strand = std::make_shared<PoolStrand>(*this, std::move(options), std::move(body));
  strand->self = strand;
  strand->home = home;
  const std::scoped_lock lock(mutex_);
  ++alive_;
  return strand;
}

void ThreadPool::serve(Lane& lane) {
  constexpr std::chrono::microseconds kBeforeSleeping{300};
  Lane::current = &lane;
  do {
    while (PoolStrand* strand = take(lane)) {
      // This thread may now be held for long, so a sleeper has to mind the timers.
      if (sleepers_.load() > 0 && earliest_.load() < covered_.load()) rouse(nullptr, true);
      runOnce(lane, *strand);
    }
  } while (spin(kBeforeSleeping, [&] { return hasWorkFor(lane); }) || sleep(lane));
}

ThreadPool::PoolStrand* ThreadPool::take(Lane& lane) {
  fireTimers();
  PoolStrand* strand = lane.pop(false);
  // A fiber that moves leaves its cache behind, so work for this thread's own fibers gets a moment to arrive.
  constexpr std::chrono::microseconds kBeforeStealing{100};
  if (strand == nullptr && spin(kBeforeStealing, [&] { return lane.size.load() > 0; })) strand = lane.pop(false);
  for (std::size_t i = 0, count = started_; strand == nullptr && i < count; ++i) strand = lanes_[i]->pop(true);
  return strand;
}

void ThreadPool::runOnce(Lane& lane, PoolStrand& strand) {
  using State = PoolStrand::State;
  strand.home = &lane;
  strand.state.exchange(State::Running);
  lane.runs.store(lane.runs.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  lane.running.store(&strand, std::memory_order_release);
  PoolStrand::makeCurrent(&strand);
  const bool alive = strand.fiber.resume();
  PoolStrand::makeCurrent(nullptr);
  lane.running.store(nullptr, std::memory_order_release);

  if (!alive) {
    const std::shared_ptr<PoolStrand> last = std::move(strand.self);
    std::function<void(Duration)> onHeld;
    for (std::size_t i = 0, count = started_; i < count; ++i) const std::scoped_lock noInspection(lanes_[i]->mutex);
    onHeld.swap(strand.onHeld);
    const std::scoped_lock lock(mutex_);
    timers_.set(strand, kNever);
    earliest_ = timers_.earliest();
    if (--alive_ == 0 && stopping_) {
      for (std::size_t i = 0; i < started_; ++i) lanes_[i]->alarm.notify_one();
    }
    return;
  }
  const bool yielded = strand.parkUntil == TimePoint::min();
  if (!yielded && strand.parkUntil < strand.armed.load()) arm(strand, strand.parkUntil);
  if (State running = State::Running; !yielded && strand.state.compare_exchange_strong(running, State::Parked))
    return;
  if (lane.push(strand) > 0 && sleepers_.load() > 0) rouse(nullptr, true);
}

void ThreadPool::enqueue(PoolStrand& strand, Strand::Waker waker) {
  Lane* here = Lane::current;
  const bool pinned = strand.pinned;
  const bool homeIsFree = strand.home == here || strand.home->running.load() == nullptr;
  if (waker == Strand::Waker::Leaving && !pinned && here != nullptr && here->pool == this &&
      here->size.load() == 0 && homeIsFree) {
    here->push(strand);
    return;
  }
  Lane* home = strand.home;
  home->push(strand);
  if (sleepers_.load() > 0) rouse(home, !pinned);
}

// A timer that is set for earlier is left alone: the strand wakes for nothing once, and most parks take no lock.
void ThreadPool::arm(PoolStrand& strand, TimePoint deadline) {
  const std::scoped_lock lock(mutex_);
  timers_.set(strand, deadline);
  strand.armed = deadline;
  earliest_ = timers_.earliest();
}

void ThreadPool::fireTimers() {
  if (earliest_.load() == kNever) return;
  const TimePoint now = scheduler_.now();
  while (earliest_.load() <= now) {
    std::unique_lock lock(mutex_);
    PoolStrand* due = timers_.popDue(now);
    earliest_ = timers_.earliest();
    if (due == nullptr) return;
    due->armed = kNever;
    if (due->state.exchange(PoolStrand::State::Notified) != PoolStrand::State::Parked) continue;
    lock.unlock();
    enqueue(*due, Strand::Waker::Leaving);
  }
}

bool ThreadPool::hasWorkFor(const Lane& lane) const {
  for (std::size_t i = 0, count = started_; i < count; ++i) {
    if (lanes_[i]->stealable.load() > 0) return true;
  }
  return lane.size.load() > 0;
}

// Worth it only while another thread is running something that may send work. Threads that sleep and wake each
// other too readily also end up on one core, where the kernel takes them for a pair that never runs at once.
template <class Condition>
bool ThreadPool::spin(Duration longest, const Condition& done) const {
  const auto anyRunning = [this] {
    const auto end = lanes_.begin() + static_cast<std::ptrdiff_t>(started_.load());
    return std::any_of(lanes_.begin(), end, [](const auto& other) { return other->running.load() != nullptr; });
  };
  for (const TimePoint until = scheduler_.now() + longest; anyRunning() && scheduler_.now() < until;) {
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
    if (timers_.earliest() < covered_.load()) {
      covered_ = lane.wakeAt = timers_.earliest();
      lane.alarm.wait_for(lock, std::min<Duration>(lane.wakeAt - scheduler_.now(), std::chrono::hours(1)));
    } else {
      lane.alarm.wait(lock);
    }
  }
  if (lane.asleep) markAwake(lane);
  return true;
}

void ThreadPool::rouse(Lane* preferred, bool orAnother) {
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
  if (std::exchange(lane.wakeAt, kNever) == kNever) return;
  TimePoint first = kNever;
  for (std::size_t i = 0; i < started_; ++i) first = std::min(first, lanes_[i]->wakeAt);
  covered_ = first;
}

void ThreadPool::inspect(TimePoint now) {
  for (std::size_t i = 0, count = started_; i < count; ++i) {
    Lane& lane = *lanes_[i];
    const std::scoped_lock lock(lane.mutex);
    PoolStrand* running = lane.running.load(std::memory_order_acquire);
    const std::uint64_t runs = lane.runs.load(std::memory_order_relaxed);
    if (std::exchange(lane.runsSeen, runs) != runs) {
      lane.seenAt = now;
    } else if (running != nullptr && running->onHeld) {
      running->onHeld(now - lane.seenAt);
    }
  }
}

}  // namespace teacup
