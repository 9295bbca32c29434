#include <teacup/runtime/crash_reporter.hpp>

#include <csignal>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

auto handlerOfIllegalInstructions() {
  struct sigaction present {};
  ::sigaction(SIGILL, nullptr, &present);
  return present.sa_handler;
}

TEST(CrashReporters, OneIsInstalledOnlyWhileItIsAskedFor) {
  const auto before = handlerOfIllegalInstructions();
  LocalCluster cluster;
  cluster.submitTopology("t", {}, pair(numbers(1), sink()).createTopology());
  cluster.awaitCompletion("t");
  EXPECT_EQ(handlerOfIllegalInstructions(), before);
  {
    const CrashReporter reporter;
    EXPECT_NE(handlerOfIllegalInstructions(), before);
  }
  EXPECT_EQ(handlerOfIllegalInstructions(), before);
}

TEST(CrashReportersDeathTest, OneNamesTheTaskAndThenCallsTheEarlierHandler) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto crash = [] {
    std::signal(SIGILL, [](int) { std::_Exit(42); });
    const CrashReporter reporter;
    completeTopology(
        pair(numbers(1), basicBolt({}, [](const Tuple&, auto&) { std::raise(SIGILL); })).createTopology());
  };
  EXPECT_EXIT(crash(), testing::ExitedWithCode(42), HasSubstr("crashed with SIGILL while executing [0]"));
}

}  // namespace
}  // namespace teacup::tests
