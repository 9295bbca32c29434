#include <gtest/gtest.h>
#include <teacup/testkit/gmock.hpp>

#include "word_count.hpp"

TEST(WordCountExample, CountsUnderEverySchedule) {
  testkit::explore(
      wordCount(), {.mockedSources = {{"lines", {{"a b"}, {"a"}}}}}, [](const testkit::CompletedTopology& result) {
        EXPECT_THAT(result.readTuples("count"), testkit::UnorderedTuplesAre({{"a", 1}, {"b", 1}, {"a", 2}}));
      });
}

TEST(WordCountExample, GivesTheSameCountsUnderEverySchedule) {
  testkit::checkConsistency(wordCount(), {.mockedSources = {{"lines", {{"a b"}, {"a"}}}}}, {.underFaults = false});
}

TEST(WordCountExample, CountsInEveryOrder) {
  const testkit::Proof proof = testkit::prove(
      wordCount(), {.mockedSources = {{"lines", {{"a b"}, {"a"}}}}}, [](const testkit::CompletedTopology& result) {
        EXPECT_THAT(result.readTuples("count"), testkit::UnorderedTuplesAre({{"a", 1}, {"b", 1}, {"a", 2}}));
      });
  EXPECT_EQ(proof.report, "all 6 orders pass");
}

TEST(WordCountExample, RunsOnce) {
  const auto result = testkit::completeTopology(wordCount(), {.mockedSources = {{"lines", {{"a b"}, {"c"}}}}});
  EXPECT_THAT(result.readTuples("split"), testkit::UnorderedTuplesAre({{"a"}, {"b"}, {"c"}}));
  EXPECT_EQ(result.acked("lines").size(), 2);
}
