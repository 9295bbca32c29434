#include <gtest/gtest.h>
#include <teacup/random.hpp>

#include "acking/pending_trees.hpp"

namespace teacup {
namespace {

using namespace std::chrono_literals;

TEST(TreeTable, BehavesAsAMap) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    TreeTable<std::uint64_t> table;
    std::map<std::uint64_t, std::uint64_t> model;
    const std::size_t spread = std::size_t{8} << seed % 12;
    for (int step = 0; step < 5000; ++step) {
      const std::uint64_t root = tree::firstOf(1 + static_cast<int>(random.below(3))) + random.below(spread);
      const std::uint64_t* found = table.find(root);
      ASSERT_EQ(found != nullptr, model.contains(root));
      if (step % 1000 == 999) {
        table.erasePagesIf([&](std::uint64_t last) { return last < root; });
        std::erase_if(model, [&](const auto& entry) { return (entry.first | (tree::kPageSize - 1)) < root; });
      } else if (found != nullptr && random.below(3) != 0) {
        table.erase(root);
        model.erase(root);
      } else {
        ASSERT_EQ(table[root], model[root]);
        ++table[root];
        ++model[root];
      }
      ASSERT_EQ(table.size(), model.size());
    }
    for (const auto& entry : model) table.erase(entry.first);
    EXPECT_EQ(table.pages(), 0);
  }
}

TEST(PendingTrees, ExpireEachTreeOnceAtItsDeadline) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    PendingTrees pending(7);
    pending.restart(30s, {});
    std::map<std::uint64_t, TimePoint> deadlines;
    TimePoint now;
    for (int step = 0; step < 2000; ++step) {
      const std::uint64_t some = deadlines.empty() ? 0 : deadlines.begin()->first + random.below(40);
      if (const std::size_t action = random.below(5); action < 3) {
        const std::uint64_t root = pending.add(step);
        pending.stamp(now);
        ASSERT_TRUE(tree::spoutOf(root) == 7 && deadlines.emplace(root, now + 30s).second);
      } else if (action == 3) {
        ASSERT_EQ(pending.take(some).has_value(), deadlines.erase(some) == 1);
      } else {
        pending.resetTimeout(some, now);
        if (deadlines.contains(some)) deadlines[some] = now + 30s;
      }
      now += std::chrono::seconds(random.below(2));
      while (const auto root = pending.nextExpired(now)) {
        ASSERT_LE(deadlines.at(*root), now);
        ASSERT_TRUE(pending.take(*root));
        deadlines.erase(*root);
      }
      for (const auto& entry : deadlines) ASSERT_TRUE(now < entry.second && pending.nextDeadline() <= entry.second);
      ASSERT_EQ(pending.size(), deadlines.size());
      ASSERT_TRUE(deadlines.empty() || pending.floor() == deadlines.begin()->first);
    }
  }
}

TEST(PendingTrees, AnAnswerFromBeforeARestartFindsNothing) {
  PendingTrees pending(1);
  pending.restart(30s, {});
  const std::uint64_t old = pending.add("old");
  pending.restart(30s, {});
  const std::uint64_t fresh = pending.add("new");
  EXPECT_FALSE(pending.take(old));
  EXPECT_EQ(pending.take(fresh), Value("new"));
}

}  // namespace
}  // namespace teacup
