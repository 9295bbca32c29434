#include "support.hpp"

namespace teacup::tests {
namespace {

TEST(MapAsync, KeepsTheOrderOfEachKeysRunningResults) {
  forEachSeed(40, [](std::uint64_t seed) {
    StreamBuilder builder;
    std::map<Number, Number> last;
    byParity(numbersIn(builder, {1, 2, 3, 4, 5, 6, 7, 9}, 3))
        .countByKey()
        .mapAsync([](Number key, Number count) {
          teacup::sleep(100ms / count);
          return std::pair(key, count);
        })
        .forEach([&](Number key, Number count) { last[key] = count; });
    completeTopology(builder.build(), {.seed = seed});
    EXPECT_EQ(last, (std::map<Number, Number>{{0, 3}, {1, 5}}));
  });
}

// The early elements are the slowest, so only a watermark that waits for their calls keeps them on time.
TEST(MapAsync, AWindowAfterItWaitsForTheCallsInFlight) {
  forEachSeed(40, [](std::uint64_t seed) {
    StreamBuilder builder;
    builder.conf().put(keys::kGuarantee, seed % 2 == 0 ? "exactly-once" : "at-least-once");
    const auto slowly = [](Number n) {
      teacup::sleep(std::max<Number>(0, 30 - n) * 300ms);
      return n * 100;
    };
    numbersIn(builder, {1, 2, 11, 12, 13, 21, 35})
        .window(onOwnTime(TumblingWindows::of(10ms)))
        .mapAsync(slowly, AsyncOptions().withUnorderedResults())
        .reduce(std::plus<>())
        .emitAs("out");
    LocalCluster cluster(Simulation{.seed = seed, .tuning = EngineTuning::drawn(seed)});
    EXPECT_THAT(completeTopology(cluster, builder.build()).readTuples("out"),
                TuplesAre({{300}, {3600}, {2100}, {3500}}));
  });
}

TEST(MapAsync, AFallbackAnswersForACallThatTimesOut) {
  StreamBuilder builder;
  const auto lookUp = [](Number n) {
    teacup::sleep(n * 1s);
    return std::to_string(n);
  };
  numbersIn(builder, {1, 5, 2})
      .mapAsync(lookUp, AsyncOptions().withTimeout(3s), [](Number) { return "unknown"; })
      .emitAs("out");
  EXPECT_THAT(outputOf(builder), TuplesAre({{"1"}, {"unknown"}, {"2"}}));
}

}  // namespace
}  // namespace teacup::tests
