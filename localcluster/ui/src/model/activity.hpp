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
  /// The executes that `busy` is the time of.
  std::uint64_t finished = 0;
  /// Of a sample of a spout's trees: how many, and the sum of their times.
  std::uint64_t timedTrees = 0;
  Duration timedLatency{};
  /// The least of its tasks'.
  std::optional<std::int64_t> watermark;
  /// Of its fullest queue, from 0 to 1.
  double fill = 0;
  std::map<std::string, std::uint64_t> sentTo;
  const ErrorInfo* lastError = nullptr;

  // Means since the submission.
  double executeMilliseconds() const;
  double completeMilliseconds() const;
};
/// It points into `info`.
std::map<std::string, ComponentTotals> totalsOf(const TopologyInfo& info);

/// One component between two looks.
struct Moment {
  /// Tuples executed or, for a spout, emitted.
  double rate = 0;
  double fill = 0;
  /// The part of the time for which its busiest executor ran.
  double capacity = 0;
  /// The mean of an execute or, for a spout, from emit to ack. If there was none, the last while it has work; else
  /// 0.
  double latencyMilliseconds = 0;
  double seconds = 0;
};

struct Activity {
  std::deque<Moment> moments;
  std::map<std::string, double> rateTo;

  Moment latest() const { return moments.empty() ? Moment() : moments.back(); }
};
using Activities = std::map<std::string, Activity>;

/// Looks at a cluster once a second, or at a simulation when it is asked, and keeps the last 300 looks at each
/// living topology.
class ActivityRecorder {
 public:
  explicit ActivityRecorder(LocalCluster& cluster);
  /// Only the latest moment, except for the component `inFull`.
  Activities of(const std::string& topologyId, const std::string& inFull = "");

 private:
  struct Track {
    TopologyInfo last;
    Activities components;
  };
  void record();
  static void extend(Track& track, const TopologyInfo& info);

  LocalCluster& cluster_;
  std::mutex mutex_;
  std::map<std::string, Track> tracks_;
  std::condition_variable_any never_;
  std::jthread thread_;
};

inline double millisecondsOf(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

}  // namespace teacup::ui
