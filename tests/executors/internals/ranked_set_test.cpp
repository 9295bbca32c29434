#include "scheduling/ranked_set.hpp"

#include <gtest/gtest.h>
#include <teacup/random.hpp>

#include <set>

namespace teacup {
namespace {

TEST(RankedSet, AgreesWithAnOrderedSet) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::size_t bound = 1 + random.below(70);
    RankedSet ranked(bound);
    std::set<std::size_t> model;
    for (int change = 0; change < 200; ++change) {
      const std::size_t number = random.below(bound);
      const bool member = random.below(2) == 0;
      ranked.set(number, member);
      if (member) {
        model.insert(number);
      } else {
        model.erase(number);
      }
      std::vector<std::size_t> inOrder(ranked.size());
      for (std::size_t rank = 0; rank < inOrder.size(); ++rank) inOrder[rank] = ranked.nth(rank);
      ASSERT_EQ(inOrder, std::vector(model.begin(), model.end()));
    }
  }
}

}  // namespace
}  // namespace teacup
