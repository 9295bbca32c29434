#include <teacup/cluster/prediction.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include <cmath>

#include "control/submission.hpp"
#include "prediction/figures.hpp"
#include "prediction/profile.hpp"
#include "scheduling/usable_cores.hpp"

namespace teacup::prediction {
namespace {

constexpr int kMostExecutors = 4096;

/// What the executors of a component, or the cores of the workers, spend on each of the spouts' tuples.
struct Demand {
  Seconds busiest{};
  Seconds total{};

  void add(Seconds ofOne) {
    busiest = std::max(busiest, ofOne);
    total += ofOne;
  }
};

struct Demands {
  std::map<std::string, Demand> ofComponents;
  Demand ofWorkers;
};

ClusterModel clusterOf(const Config& conf) {
  const auto time = [&conf](std::string_view key) { return costIn(key, keys::setting(conf, key)).mean(); };
  return {.workers = static_cast<int>(keys::setting(conf, keys::kWorkers).asLong()),
          .coresPerWorker = static_cast<int>(conf.get(keys::kPredictCores, usableCores()).asLong()),
          .crossingCost = time(keys::kPredictCrossingCost),
          .crossingDelay = time(keys::kPredictCrossingDelay)};
}

std::map<std::string, int> executorsIn(const StormTopology& topology, const Config& conf) {
  std::map<std::string, int> executors;
  for (const auto& [id, count] : settingByComponent(topology, conf, keys::kPredictExecutors)) {
    if (!count.is(Value::Type::Long) || count.asLong() < 1 || count.asLong() > kMostExecutors) {
      throw UsageError(text::cat(keys::kPredictExecutors, " needs an integer from 1 to ", kMostExecutors, " for ",
                                 text::quote(id)));
    }
    executors[id] = static_cast<int>(count.asLong());
  }
  return executors;
}

class Predictor {
 public:
  Predictor(const StormTopology& topology, const Config& conf)
      : topology_(topology),
        conf_(conf),
        cluster_(clusterOf(conf)),
        executors_(executorsIn(topology, conf)),
        profile_(topology, conf) {}

  TopologyPrediction predict() const {
    const auto layout = layoutWith(executors_);
    const Load load = loadFor(*layout);
    const Outcome flatOut = simulate(*layout, profile_.models(), cluster_, load);
    if (flatOut.length == Seconds()) throw UsageError("no component costs anything, so there is no highest rate");
    const Demands demands = demandsOf(flatOut, load);
    TopologyPrediction prediction{.workers = cluster_.workers,
                                  .coresPerWorker = cluster_.coresPerWorker.value_or(1),
                                  .highestRate = static_cast<double>(load.tuples) / flatOut.length.count()};
    describeComponents(*layout, demands, prediction);
    for (TopologyPrediction::Component& component : prediction.components) {
      const Traffic traffic = flatOut.trafficOf(component.id);
      component.sending = cluster_.crossingCost * traffic.crossings / std::max(1.0, traffic.inputs);
    }
    findLimit(flatOut, demands, prediction);

    const Value wanted = conf_.get(keys::kPredictRate);
    prediction.rate = wanted.isNull() ? kSafeLoad * prediction.highestRate : wanted.asDouble();
    if (prediction.rate < prediction.highestRate) {
      Load paced = load;
      paced.rate = prediction.rate;
      prediction.latency = simulate(*layout, profile_.models(), cluster_, paced).latency;
    }
    prediction.caveats = profile_.caveats();
    if (!wanted.isNull()) prediction.needs = needsFor(prediction.rate);
    return prediction;
  }

 private:
  std::unique_ptr<TopologyLayout> layoutWith(const std::map<std::string, int>& executors) const {
    StormTopology changed = topology_;
    for (const auto& [id, count] : executors) {
      ComponentCommon& common = changed.find(id)->common;
      common.parallelism_hint = count;
      common.json_conf.put(keys::kTasks, count);
    }
    return std::make_unique<TopologyLayout>("predicted", std::move(changed), conf_);
  }

  /// Returns how many tuples the components execute for each of the spouts', by following them stage by stage.
  double executionsForATuple(const TopologyLayout& layout) const {
    constexpr int kMostStages = 10'000;
    std::map<std::string, double> arriving;
    for (const auto& [id, model] : profile_.models()) arriving[id] = model.share;
    double executions = 0;
    for (int stage = 0; stage < kMostStages && !arriving.empty(); ++stage) {
      for (const auto& [id, tuples] : std::exchange(arriving, {})) {
        executions += tuples;
        if (tuples > 1e-9) passOn(*layout.find(id), tuples, arriving);
      }
    }
    if (arriving.empty() && executions <= 1e6) return executions;
    throw Error(
        "a prediction cannot follow a tuple that leads to over a million others, or goes round a cycle for ever");
  }

  void passOn(const ComponentLayout& component, double inputs, std::map<std::string, double>& arriving) const {
    for (const auto& [name, stream] : profile_.models().at(component.id).streams) {
      for (const auto& [target, grouping] : component.outputs[component.outputIndex(name)]->subscriptions) {
        const double copies = grouping->kind == Grouping::Kind::All ? static_cast<double>(target->tasks.size()) : 1;
        if (profile_.models().contains(target->id)) arriving[target->id] += inputs * stream.fanOut * copies;
      }
    }
  }

  Seconds answerDelay() const {
    return profile_.ackDelay() + (cluster_.workers > 1 ? cluster_.crossingDelay : Seconds());
  }

  Load loadFor(const TopologyLayout& layout) const {
    constexpr double kFewestTuples = 20;
    const double executions = std::clamp(2000.0 * layout.taskCount(), 1e6, 4e6);
    return {.tuples = static_cast<std::size_t>(std::max(kFewestTuples, executions / executionsForATuple(layout))),
            .tracked = profile_.isTracked(),
            .answerDelay = answerDelay()};
  }

  static Demands demandsOf(const Outcome& outcome, const Load& load, Seconds extraForATransfer = {}) {
    const auto tuples = static_cast<double>(load.tuples);
    Demands demands;
    std::map<int, Seconds> computing;
    for (const ExecutorOutcome& executor : outcome.executors) {
      const Seconds onACore = executor.computing + extraForATransfer * static_cast<double>(executor.transfers);
      demands.ofComponents[executor.component->id].add((onACore + executor.waiting) / tuples);
      computing[executor.worker] += onACore / tuples;
    }
    for (const auto& worker : computing) demands.ofWorkers.add(worker.second);
    return demands;
  }

  void describeComponents(const TopologyLayout& layout, const Demands& demands,
                          TopologyPrediction& prediction) const {
    for (const auto& [id, model] : profile_.models()) {
      double fanOut = 0;
      for (const auto& stream : model.streams) fanOut += stream.second.fanOut;
      const double load = demands.ofComponents.at(id).busiest.count() * prediction.highestRate;
      prediction.components.push_back({id, layout.find(id)->executors, model.cost, model.wait, fanOut, load});
    }
    std::ranges::stable_sort(prediction.components, {}, [&layout](const TopologyPrediction::Component& component) {
      return layout.find(component.id)->stage.depth;
    });
  }

  void findLimit(const Outcome& flatOut, const Demands& demands, TopologyPrediction& prediction) const {
    const auto& busiest =
        *std::ranges::max_element(prediction.components, {}, &TopologyPrediction::Component::load);
    const double coreLoad = demands.ofWorkers.busiest.count() * prediction.highestRate / prediction.coresPerWorker;
    if (std::max(busiest.load, coreLoad) < kSafeLoad && profile_.isTracked() &&
        !conf_.get(keys::kMaxSpoutPending).isNull()) {
      prediction.limit = text::cat("The limit is ", keys::kMaxSpoutPending, ": no executor is busy for more than ",
                                   figures::percent(busiest.load), " of the time.");
      return;
    }
    if (coreLoad > busiest.load && busiest.load < 0.95) {
      prediction.limit = text::cat("The limit is the cores: those of the busiest worker compute for ",
                                   figures::percent(coreLoad), " of the time.");
      if (coreLoad < 0.95) prediction.limit += " For the rest, they wait for tasks that have uneven work.";
      return;
    }
    const double imbalance = flatOut.trafficOf(busiest.id).imbalance;
    prediction.bottleneck = busiest.id;
    prediction.limit = text::cat("The bottleneck is ", topology_.label(busiest.id), ".");
    if (imbalance * kSafeLoad > 1) {
      prediction.limit += text::cat(" Its busiest executor has ", figures::rounded(imbalance),
                                    " times its share of the tuples, so look at its grouping.");
    }
  }

  /// Gives each component more executors until its busiest has time to spare, or until more do not help.
  TopologyPrediction::Needs needsFor(double rate) const {
    ClusterModel roomy = cluster_;
    roomy.coresPerWorker.reset();
    // Which tuples cross changes with each number of executors, so each pays for a crossing by its chance of one.
    roomy.crossingCost = {};
    const Seconds crossing = cluster_.crossingCost * (cluster_.workers - 1) / cluster_.workers;
    TopologyPrediction::Needs needs;
    for (const auto& entry : profile_.models()) needs.executors[entry.first] = 1;
    std::map<std::string, Demand> hopeless;
    Demands demands;
    for (bool hasChanged = true; hasChanged;) {
      const auto layout = layoutWith(needs.executors);
      const Load load = loadFor(*layout);
      demands = demandsOf(simulate(*layout, profile_.models(), roomy, load), load, crossing);
      hasChanged = false;
      for (auto& [id, executors] : needs.executors) {
        const Demand& demand = demands.ofComponents.at(id);
        const double excess = demand.busiest.count() * rate / kSafeLoad;
        if (excess <= 1.01 || hopeless.contains(id)) continue;
        const double evenNeed = demand.total.count() * rate / kSafeLoad;
        if (executors >= kMostExecutors || executors > 8 * evenNeed || getsEveryTuple(id)) {
          hopeless[id] = demand;
          continue;
        }
        const double growth = executors == 1 ? excess : std::max(excess, 1.05);
        executors = static_cast<int>(std::min<double>(kMostExecutors, std::ceil(executors * growth - 0.01)));
        hasChanged = true;
      }
    }
    needs.cores = static_cast<int>(std::ceil(demands.ofWorkers.total.count() * rate / kSafeLoad));
    if (hopeless.empty() && profile_.isTracked()) needs.pending = pendingFor(rate, needs.executors, roomy);
    for (const auto& [id, demand] : hopeless) {
      const bool isTooBig = demand.total.count() * rate / kSafeLoad > kMostExecutors;
      needs.obstacles.push_back(
          isTooBig
              ? text::cat("It would take more than ", kMostExecutors, " executors of ", topology_.label(id), ".")
              : text::cat("More executors do not help ", topology_.label(id),
                          ": its grouping gives one of them so much that it is full at ",
                          figures::rounded(1 / demand.busiest.count()), " tuples a second."));
      needs.executors.erase(id);
    }
    return needs;
  }

  bool getsEveryTuple(const std::string& id) const {
    const Inputs& inputs = topology_.find(id)->common.inputs;
    return !inputs.empty() && std::ranges::all_of(inputs, [](const auto& input) {
      const Grouping::Kind kind = input.second.kind;
      return isSystemId(input.first.streamId) || kind == Grouping::Kind::All || kind == Grouping::Kind::Global;
    });
  }

  /// By Little's law, as many tuples are pending as arrive while one is on its way.
  int pendingFor(double rate, const std::map<std::string, int>& executors, const ClusterModel& cluster) const {
    const auto layout = layoutWith(executors);
    const Load load{.tuples = loadFor(*layout).tuples, .rate = rate};
    const Seconds roundTrip =
        simulate(*layout, profile_.models(), cluster, load).latency.percentile99 + answerDelay();
    double busiestShare = 0;
    for (const auto& [id, model] : profile_.models())
      busiestShare = std::max(busiestShare, model.share / executors.at(id));
    return static_cast<int>(
        std::min<double>(INT32_MAX, std::ceil(rate * busiestShare * roundTrip.count() / kSafeLoad)));
  }

  const StormTopology& topology_;
  const Config& conf_;
  const ClusterModel cluster_;
  const std::map<std::string, int> executors_;
  const Profile profile_;
};

}  // namespace
}  // namespace teacup::prediction

namespace teacup {

TopologyPrediction predictTopology(const StormTopology& topology, const Config& conf) {
  const Config merged = validateSubmission("predicted", {}, conf, topology);
  return prediction::Predictor(topology, merged).predict();
}

}  // namespace teacup
