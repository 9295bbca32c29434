#pragma once

#include <teacup/cluster/cost.hpp>
#include <teacup/groupings/grouping.hpp>

namespace teacup::testkit {

/// Describes some senders, and a bolt that receives their tuples. The tuples have one field, "key".
struct GroupingScenario {
  /// The senders take the keys in this order. A short list is sent several times.
  ValueList keys;
  /// The bolt takes this long for each tuple.
  prediction::Cost cost = std::chrono::microseconds(50);
  /// The bolt has this many tasks, up to 4,096.
  int tasks = 4;
  /// There may be up to 1,024.
  int senders = 1;
  /// Each sender may have this many tuples that are not done, as with topology.max.spout.pending.
  std::optional<int> pending = {};
  /// The latency is predicted for this many tuples a second, which come at random moments. Without a rate, it is
  /// predicted for senders that emit as fast as they can.
  std::optional<double> rate = {};
  /// All tasks and senders share this many cores. Without a number, each has its own, which also suits a bolt that
  /// waits.
  std::optional<int> cores = {};
  /// A sender takes this long for each tuple.
  prediction::Cost senderCost = std::chrono::nanoseconds(50);
};

/// Says how a grouping would do with one number of tasks.
struct GroupingPrediction {
  int tasks = 0;
  /// This is the most that the senders can emit.
  double tuplesPerSecond = 0;
  /// There is none if the scenario's rate is too high.
  std::optional<prediction::Latency> latency = {};
  /// This is the busiest task's tuples over the mean.
  double imbalance = 0;
  /// In one pass through the keys, a key lands on this many tasks, on average.
  double copiesPerKey = 0;
};

/// Sends the keys through the real grouping and the real limits of the queues, in simulated time. The same scenario
/// always gives the same prediction. It throws UsageError for a scenario that makes no sense.
GroupingPrediction predictGrouping(const Grouping& grouping, const GroupingScenario& scenario);

/// A grouping to compare with others.
struct NamedGrouping {
  std::string name;
  Grouping grouping;
  /// Only a contender is tried with other numbers of tasks, and can be recommended.
  bool isContender = true;
};
/// Returns Teacup's own groupings. The contenders come first: fields, partialKey, hotKey and shuffle.
std::vector<NamedGrouping> builtInGroupings();

/// Says what adviseOnGroupings() compares.
struct AdviceOptions {
  /// Of the contenders that are fast enough, the first is recommended.
  std::vector<NamedGrouping> groupings = builtInGroupings();
  /// The contenders are tried with these numbers of tasks, beside the scenario's own. By default, they are the
  /// powers of two up to four times that.
  std::vector<int> sweep = {};
  /// If it is set, it is called after each prediction.
  std::function<void(std::size_t done, std::size_t total)> onProgress = {};
};

/// Compares groupings in one scenario, and recommends one.
struct GroupingAdvice {
  /// Holds the predictions for one grouping.
  struct Entry {
    std::string name;
    /// This is for the scenario's number of tasks.
    GroupingPrediction prediction;
    /// A contender has one for each number of tasks, in rising order.
    std::vector<GroupingPrediction> sweep = {};
    /// From this number of tasks on, more add less than a tenth. There is none if the last step still gains that.
    std::optional<int> usefulTasks = {};
  };

  /// Returns the tables and the recommendation as text.
  std::string report() const;
  /// Returns all of this as a map, for toJson().
  ValueMap toMap() const;
  /// Returns an SVG picture of the contenders' throughput and latency over the numbers of tasks.
  std::string chart() const;

  /// The entries are in the order of the options' groupings.
  std::vector<Entry> entries;
  /// This is the name of the grouping to use with the scenario's number of tasks.
  std::string recommended;
  /// That grouping needs no more tasks than this: they keep up with the rate, or more do not help.
  int recommendedTasks = 0;
  /// These sentences say why.
  std::string reason;
};

/// Calls predictGrouping() for each grouping and each number of tasks.
GroupingAdvice adviseOnGroupings(const GroupingScenario& scenario, const AdviceOptions& options = {});

}  // namespace teacup::testkit
