#include "grouping_predictor.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/teacup.hpp>
#include <teacup/text.hpp>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "control/submission.hpp"
#include "prediction/queue_model.hpp"

namespace teacup::testkit {
namespace {

void requireFromOneTo(double most, double number, std::string_view what) {
  if (number >= 1 && number <= most) return;
  throw UsageError(text::cat(what, " must be from 1 to ", static_cast<std::int64_t>(most)));
}

/// Only declares the stream of a scenario.
class ScenarioSender final : public BaseRichSpout {
 public:
  explicit ScenarioSender(bool isDirect) : isDirect_(isDirect) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare(isDirect_, {"key"}); }
  void nextTuple() override {}

 private:
  bool isDirect_;
};

}  // namespace

GroupingPredictor::GroupingPredictor(const GroupingScenario& scenario) : scenario_(scenario) {
  if (scenario.keys.empty()) throw UsageError("a prediction needs at least one key");
  if (scenario.senderCost.mean() == prediction::Seconds()) throw UsageError("a sender's cost must be more than 0");
  requireFromOneTo(1024, scenario.senders, "the number of senders");
  requireFromOneTo(INT32_MAX, scenario.pending.value_or(1), "the number of pending tuples");
  requireFromOneTo(INT32_MAX, scenario.cores.value_or(1), "the number of cores");
  requireFromOneTo(1e10, scenario.rate.value_or(1), "the rate");
  boost::unordered_flat_map<Value, std::uint32_t, std::hash<Value>> numberOfKey;
  numbers_.reserve(scenario.keys.size());
  for (const Value& key : scenario.keys) {
    numbers_.push_back(numberOfKey.try_emplace(key, static_cast<std::uint32_t>(numberOfKey.size())).first->second);
  }
}

std::unique_ptr<TopologyLayout> GroupingPredictor::layoutFor(const Grouping& grouping, int tasks) const {
  TopologyBuilder builder;
  if (scenario_.pending) builder.conf().put(keys::kMaxSpoutPending, *scenario_.pending);
  builder.setSpout("sender", ScenarioSender(grouping.kind == Grouping::Kind::Direct), scenario_.senders);
  builder.setBolt("receiver", basicBolt({}, [](const Tuple&, BasicOutputCollector&) {}), tasks)
      .grouping({"sender"}, grouping);
  const StormTopology topology = builder.createTopology();
  return std::make_unique<TopologyLayout>("predicted", topology, validateSubmission("predicted", {}, {}, topology));
}

std::size_t GroupingPredictor::tuplesFor(const Grouping& grouping, int tasks) const {
  const auto receivers = static_cast<std::size_t>(tasks);
  const auto senders = static_cast<std::size_t>(scenario_.senders);
  const std::size_t enough = std::clamp<std::size_t>((300 + 200 * senders) * receivers, 200'000, 1'000'000);
  // Every task gets every tuple, so the keys make no difference.
  if (grouping.kind == Grouping::Kind::All) return 5 * enough / receivers;
  // The keys are sent in whole rounds, so that each has its true weight.
  const std::size_t keys = scenario_.keys.size();
  return (enough + keys - 1) / keys * keys;
}

GroupingPrediction GroupingPredictor::predict(const Grouping& grouping, int tasks) const {
  requireFromOneTo(kMostTasks, tasks, "the number of tasks");
  const std::unique_ptr<TopologyLayout> layout = layoutFor(grouping, tasks);
  const prediction::ComponentModels components{
      {"sender",
       {.cost = scenario_.senderCost, .share = 1, .streams = {{std::string(kDefaultStream), {1, scenario_.keys}}}}},
      {"receiver", {.cost = scenario_.cost}}};
  const prediction::ClusterModel cluster{.coresPerWorker = scenario_.cores};
  prediction::Load load{.tuples = tuplesFor(grouping, tasks), .tracked = scenario_.pending.has_value()};

  boost::unordered_flat_set<std::uint64_t> copies;
  std::uint32_t distinctKeys = 1;
  load.onSend = [&](std::size_t tuple, int task) {
    if (tuple >= numbers_.size()) return;
    copies.insert(std::uint64_t{numbers_[tuple]} << 32 | static_cast<std::uint32_t>(task));
    distinctKeys = std::max(distinctKeys, numbers_[tuple] + 1);
  };
  const prediction::Outcome flatOut = prediction::simulate(*layout, components, cluster, load);
  GroupingPrediction result{.tasks = tasks,
                            .tuplesPerSecond = static_cast<double>(load.tuples) / flatOut.length.count(),
                            .imbalance = flatOut.trafficOf("receiver").imbalance,
                            .copiesPerKey = static_cast<double>(copies.size()) / distinctKeys};
  if (!scenario_.rate) {
    result.latency = flatOut.latency;
  } else if (*scenario_.rate < result.tuplesPerSecond) {
    load.onSend = nullptr;
    load.rate = scenario_.rate;
    // A queue's length drifts slowly, so its high percentiles take many tuples.
    if (tasks == scenario_.tasks && grouping.kind != Grouping::Kind::All)
      load.tuples *= (999'999 + load.tuples) / load.tuples;
    result.latency = prediction::simulate(*layout, components, cluster, load).latency;
  }
  return result;
}

GroupingPrediction predictGrouping(const Grouping& grouping, const GroupingScenario& scenario) {
  return GroupingPredictor(scenario).predict(grouping, scenario.tasks);
}

}  // namespace teacup::testkit
