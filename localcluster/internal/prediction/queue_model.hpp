#pragma once

#include <teacup/cluster/cost.hpp>

#include "graph/layout.hpp"

// A simulation of a topology's queues in virtual time. It has the engine's own groupings and gates, but a cost
// stands in for each component's code.
namespace teacup::prediction {

/// An executor or a core that is busy for more of its time has long queues.
constexpr double kSafeLoad = 0.8;

/// What a component emits on one stream.
struct StreamModel {
  /// It emits this many tuples for each input, on average.
  double fanOut = 0;
  /// These are the values of some tuples, one after the other. The component's tasks take them in turn, and begin
  /// again at the end.
  std::span<const Value> values = {};
};

struct ComponentModel {
  Cost cost = {};
  /// After it has computed, the task waits for this long without a core.
  Cost wait = {};
  /// A spout has this part of all spouts' tuples.
  double share = 0;
  std::map<std::string, StreamModel> streams = {};
};
/// A component that has no entry gets no tuples.
using ComponentModels = std::map<std::string, ComponentModel>;

struct ClusterModel {
  int workers = 1;
  /// Without this, each executor has a core of its own.
  std::optional<int> coresPerWorker = {};
  /// A sender computes for this long to send a tuple to another worker.
  Seconds crossingCost{};
  /// The tuple is then on its way for this long.
  Seconds crossingDelay{};
};

struct Load {
  /// The spouts emit this many tuples in all.
  std::size_t tuples = 0;
  /// That many tuples a second arrive at the spouts, at random moments. Without it, the spouts never run dry.
  std::optional<double> rate = {};
  /// The spouts' tuples have message ids, so that topology.max.spout.pending holds.
  bool tracked = false;
  /// A spout learns that a tree is done this much later.
  Seconds answerDelay{};
  /// If it is set, it is told of each tuple that is sent, by its number on its stream, and of its receiver.
  std::function<void(std::size_t tuple, int task)> onSend = {};
};

struct ExecutorOutcome {
  const ComponentLayout* component = nullptr;
  int worker = 0;
  std::uint64_t executed = 0;
  Seconds computing{};
  Seconds waiting{};
  /// It has sent this many tuples, and of those this many to other workers.
  std::uint64_t transfers = 0;
  std::uint64_t crossings = 0;
};

/// What all executors of one component have done.
struct Traffic {
  double inputs = 0;
  double crossings = 0;
  /// The inputs of the busiest executor, as a multiple of the mean.
  double imbalance = 1;
};

struct Outcome {
  Traffic trafficOf(std::string_view component) const;

  /// The last tuple was done this long after the start.
  Seconds length{};
  Latency latency = {};
  std::vector<ExecutorOutcome> executors = {};
};

/// The same arguments always give the same outcome, unless a custom grouping does not.
Outcome simulate(const TopologyLayout& layout, const ComponentModels& components, const ClusterModel& cluster,
                 const Load& load);

}  // namespace teacup::prediction
