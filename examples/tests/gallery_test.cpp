#include <gtest/gtest.h>
#include <teacup/text.hpp>

#include <filesystem>

#include "gallery.hpp"

namespace gallery {

class Gallery : public testing::TestWithParam<std::string> {};

TEST_P(Gallery, TheBugIsFoundAndShrunkAndReplays) {
  const auto [topology, run, check] = kExhibits.at(GetParam())(false);
  const std::optional<testkit::Counterexample> found = testkit::findFailure(topology, run, check);
  ASSERT_TRUE(found);
  std::cout << found->report << '\n';
  EXPECT_TRUE(found->deterministic);
  EXPECT_LE(found->trace.size(), 20);
  const auto again = testkit::findFailure(topology, run, check, {.replayFrom = found->replayFile});
  ASSERT_TRUE(again);
  EXPECT_EQ(again->trace, found->trace);
  std::filesystem::remove(found->replayFile);
}

TEST_P(Gallery, TheCorrectedTwinPasses) {
  const auto [topology, run, check] = kExhibits.at(GetParam())(true);
  EXPECT_NO_THROW(testkit::explore(topology, run, check));
}

INSTANTIATE_TEST_SUITE_P(Bugs, Gallery, testing::ValuesIn(text::keysOf(kExhibits)),
                         [](const auto& one) { return one.param; });

}  // namespace gallery
