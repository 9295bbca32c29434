#include <teacup/random.hpp>
#include <teacup/runtime/simulation.hpp>

namespace teacup {

EngineTuning EngineTuning::drawn(std::uint64_t seed, bool timePassesWhileBusy) {
  Random random(seed ^ 0x7E57AB1E7E57AB1E);
  const auto oneOf = [&random]<class Choice>(std::initializer_list<Choice> choices) {
    return choices.begin()[random.below(choices.size())];
  };
  EngineTuning tuning{.checksIdle = true};
  if (random.below(4) != 0) {
    tuning.batchTuples = oneOf({1U, 2U, 3U, 8U, 512U});
    tuning.runCalls = oneOf({1U, 2U, 5U, 256U});
    tuning.turnRuns = oneOf({1U, 1U, 2U, 4U, 16U});
    tuning.batchAgeRuns = oneOf({0U, 2U, 8U, 64U});
    tuning.queueTuples = oneOf({std::optional<int>(), std::optional<int>(), std::optional(1), std::optional(3),
                                std::optional(16), std::optional(64)});
    tuning.queueKib = oneOf({std::optional<int>(), std::optional<int>(), std::optional(64)});
    tuning.chaining = random.below(2) == 0;
  }
  constexpr std::chrono::milliseconds kMillisecond{1};
  if (timePassesWhileBusy) tuning.busyTime = kMillisecond * oneOf({1, 20, 100, 500});
  return tuning;
}

}  // namespace teacup
