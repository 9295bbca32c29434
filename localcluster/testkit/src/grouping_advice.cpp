#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <cmath>
#include <set>

#include "grouping_predictor.hpp"
#include "prediction/figures.hpp"
#include "prediction/queue_model.hpp"

namespace teacup::testkit {
namespace {

using AdviceEntry = GroupingAdvice::Entry;

/// A throughput of this part of the best is as good as the best.
constexpr double kAsGood = 0.9;

std::set<int> numbersOfTasks(int own, const std::vector<int>& given) {
  std::set<int> numbers(given.begin(), given.end());
  const int most = std::min(4 * own, std::max(own, 1024));
  for (int tasks = 1; given.empty() && tasks <= most; tasks *= 2) numbers.insert(tasks);
  numbers.insert(own);
  return numbers;
}

std::optional<int> usefulTasksOf(const std::vector<GroupingPrediction>& sweep) {
  const double best = std::ranges::max(sweep, {}, &GroupingPrediction::tuplesPerSecond).tuplesPerSecond;
  const auto first = std::ranges::find_if(
      sweep, [best](const GroupingPrediction& point) { return point.tuplesPerSecond >= kAsGood * best; });
  return first + 1 == sweep.end() ? std::nullopt : std::optional(first->tasks);
}

std::string whatItAsksOfTheBolt(Grouping::Kind kind) {
  using Kind = Grouping::Kind;
  if (kind == Kind::Fields) return " It keeps each key on one task.";
  if (kind == Kind::PartialKey) return " A key has up to two tasks, so a second bolt must merge its parts.";
  if (kind == Kind::HotKey) return " A hot key has several tasks, so a second bolt must merge its parts.";
  if (kind != Kind::Shuffle) return "";
  return " Any task gets any key, so if the bolt keeps something for each key, a second bolt must merge the parts.";
}

class Recommender {
 public:
  Recommender(const GroupingScenario& scenario, GroupingAdvice& advice) : scenario_(scenario), advice_(advice) {}

  void recommend(const std::vector<NamedGrouping>& groupings) {
    const auto throughput = [](const AdviceEntry& entry) {
      return entry.sweep.empty() ? 0 : entry.prediction.tuplesPerSecond;
    };
    const AdviceEntry& fastest = *std::ranges::max_element(advice_.entries, {}, throughput);
    const double enough = std::min(kAsGood * throughput(fastest), neededThroughput());
    const auto chosen = std::ranges::find_if(advice_.entries,
                                             [&](const AdviceEntry& entry) { return throughput(entry) >= enough; });
    advice_.recommended = chosen->name;
    advice_.reason = describeSpeed(*chosen, fastest);
    std::vector<std::string> slower;
    for (auto passed = advice_.entries.begin(); passed != chosen; ++passed) {
      if (passed->sweep.empty()) continue;
      slower.push_back(text::cat(passed->name, " gives ", figures::rounded(throughput(*passed))));
    }
    advice_.reason += slower.empty() ? "." : text::cat("; ", text::join(slower, "; "), ".");
    advice_.reason +=
        whatItAsksOfTheBolt(groupings[static_cast<std::size_t>(chosen - advice_.entries.begin())].grouping.kind);
    recommendTasks(*chosen);
  }

 private:
  double neededThroughput() const { return scenario_.rate.value_or(HUGE_VAL) / prediction::kSafeLoad; }

  std::string describeSpeed(const AdviceEntry& chosen, const AdviceEntry& fastest) const {
    const double throughput = chosen.prediction.tuplesPerSecond;
    const std::string gives = text::cat("On ", text::count(static_cast<std::size_t>(scenario_.tasks), "task"),
                                        " it gives ", figures::rounded(throughput), " tuples a second, ");
    if (throughput >= neededThroughput()) return gives + "which is enough for the rate";
    if (throughput >= fastest.prediction.tuplesPerSecond) return gives + "and none gives more";
    return gives + "which is within a tenth of the fastest";
  }

  void recommendTasks(const AdviceEntry& chosen) {
    const auto keepsUp = std::ranges::find_if(chosen.sweep, [this](const GroupingPrediction& point) {
      return point.tuplesPerSecond >= neededThroughput();
    });
    if (keepsUp != chosen.sweep.end()) {
      advice_.recommendedTasks = keepsUp->tasks;
      advice_.reason += text::cat(" Of the numbers of tasks tried, ", keepsUp->tasks,
                                  " is the least that keeps up with a fifth of the time to spare.");
      return;
    }
    advice_.recommendedTasks = chosen.usefulTasks.value_or(chosen.sweep.back().tasks);
    if (scenario_.rate)
      advice_.reason += " No number of tasks that was tried keeps up with the rate with time to spare.";
    if (chosen.usefulTasks) {
      advice_.reason += text::cat(" Beyond ", text::count(static_cast<std::size_t>(*chosen.usefulTasks), "task"),
                                  ", it gains less than a tenth.");
    } else if (chosen.sweep.size() > 1) {
      advice_.reason +=
          text::cat(" It still gains at ", advice_.recommendedTasks, " tasks, the most that were tried.");
    }
  }

  const GroupingScenario& scenario_;
  GroupingAdvice& advice_;
};

}  // namespace

std::vector<NamedGrouping> builtInGroupings() {
  using enum Grouping::Kind;
  std::vector<NamedGrouping> groupings;
  for (const Grouping::Kind kind :
       {Fields, PartialKey, HotKey, Shuffle, LocalOrShuffle, LocalFirst, None, Direct, Global, All}) {
    const bool isKeyed = kind == Fields || kind == PartialKey || kind == HotKey;
    const Grouping grouping{kind, isKeyed ? teacup::Fields{"key"} : teacup::Fields()};
    groupings.push_back({groupingNames()[static_cast<std::size_t>(kind)], grouping, isKeyed || kind == Shuffle});
  }
  return groupings;
}

GroupingAdvice adviseOnGroupings(const GroupingScenario& scenario, const AdviceOptions& options) {
  const auto contenders =
      static_cast<std::size_t>(std::ranges::count_if(options.groupings, &NamedGrouping::isContender));
  if (contenders == 0) throw UsageError("advice on groupings needs at least one contender");
  const GroupingPredictor predictor(scenario);
  const std::set<int> sweep =
      numbersOfTasks(std::min(scenario.tasks, GroupingPredictor::kMostTasks), options.sweep);
  const std::size_t total = options.groupings.size() + contenders * (sweep.size() - 1);
  std::size_t done = 0;
  const auto predict = [&](const Grouping& grouping, int tasks) {
    const GroupingPrediction prediction = predictor.predict(grouping, tasks);
    ++done;
    if (options.onProgress) options.onProgress(done, total);
    return prediction;
  };

  GroupingAdvice advice;
  for (const NamedGrouping& named : options.groupings) {
    AdviceEntry entry{named.name, predict(named.grouping, scenario.tasks)};
    if (named.isContender) {
      for (const int tasks : sweep) {
        entry.sweep.push_back(tasks == scenario.tasks ? entry.prediction : predict(named.grouping, tasks));
      }
      entry.usefulTasks = usefulTasksOf(entry.sweep);
    }
    advice.entries.push_back(std::move(entry));
  }
  Recommender(scenario, advice).recommend(options.groupings);
  return advice;
}

}  // namespace teacup::testkit
