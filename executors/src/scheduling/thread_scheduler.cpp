#include "scheduling/thread_scheduler.hpp"

#include <teacup/random.hpp>

#include <algorithm>
#include <thread>

#include "scheduling/usable_cores.hpp"

namespace teacup {

std::unique_ptr<Scheduler> makeThreadScheduler() { return std::make_unique<ThreadScheduler>(); }

ThreadScheduler::ThreadScheduler()
    : epoch_(std::chrono::system_clock::now() - std::chrono::steady_clock::now().time_since_epoch()),
      seeds_(static_cast<std::uint64_t>(now().time_since_epoch().count())) {}

void ThreadScheduler::stop() {
  std::call_once(stopped_, [this] {
    {
      const std::scoped_lock lock(poolsMutex_);
      stopping_ = true;
    }
    stopWatching_.notify_one();
    if (watchdog_.joinable()) watchdog_.join();
    {
      const std::scoped_lock lock(stopsMutex_);
      stops_.endBeats();
    }
    pools_.clear();  // These go first, since an executor's last act is to wake a control fiber.
    controlPools_.clear();
  });
}

ClockReading ThreadScheduler::readClock() const {
  const std::scoped_lock lock(stopsMutex_);
  const TimePoint time = now();
  return {time, stops_.timeStopped(time)};
}

void ThreadScheduler::beat() {
  const std::scoped_lock lock(stopsMutex_);
  stops_.beat(now());
}

std::uint64_t ThreadScheduler::nextSeed() { return Random(seeds_.fetch_add(1, std::memory_order_relaxed)).next(); }

Pacing ThreadScheduler::pacing() const {
  return {.batchTuples = 512,
          .calls = 128,
          .turn = kTurnOnAThread,
          .batchAge = std::chrono::milliseconds(1),
          .longestIdlePoll = std::chrono::milliseconds(8),
          .chaining = true};
}

std::shared_ptr<Fiber> ThreadScheduler::spawn(FiberOptions options, TakeTurn takeTurn) {
  if (options.place == FiberOptions::Place::OwnThread) {
    struct Dedicated {
      ThreadPool pool;
      std::shared_ptr<Fiber> fiber = {};
      explicit Dedicated(Scheduler& scheduler) : pool(scheduler, 1) {}
    };
    const auto dedicated = std::make_shared<Dedicated>(*this);
    dedicated->fiber = dedicated->pool.spawn(std::move(options), std::move(takeTurn));
    return {dedicated, dedicated->fiber.get()};
  }
  const std::scoped_lock lock(poolsMutex_);
  if (!watchdog_.joinable()) {
    watchdog_ = std::thread([this] { watch(); });
    beat();
  }
  ThreadPool& pool = options.place == FiberOptions::Place::Control ? controlPool() : sharedPool(options.threads);
  return pool.spawn(std::move(options), std::move(takeTurn));
}

ThreadPool& ThreadScheduler::sharedPool(int threads) {
  if (!pools_.contains(threads)) {
    pools_.emplace(threads, std::make_unique<ThreadPool>(
                                *this, static_cast<std::size_t>(threads > 0 ? threads : usableCores())));
  }
  return *pools_.at(threads);
}

ThreadPool& ThreadScheduler::controlPool() {
  const auto empty = std::ranges::find_if(controlPools_, [](const auto& pool) { return pool->isEmpty(); });
  if (empty != controlPools_.end()) return **empty;
  controlPools_.push_back(std::make_unique<ThreadPool>(*this, 1));
  return *controlPools_.back();
}

void ThreadScheduler::watch() {
  constexpr std::chrono::milliseconds kRound{100};
  std::unique_lock lock(poolsMutex_);
  while (!stopWatching_.wait_for(lock, kRound, [this] { return stopping_; })) {
    beat();
    for (const auto& entry : pools_) entry.second->inspect(runningTime());
    for (const auto& pool : controlPools_) pool->inspect(runningTime());
  }
}

bool ThreadScheduler::await(const Condition& done, TimePoint deadline) {
  const Duration stoppedBefore = readClock().stopped;
  std::unique_lock lock(waitersMutex_);
  while (!done()) {
    const Duration left = deadline - (runningTime() + stoppedBefore);
    if (left <= Duration::zero()) return false;
    changed_.wait_for(lock, std::min<Duration>(left, std::chrono::hours(1)));
  }
  return true;
}

void ThreadScheduler::signal() {
  { const std::scoped_lock noWaiterBetweenTestAndWait(waitersMutex_); }
  changed_.notify_all();
}

}  // namespace teacup
