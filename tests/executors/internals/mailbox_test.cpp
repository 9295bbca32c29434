#include "transport/mailbox.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <thread>

#include "scheduling/simulated_scheduler.hpp"

namespace teacup {
namespace {

/// Stands in for the receiver's fiber.
struct ClaimableFiber final : Fiber {
  using Fiber::Fiber;
  void wake(Waker) override { ++wakes; }
  bool tryClaim() override { return parked; }
  void runNext() override { ++handOvers; }
  void park(TimePoint) override {}
  std::size_t choose(std::size_t count, const DescribeAlternative&) override { return random.below(count); }

  Random random;
  std::atomic<int> wakes{0};
  int handOvers = 0;
  bool parked = false;
};

class MailboxTest : public testing::Test {
 protected:
  struct Sender {
    Sender(int task, Mailbox& mailbox) : edge(task, signal, pool, mailbox) {}
    /// Returns a batch of one word, counted as queued.
    Batch* pack(std::uint64_t word) {
      Batch* batch = pool.take(1 + word % 100);
      batch->edge = &edge;
      batch->size = 1;
      batch->records = 1;
      batch->words()[0] = word;
      edge.mailbox.admit(*batch);
      return batch;
    }
    WorkSignal signal;
    BatchPool pool;
    Edge edge;
  };

  MailboxTest() {
    inbox.fiber = &fiber;
    mailbox.signal().connect(&inbox);
  }
  /// Returns the next batch's sender and word.
  std::pair<int, std::uint64_t> receive() {
    Batch& batch = mailbox.read(fiber);
    const std::pair next(batch.edge->sourceTask, batch.words()[0]);
    mailbox.advanceTo(batch.words() + 1);
    return next;
  }

  SimulatedScheduler scheduler{Simulation()};
  ClaimableFiber fiber{scheduler};
  SignalInbox inbox;
  Mailbox mailbox{1, {.tuples = 100, .bytes = 1 << 20}, nullptr, scheduler};
  std::deque<Sender> senders;
};

TEST_F(MailboxTest, KeepsEachSendersOrderAcrossThreads) {
  constexpr int kSenders = 4;
  constexpr std::uint64_t kEach = 5000;
  std::vector<std::jthread> threads(kSenders);
  for (int task = 0; task < kSenders; ++task) {
    Sender& sender = senders.emplace_back(task, mailbox);
    threads[static_cast<std::size_t>(task)] = std::jthread([this, &sender] {
      for (std::uint64_t word = 0; word < kEach; ++word) mailbox.post(sender.pack(word), Waker::Busy);
    });
  }
  std::map<int, std::uint64_t> next;
  for (std::uint64_t left = kSenders * kEach; left > 0; --left) {
    while (!mailbox.hasInput({}, false)) std::this_thread::yield();
    const auto [task, word] = receive();
    ASSERT_EQ(word, next[task]);
    ++next[task];
  }
  threads.clear();
  EXPECT_EQ(fiber.wakes, kSenders * kEach);
  EXPECT_EQ(mailbox.gate().depth(), 0);
  EXPECT_EQ(mailbox.gate().bytes(), 0);
}

TEST_F(MailboxTest, ABatchThatIsHandedOverComesAfterThoseThatWereQueued) {
  Sender& sender = senders.emplace_back(1, mailbox);
  Batch* first = sender.pack(1);
  ASSERT_FALSE(mailbox.handOver(first));
  mailbox.post(first, Waker::Busy);
  fiber.parked = true;
  ASSERT_TRUE(mailbox.handOver(sender.pack(2)));
  EXPECT_EQ(fiber.handOvers, 1);
  EXPECT_EQ(mailbox.signal().raised(), 2);
  for (const std::uint64_t word : {1U, 2U}) {
    ASSERT_TRUE(mailbox.hasInput({}, false));
    EXPECT_EQ(receive().second, word);
  }
}

TEST_F(MailboxTest, ADelayedBatchHoldsBackOnlyItsOwnSender) {
  Sender& slow = senders.emplace_back(1, mailbox);
  Sender& quick = senders.emplace_back(2, mailbox);
  const TimePoint later(std::chrono::seconds(1));
  Batch* delayed = slow.pack(10);
  delayed->notBefore = later;
  for (Batch* batch : {delayed, slow.pack(11), quick.pack(20)}) mailbox.post(batch, Waker::Busy);
  ASSERT_TRUE(mailbox.hasInput({}, false));
  EXPECT_EQ(receive().second, 20);
  EXPECT_FALSE(mailbox.hasInput({}, false));
  EXPECT_EQ(mailbox.nextRelease(), later);
  ASSERT_TRUE(mailbox.hasInput(later, false));
  EXPECT_EQ(receive().second, 10);
  mailbox.discard([](Batch&, const std::uint64_t* unread) { EXPECT_EQ(*unread, 11); });
  EXPECT_EQ(mailbox.gate().depth(), 0);
}

}  // namespace
}  // namespace teacup
