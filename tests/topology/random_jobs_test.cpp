// Generated jobs on event time, against a plain model.
#include "tests/topology/judge/job.hpp"

namespace teacup::tests::time_judge {
namespace {

/// All that each window has had in any of its firings. Which session an event ends up in depends on when it comes.
Contents merged(const Contents& windows, const Job& job) {
  Contents all;
  for (const auto& [window, ids] : windows) {
    all[{window.first, job.sessions ? 0 : window.second}].insert(ids.begin(), ids.end());
  }
  return all;
}

void judge(std::uint64_t seed, bool simulated, bool exactlyOnce) {
  Random random(seed);
  const Job job = Job::generate(random, simulated, exactlyOnce);
  SCOPED_TRACE(job.describe());
  const Outcome outcome = run(job, random, simulated ? std::optional(variedSimulation(seed)) : std::nullopt);
  const bool nothingRepeats = exactlyOnce || job.trouble == Job::Trouble::None;
  EXPECT_EQ(outcome.late, 0);

  Contents fired;
  for (const Firing& firing : outcome.firings) fired[firing.window].insert(firing.ids.begin(), firing.ids.end());
  if (nothingRepeats && !job.hasQuietSource) {
    EXPECT_EQ(fired, expectedWindows(job));
    EXPECT_EQ(outcome.firings.size(), fired.size());
    EXPECT_EQ(std::ranges::count(outcome.firings, true, &Firing::further), 0);
  }
  fired = merged(fired, job);
  for (auto& entry : fired) {
    const std::set<std::int64_t> distinct(entry.second.begin(), entry.second.end());
    if (!nothingRepeats) entry.second = {distinct.begin(), distinct.end()};
  }
  EXPECT_EQ(fired, merged(expectedWindows(job), job));

  std::map<Value, std::int64_t> expected, counted = outcome.countsByKey;
  for (const Event& event : job.events()) ++expected[event.key];
  for (auto& [key, count] : counted) count = nothingRepeats ? count : std::min(count, expected[key]);
  EXPECT_EQ(counted, expected);
}

TEST(RandomJobsInSimulation, AtLeastOnceEachEventReachesEachOfItsWindows) {
  forEachSeed(200, [](std::uint64_t seed) { judge(seed, true, false); });
}
TEST(RandomJobsInSimulation, ExactlyOnceStateAndOutputAreThoseOfARunWithoutFaults) {
  forEachSeed(200, [](std::uint64_t seed) { judge(seed, true, true); });
}
TEST(RandomJobsOnThreads, AtLeastOnceEachEventReachesEachOfItsWindows) {
  forEachSeed(100, [](std::uint64_t seed) { judge(seed, false, false); });
}
TEST(RandomJobsOnThreads, ExactlyOnceStateAndOutputAreThoseOfARunWithoutFaults) {
  forEachSeed(100, [](std::uint64_t seed) { judge(seed, false, true); });
}

}  // namespace
}  // namespace teacup::tests::time_judge
