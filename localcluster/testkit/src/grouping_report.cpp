#include <teacup/testkit/grouping_prediction.hpp>
#include <teacup/text.hpp>

#include "prediction/figures.hpp"

namespace teacup::testkit {
namespace {

using TableRows = std::vector<std::vector<std::string>>;

std::string tableOfPredictions(const GroupingAdvice& advice) {
  TableRows rows{
      {"grouping", "tuples a second", "median latency", "99th percentile", "imbalance", "copies of a key"}};
  for (const GroupingAdvice::Entry& entry : advice.entries) {
    const GroupingPrediction& prediction = entry.prediction;
    const std::optional<prediction::Latency>& latency = prediction.latency;
    rows.push_back({entry.name, figures::rounded(prediction.tuplesPerSecond),
                    latency ? figures::time(latency->median) : "falls behind",
                    latency ? figures::time(latency->percentile99) : "-",
                    figures::withDecimals(prediction.imbalance, 2),
                    figures::withDecimals(prediction.copiesPerKey, 2)});
  }
  return text::table(rows);
}

std::string tableOfSweeps(const GroupingAdvice& advice) {
  TableRows rows;
  for (const GroupingAdvice::Entry& entry : advice.entries) {
    if (entry.sweep.empty()) continue;
    if (rows.empty()) {
      rows.push_back({"tasks"});
      for (const GroupingPrediction& point : entry.sweep) rows.push_back({text::cat(point.tasks)});
    }
    rows[0].push_back(entry.name + " ");
    for (std::size_t i = 0; i < entry.sweep.size(); ++i) {
      const GroupingPrediction& point = entry.sweep[i];
      rows[i + 1].push_back(figures::rounded(point.tuplesPerSecond) +
                            (point.tasks == entry.usefulTasks ? "*" : " "));
    }
  }
  return text::table(rows);
}

ValueMap mapOfPrediction(const GroupingPrediction& prediction) {
  const std::optional<prediction::Latency>& latency = prediction.latency;
  return {{"tasks", prediction.tasks},
          {"tuples_per_second", prediction.tuplesPerSecond},
          {"median_latency_us", latency ? Value(latency->median.count() * 1e6) : Value()},
          {"p99_latency_us", latency ? Value(latency->percentile99.count() * 1e6) : Value()},
          {"imbalance", prediction.imbalance},
          {"copies_per_key", prediction.copiesPerKey}};
}

}  // namespace

std::string GroupingAdvice::report() const {
  return text::cat(tableOfPredictions(*this),
                   "\nTuples a second with other numbers of tasks. After a *, more add less than a tenth.\n\n",
                   tableOfSweeps(*this), "\nRecommended: ", recommended, ". ", reason, "\n");
}

ValueMap GroupingAdvice::toMap() const {
  ValueList groupings;
  for (const Entry& entry : entries) {
    ValueMap described = mapOfPrediction(entry.prediction);
    ValueList sweep;
    for (const GroupingPrediction& point : entry.sweep) sweep.emplace_back(mapOfPrediction(point));
    described["name"] = entry.name;
    described["sweep"] = sweep;
    described["useful_tasks"] = entry.usefulTasks ? Value(*entry.usefulTasks) : Value();
    groupings.emplace_back(described);
  }
  return {{"groupings", groupings},
          {"recommended", recommended},
          {"recommended_tasks", recommendedTasks},
          {"reason", reason}};
}

}  // namespace teacup::testkit
