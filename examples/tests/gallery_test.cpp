#include <gtest/gtest.h>
#include <teacup/cluster/replay.hpp>
#include <teacup/text.hpp>

#include <filesystem>

#include "gallery.hpp"
#include "gallery_of_state_and_time.hpp"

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

class GalleryWithoutFaults : public Gallery {};

TEST_P(GalleryWithoutFaults, AnExhaustiveSearchFindsTheBugAndProvesTheTwin) {
  const Exhibit wrong = kExhibits.at(GetParam())(false), right = kExhibits.at(GetParam())(true);
  const std::optional<testkit::Counterexample> found =
      testkit::exhaust(wrong.topology, wrong.run, wrong.check).failure;
  ASSERT_TRUE(found);
  EXPECT_TRUE(found->deterministic) << found->report;
  EXPECT_TRUE(testkit::exhaust(wrong.topology, wrong.run, wrong.check, {.replayFrom = found->replayFile}).failure);
  std::filesystem::remove(found->replayFile);
  const testkit::Proof proof = testkit::exhaust(right.topology, right.run, right.check);
  std::cout << "found at schedule " << found->schedulesTried << "; of the twin, " << proof.report << '\n';
  EXPECT_TRUE(proof.complete);
}

class GalleryOfStateAndTime : public testing::TestWithParam<std::string> {};

TEST_P(GalleryOfStateAndTime, TheBugIsFoundAndShrunkAndReplays) {
  const auto [topology, inputs] = kJobs.at(GetParam())(false);
  const std::optional<testkit::Counterexample> found =
      testkit::findInconsistency(topology, {.generatedSources = inputs});
  ASSERT_TRUE(found);
  std::cout << found->report << '\n';
  EXPECT_TRUE(found->deterministic);
  EXPECT_LE(loadReplay(found->replayFile).sources.tuples.at({"in"}).size(), 4);
  const auto again =
      testkit::findInconsistency(topology, {.generatedSources = inputs}, {.replayFrom = found->replayFile});
  ASSERT_TRUE(again);
  EXPECT_EQ(again->trace, found->trace);
  std::filesystem::remove(found->replayFile);
}

TEST_P(GalleryOfStateAndTime, TheCorrectedTwinPasses) {
  const auto [topology, inputs] = kJobs.at(GetParam())(true);
  EXPECT_NO_THROW(testkit::checkConsistency(topology, {.generatedSources = inputs}).requireAllReached());
}

INSTANTIATE_TEST_SUITE_P(Bugs, GalleryOfStateAndTime, testing::ValuesIn(text::keysOf(kJobs)),
                         [](const auto& one) { return one.param; });

std::vector<std::string> exhibitsWithoutFaults() {
  std::vector<std::string> names = text::keysOf(kExhibits);
  std::erase_if(names, [](const std::string& name) { return !kExhibits.at(name)(false).run.faults.empty(); });
  return names;
}

INSTANTIATE_TEST_SUITE_P(Bugs, GalleryWithoutFaults, testing::ValuesIn(exhibitsWithoutFaults()),
                         [](const auto& one) { return one.param; });
INSTANTIATE_TEST_SUITE_P(Bugs, Gallery, testing::ValuesIn(text::keysOf(kExhibits)),
                         [](const auto& one) { return one.param; });

}  // namespace gallery
