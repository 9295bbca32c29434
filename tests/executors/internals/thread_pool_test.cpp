// A lost wake-up makes one of these hang, which the test runner's limit reports.
#include "scheduling/thread_pool.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <thread>

namespace teacup {
namespace {

using namespace std::chrono_literals;

class ThreadPoolTest : public testing::TestWithParam<std::size_t> {
 protected:
  std::shared_ptr<Fiber> spawnTurns(TakeTurn takeTurn, FiberOptions options = {}) {
    options.stackBytes = 256 << 10;
    return pool->spawn(std::move(options), std::move(takeTurn));
  }
  /// Spawns a fiber with a single turn.
  std::shared_ptr<Fiber> spawn(std::function<void()> body, FiberOptions options = {}) {
    const auto takeTurn = [body = std::move(body)] {
      body();
      return std::optional<Pause>();
    };
    return spawnTurns(takeTurn, std::move(options));
  }
  static void parkUntil(const std::function<bool()>& done) {
    while (!done()) Fiber::current()->park(kNever);
  }
  /// Waits for the fibers to end.
  void join() { pool.reset(); }

  std::unique_ptr<Scheduler> clock = makeThreadScheduler();
  std::unique_ptr<ThreadPool> pool = std::make_unique<ThreadPool>(*clock, GetParam());
};
INSTANTIATE_TEST_SUITE_P(With, ThreadPoolTest, testing::Values(1, 2, 8), testing::PrintToStringParamName());

TEST_P(ThreadPoolTest, ATokenGoesRoundARingByEveryKindOfWake) {
  constexpr std::size_t kFibers = 7;
  constexpr std::size_t kLaps = 1000;
  std::atomic<std::size_t> holder{SIZE_MAX};
  std::size_t passes = 0;  // It is plain, so that the sanitizer sees whether the token orders it.
  std::array<std::shared_ptr<Fiber>, kFibers> ring;
  for (std::size_t own = 0; own < kFibers; ++own) {
    const auto takeTurn = [&, own, lap = std::size_t{0}]() mutable -> std::optional<Pause> {
      if (lap % 5 == 0) parkUntil([&] { return holder == own; });
      if (holder != own) return Pause();
      ++passes;
      Fiber& next = *ring[(own + 1) % kFibers];
      holder = (own + 1) % kFibers;
      if (lap % 3 == 0 && next.tryClaim()) {
        next.runNext();
      } else {
        next.wake(lap % 2 == 0 ? Waker::Busy : Waker::Leaving);
      }
      ++lap;
      return lap < kLaps ? std::optional(Pause()) : std::nullopt;
    };
    ring[own] = spawnTurns(takeTurn, {.placeInChain = static_cast<double>(own) / kFibers});
  }
  holder = 0;
  ring[0]->wake();
  join();
  EXPECT_EQ(passes, kFibers * kLaps);
}

TEST_P(ThreadPoolTest, AWakeFromOutsideIsNeverLostToAParkOrASleepingThread) {
  constexpr int kRounds = 3000;
  std::atomic<int> asked{0};
  std::atomic<int> answered{0};
  const auto fiber = spawn([&] {
    while (answered < kRounds) {
      parkUntil([&] { return asked > answered; });
      ++answered;
    }
  });
  while (asked < kRounds) {
    ++asked;
    fiber->wake();
    while (answered < asked) std::this_thread::yield();
  }
  join();
  EXPECT_EQ(answered, kRounds);
}

TEST_P(ThreadPoolTest, AParkEndsAtItsDeadlineOnTheThreadThatItAskedFor) {
  std::atomic<int> moves{0};
  std::atomic<int> done{0};
  for (int i = 0; i < 12; ++i) {
    spawn([&, i] {
      for (int round = 0; round < 30; ++round) {
        const pid_t thread = ::gettid();
        const TimePoint deadline = clock->now() + i * 10us;
        while (clock->now() < deadline) Fiber::current()->park(deadline);
        moves += thread == ::gettid() ? 0 : 1;
      }
      ++done;
    })->wake();
  }
  join();
  EXPECT_EQ(done, 12);
  EXPECT_EQ(moves, 0);
}

TEST_P(ThreadPoolTest, AsManyFibersAsThreadsCanBlockAtOnce) {
  std::latch all(static_cast<std::ptrdiff_t>(GetParam()));
  for (std::size_t i = 0; i < GetParam(); ++i) {
    // All are at home on the first thread, so the others have to steal them.
    spawn([&] { all.arrive_and_wait(); }, {.placeInChain = 0})->wake();
  }
  join();
  EXPECT_TRUE(all.try_wait());
}

TEST_P(ThreadPoolTest, AFiberThatHoldsItsThreadIsReported) {
  std::latch release(1);
  Duration held{};
  spawn([&] { release.wait(); }, {.onHeld = [&](Duration length) { held = length; }})->wake();
  for (TimePoint now; held == Duration::zero(); now += 1s) pool->inspect(now);
  release.count_down();
  join();
  EXPECT_GE(held, 1s);
}

}  // namespace
}  // namespace teacup
