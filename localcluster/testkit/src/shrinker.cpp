#include <teacup/text.hpp>

#include "trial.hpp"

namespace teacup::testkit {
namespace {

class Shrinker {
 public:
  Shrinker(const Test& test, TrialResult failing, const ExploreOptions& options)
      : test_(test), options_(options), best_(std::move(failing)) {}

  TrialResult run() && {
    prefer([](EngineTuning& tuning) { tuning = withSingleTuples(tuning); });
    if (best_.replay.life) {
      shrinkLife();
    } else if (followsItsInputs()) {
      for (const std::string& name : text::keysOf(best_.replay.keptInputs)) {
        removeChunks([&](Replay& plan) -> auto& { return plan.keptInputs[name]; }, otherSchedules_);
      }
    }
    prefer([](EngineTuning& tuning) { tuning.busyTime = {}; });
    prefer([](EngineTuning& tuning) { tuning.unevenShuffles = false; });
    preferFewerFaults();
    removeChunks([](Replay& plan) -> auto& { return scheduleOf(plan).strikes; }, 0);
    simplifyChoices();
    return std::move(best_);
  }

 private:
  /// The limit is for all runs together, so that shrinking ends in seconds.
  static constexpr std::size_t kMostSteps = 2'000'000;

  static Schedule& scheduleOf(Replay& plan) {
    if (!plan.simulation.replay) plan.simulation.replay.emplace();
    return *plan.simulation.replay;
  }

  bool mayGoOn() const { return spent_ <= kMostSteps && runs_ < options_.shrinkRuns; }

  /// Returns the run, if it fails as the best one does.
  std::optional<TrialResult> attempt(const Replay& plan) {
    constexpr std::size_t kCostOfARun = 300;
    if (!mayGoOn()) return std::nullopt;
    ++runs_;
    TrialResult result = runTrial(test_, plan, true);
    spent_ += kCostOfARun + scheduleOf(result.replay).choices.size();
    if (!result.failed() || result.kind != best_.kind) return std::nullopt;
    return result;
  }

  Replay withSeed(Replay plan, int offset) const {
    const EngineTuning tuning = plan.simulation.tuning;
    plan.simulation = simulationFor(options_.seed + static_cast<std::uint64_t>(offset), options_);
    plan.simulation.tuning = tuning;
    return plan;
  }

  // A plain engine is the easiest to follow, and most failures need no more.
  void prefer(void (*simplify)(EngineTuning&)) {
    Replay plan = best_.replay;
    simplify(plan.simulation.tuning);
    if (plan.simulation.tuning != best_.replay.simulation.tuning) accept(plan, otherSchedules_);
  }

  // Most steps can go under any schedule, so the first round tries few.
  void shrinkLife() {
    constexpr int kFewSchedules = 2;
    const auto lifeOf = [](Replay& plan) -> Life& { return plan.life.value(); };
    removeChunks(lifeOf, kFewSchedules);
    removeChunks(lifeOf, otherSchedules_ / 4);
    for (std::size_t place = 0; place < lifeOf(best_.replay).size(); ++place) {
      bool isSimpler = true;
      while (isSimpler) isSimpler = simplifyRecord(place);
    }
  }

  bool simplifyRecord(std::size_t place) {
    for (Values& simpler : best_.inputs->simplify(best_.replay.life.value()[place])) {
      Replay plan = best_.replay;
      plan.life.value()[place].values = std::move(simpler);
      if (accept(plan, 0)) return true;
    }
    return false;
  }

  /// A test with fixed expectations fails on fewer inputs for the wrong reason. It shows by failing on none.
  bool followsItsInputs() {
    Replay empty = best_.replay;
    for (auto& entry : empty.keptInputs) entry.second.clear();
    scheduleOf(empty) = {};
    return !runTrial(test_, empty, false).failed();
  }

  /// Takes `plan` if it still fails, under its own schedule or under one of some fresh ones.
  bool accept(const Replay& plan, int otherSchedules) {
    std::optional<TrialResult> result = attempt(plan);
    for (int i = 0; !result && i < otherSchedules; ++i) result = attempt(withSeed(plan, i));
    if (result) best_ = std::move(*result);
    return result.has_value();
  }

  template <class ListOf>
  void removeChunks(const ListOf& listOf, int otherSchedules) {
    for (std::size_t chunk = listOf(best_.replay).size(); chunk > 0; chunk = chunk == 1 ? 0 : (chunk + 1) / 2) {
      for (std::size_t start = 0; start < listOf(best_.replay).size() && mayGoOn();) {
        Replay plan = best_.replay;
        auto& list = listOf(plan);
        const std::size_t before = list.size();
        list.erase(list.begin() + static_cast<std::ptrdiff_t>(start),
                   list.begin() + static_cast<std::ptrdiff_t>(std::min(start + chunk, before)));
        const bool stillFails = accept(plan, otherSchedules);
        if (!stillFails || listOf(best_.replay).size() >= before) start += chunk;
      }
    }
  }

  void takeIfShorter(const Replay& plan, bool orEqual) {
    std::optional<TrialResult> result = attempt(plan);
    if (result && result->trace.size() < best_.trace.size() + (orEqual ? 1 : 0)) best_ = std::move(*result);
  }

  // Taking one fault out renumbers the later occasions, so fresh schedules often do better.
  void preferFewerFaults() {
    for (int i = 0; i < otherSchedules_; ++i) takeIfShorter(withSeed(best_.replay, i), false);
  }

  // Choice 0 is the task that has waited longest.
  void simplifyChoices() {
    for (std::size_t chunk = std::bit_ceil(scheduleOf(best_.replay).choices.size()); chunk > 0; chunk /= 2) {
      for (std::size_t start = 0; start < scheduleOf(best_.replay).choices.size() && mayGoOn(); start += chunk) {
        Replay plan = best_.replay;
        std::vector<std::uint32_t>& choices = scheduleOf(plan).choices;
        std::fill_n(choices.begin() + static_cast<std::ptrdiff_t>(start), std::min(chunk, choices.size() - start),
                    0);
        if (choices != scheduleOf(best_.replay).choices) takeIfShorter(plan, true);
      }
    }
  }

  const Test& test_;
  const ExploreOptions& options_;
  TrialResult best_;
  int otherSchedules_ = std::min(60, options_.shrinkRuns / 16);
  int runs_ = 0;
  std::size_t spent_ = 0;
};

}  // namespace

TrialResult shrink(const Test& test, TrialResult failing, const ExploreOptions& options) {
  return Shrinker(test, std::move(failing), options).run();
}

}  // namespace teacup::testkit
