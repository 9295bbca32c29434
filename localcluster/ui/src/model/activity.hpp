#pragma once

#include <teacup/cluster/local_cluster.hpp>

#include <condition_variable>
#include <deque>
#include <thread>

namespace teacup::ui {

/// One component's tasks, added up.
struct ComponentTotals : Counts {
  std::vector<const TaskInfo*> tasks;
  int executors = 0;
  Duration busy{};
  Duration completeLatency{};
  /// Of its fullest queue, from 0 to 1.
  double fill = 0;
  std::map<std::string, std::uint64_t> sentTo;
  const ErrorInfo* lastError = nullptr;

  double executeMilliseconds() const;
};
/// It points into `info`.
std::map<std::string, ComponentTotals> totalsOf(const TopologyInfo& info);

/// One component during one second.
struct Moment {
  /// Tuples executed or, for a spout, emitted.
  double rate = 0;
  double fill = 0;
  /// The part of the time for which its busiest task ran.
  double capacity = 0;
  double latencyMilliseconds = 0;
};

struct Activity {
  std::deque<Moment> moments;
  std::map<std::string, double> rateTo;

  Moment latest() const { return moments.empty() ? Moment() : moments.back(); }
};
using Activities = std::map<std::string, Activity>;

/// Looks at a cluster once a second, and keeps the last five minutes of each living topology.
class ActivityRecorder {
 public:
  explicit ActivityRecorder(LocalCluster& cluster);
  /// Only the latest moment, except for the component `inFull`.
  Activities of(const std::string& topologyId, const std::string& inFull = "") const;

 private:
  struct Track {
    TopologyInfo last;
    Activities components;
  };
  void record();
  static void extend(Track& track, const TopologyInfo& info);

  LocalCluster& cluster_;
  mutable std::mutex mutex_;
  std::map<std::string, Track> tracks_;
  std::condition_variable_any never_;
  std::jthread thread_;
};

/// The bolt that holds the topology back, or "".
std::string bottleneckOf(const StormTopology& topology, const Activities& activities);

inline double millisecondsOf(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

}  // namespace teacup::ui
