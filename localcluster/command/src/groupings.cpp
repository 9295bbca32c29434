#include <teacup/connectors/file.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <unistd.h>

#include <iostream>
#include <unordered_map>

#include "arguments.hpp"
#include "prediction/figures.hpp"
#include "routing_cost.hpp"

namespace teacup::flux {
namespace {

/// Keeps the keys of a file in their order. Of a long file, it keeps stretches that are evenly spread.
class KeySample {
 public:
  void add(const Value& key) {
    const std::size_t stretch = total_ / kStretch;
    ++total_;
    if (keys_.size() == kMostKeys && stretch % stride_ == 0) dropEverySecondStretch();
    if (stretch % stride_ == 0) keys_.push_back(key);
  }
  std::size_t total() const { return total_; }
  ValueList take() { return std::move(keys_); }

 private:
  static constexpr std::size_t kStretch = 100'000;
  static constexpr std::size_t kMostKeys = 20 * kStretch;

  void dropEverySecondStretch() {
    ValueList kept;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (i / kStretch % 2 == 0) kept.push_back(std::move(keys_[i]));
    }
    keys_ = std::move(kept);
    stride_ *= 2;
  }

  ValueList keys_;
  std::size_t total_ = 0;
  std::size_t stride_ = 1;
};

KeySample sampleOf(const GroupingsArguments& arguments) {
  using connectors::FileFormat;
  FileFormat format = connectors::formatOf(arguments.file);
  if (format == FileFormat::Lines) format = FileFormat::Csv;
  if (arguments.column.empty()) format = FileFormat::Lines;
  KeySample sample;
  connectors::FileSpout(arguments.file, format, {arguments.column}).forEach([&](ValuesView key) {
    const bool isBlankLine =
        format == FileFormat::Lines && key[0].asString().find_first_not_of(" \t") == std::string_view::npos;
    if (!isBlankLine) sample.add(key[0]);
  });
  if (sample.total() == 0) throw Error(text::quote(arguments.file) + " has no keys");
  return sample;
}

struct KeyFacts {
  std::size_t total;
  std::size_t distinct;
  Value hottest;
  double hottestShare;
};

KeyFacts factsOf(const ValueList& keys, std::size_t total) {
  std::unordered_map<Value, std::size_t> counts;
  const Value* hottest = &keys.front();
  std::size_t most = 0;
  for (const Value& key : keys) {
    std::size_t& count = counts[key];
    ++count;
    if (count > most) hottest = &key;
    most = std::max(most, count);
  }
  return {total, counts.size(), *hottest, static_cast<double>(most) / static_cast<double>(keys.size())};
}

void showProgress(std::size_t done, std::size_t total) {
  constexpr std::size_t kWidth = 40;
  const std::size_t filled = kWidth * done / total;
  std::cerr << "\rPredicting [" << std::string(filled, '#') << std::string(kWidth - filled, ' ') << "] " << done
            << " of " << total;
  if (done == total) std::cerr << "\r\033[K";
}

std::string describeScenario(const KeyFacts& facts, const testkit::GroupingScenario& scenario) {
  const auto count = [](int number, std::string_view noun) {
    return text::count(static_cast<std::size_t>(number), noun);
  };
  const std::size_t kept = scenario.keys.size();
  return text::cat(
      text::count(facts.total, "key"), facts.total > kept ? text::cat("; of a sample of ", kept) : "", ", ",
      facts.distinct, " distinct; the hottest, ", facts.hottest.toString(40), ", is ",
      figures::withDecimals(100 * facts.hottestShare, 1), "% of them.\nPredicted for ",
      count(scenario.tasks, "task"), " at ", scenario.cost.toString(), " for a tuple, on ",
      scenario.cores ? count(*scenario.cores, "core") : "a core each", ", from ", count(scenario.senders, "sender"),
      scenario.pending ? text::cat(" with ", *scenario.pending, " pending") : "", ".\nThe latency is at ",
      scenario.rate ? figures::rounded(*scenario.rate) + " tuples a second"
                    : "full speed; --rate gives it for your own rate",
      ".\n");
}

Value mapOf(const KeyFacts& facts, const testkit::GroupingAdvice& advice, const std::vector<RoutingCost>& costs) {
  ValueMap whole = advice.toMap();
  ValueList groupings;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    ValueList ties;
    for (const RoutingCost& other : costs) {
      if (&other != &costs[i] && other.tiesWith(costs[i])) ties.emplace_back(other.name);
    }
    ValueMap grouping = whole["groupings"].asList()[i].asMap();
    grouping["routing_ns"] = ValueMap{{"median", costs[i].median.count() * 1e9},
                                      {"low", costs[i].low.count() * 1e9},
                                      {"high", costs[i].high.count() * 1e9},
                                      {"ties_with", ties}};
    groupings.emplace_back(grouping);
  }
  whole["groupings"] = groupings;
  whole["keys"] =
      ValueMap{{"count", facts.total}, {"distinct", facts.distinct}, {"hottest_share", facts.hottestShare}};
  return whole;
}

}  // namespace

int compareGroupings(const GroupingsArguments& arguments) {
  KeySample sample = sampleOf(arguments);
  testkit::GroupingScenario scenario = arguments.scenario;
  scenario.keys = sample.take();
  const KeyFacts facts = factsOf(scenario.keys, sample.total());

  testkit::AdviceOptions options{.sweep = arguments.sweep};
  if (::isatty(STDERR_FILENO) != 0) options.onProgress = showProgress;
  const testkit::GroupingAdvice advice = testkit::adviseOnGroupings(scenario, options);
  const std::vector<RoutingCost> costs = measureRouting(options.groupings, scenario);
  if (arguments.json) {
    std::cout << toJson(mapOf(facts, advice, costs), 2) << '\n';
  } else {
    std::cout << describeScenario(facts, scenario) << '\n'
              << advice.report() << "\nMeasured on this machine, choosing the receivers of a tuple takes:\n\n"
              << tableOf(costs);
  }
  if (!arguments.chart.empty()) writeTextFile(arguments.chart, advice.chart());
  return 0;
}

}  // namespace teacup::flux
