#include <gtest/gtest.h>
#include <teacup/testkit.hpp>

#include "bank.hpp"
#include "hourly.hpp"

std::ostream nowhere(nullptr);
const testkit::CompleteOptions kRun{.mockedSources = {{"updates", {{"ann", 100}, {"bob", 200}, {"ann", 300}}}}};

TEST(Bank, EachAccountEndsTheSameUnderEverySchedule) {
  const auto balances = testkit::Output::receivedBy("store").lastByKey({"account"});
  testkit::checkConsistency(bank(nowhere), kRun,
                            {.outputs = {balances}, .underFaults = false, .replayFile = "race.json"});
}

TEST(Bank, ConvertsCentsInEveryOrder) {
  testkit::prove(bank(nowhere), kRun, [](const testkit::CompletedTopology& result) {
    EXPECT_THAT(result.readTuples("convert"), testkit::UnorderedTuplesAre({{"ann", 1}, {"bob", 2}, {"ann", 3}}));
  });
}

TEST(Hourly, IsRightOnAnyInputWhateverGoesWrong) {
  testkit::checkConsistency(hourly(), {.generatedSources = testkit::GeneratedInputs()}).requireAllReached();
}
