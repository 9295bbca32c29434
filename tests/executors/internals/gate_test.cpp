#include "transport/gate.hpp"

#include <gtest/gtest.h>
#include <teacup/random.hpp>

#include <deque>

namespace teacup {
namespace {

using namespace std::chrono_literals;

/// Sends batches of one size whenever the gate lets it.
struct GateSender {
  explicit GateSender(std::uint32_t tuples) : batch{.records = tuples} {}
  bool send(Gate& gate) {
    gate.add(batch);
    sent += batch.records;
    return !gate.charge(account, batch);
  }

  Batch batch;
  WorkSignal signal;
  Gate::Account account{signal};
  std::int64_t sent = 0;
};

TEST(Gate, StopsASenderWhenFullAndWakesItAtHalf) {
  Gate gate({.tuples = 10, .bytes = 1 << 20});
  GateSender sender(1);
  while (sender.send(gate)) {
  }
  EXPECT_EQ(gate.depth(), 10);
  while (gate.depth() > 5) {
    EXPECT_TRUE(gate.holdsBack(sender.account));
    EXPECT_EQ(sender.signal.raised(), 0);
    gate.remove(1, sender.batch.bytes());
  }
  EXPECT_FALSE(gate.holdsBack(sender.account));
  EXPECT_EQ(sender.signal.raised(), 1);
}

TEST(Gate, IsFullByBytesToo) {
  Gate gate({.tuples = 1000, .bytes = 1 << 20});
  GateSender sender(1);
  sender.batch.heldBytes = 300 << 10;
  while (sender.send(gate)) {
  }
  EXPECT_EQ(gate.depth(), 4);
  EXPECT_FALSE(gate.isOverflowing());
  for (int more = 3; more > 0; --more) sender.send(gate);
  EXPECT_TRUE(gate.isOverflowing());
}

TEST(Gate, FitsItsLimitToHowFastTrackedWorkDrains) {
  Gate gate({.tuples = 4096, .bytes = 1 << 30, .work = 1s});
  GateSender sender(1);
  sender.batch.tracked = true;
  std::deque<Batch> queued;
  TimePoint now;
  const auto deepestAt = [&](Duration perTuple) {
    std::int64_t deepest = 0;
    for (int executed = 0; executed < 20'000; ++executed) {
      while (!gate.holdsBack(sender.account)) {
        gate.stamp(queued.emplace_back(sender.batch), now);
        sender.send(gate);
      }
      if (executed > 10'000) deepest = std::max(deepest, gate.depth());
      now += perTuple;
      gate.measure(queued.front(), now);
      gate.remove(1, queued.front().bytes());
      queued.pop_front();
    }
    return deepest;
  };
  EXPECT_EQ(deepestAt(10ms), 100);
  EXPECT_EQ(deepestAt(1us), 4096);
  EXPECT_EQ(deepestAt(5s), 1);
}

TEST(Gate, IsSharedEvenlyWhateverTheSendersBatchesAndEagerness) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    constexpr std::int64_t kLimit = 256;
    constexpr std::int64_t kLargestBatch = 64;
    Gate gate({.tuples = kLimit, .bytes = 1 << 30});
    std::deque<GateSender> senders;
    for (std::size_t count = 2 + random.below(12); count > 0; --count) senders.emplace_back(1U << random.below(7));
    std::deque<Batch> queued;
    for (std::int64_t executed = 0; executed < 100'000;) {
      // Earlier senders always get their chance first.
      for (GateSender& sender : senders) {
        while (!gate.holdsBack(sender.account)) {
          sender.send(gate);
          queued.push_back(sender.batch);
        }
      }
      ASSERT_LE(gate.depth(), 2 * kLimit + kLargestBatch * std::ssize(senders));
      ASSERT_FALSE(queued.empty()) << "all senders wait at an empty gate";
      executed += queued.front().records;
      gate.remove(queued.front().records, queued.front().bytes());
      queued.pop_front();
    }
    const auto [least, most] = std::ranges::minmax_element(senders, {}, &GateSender::sent);
    EXPECT_LE(most->sent, least->sent * 5 / 4);
  }
}

}  // namespace
}  // namespace teacup
