#pragma once

#include <teacup/cluster/local_cluster.hpp>

#include <condition_variable>
#include <deque>
#include <thread>

namespace teacup::ui {

/// Adds up the tasks of one component.
struct ComponentTotals : Counts {
  std::vector<const TaskInfo*> tasks;
  int executors = 0;
  Duration busy{};
  /// This counts the executes that have returned, whose time is in `busy`.
  std::uint64_t finished = 0;
  /// Only a sample of a spout's trees is timed. These are their number and the sum of their times.
  std::uint64_t timedTrees = 0;
  Duration timedLatency{};
  /// This is the least of the tasks' watermarks.
  std::optional<std::int64_t> watermark;
  /// This says how full the fullest queue is, from 0 to 1.
  double fill = 0;
  std::map<std::string, std::uint64_t> sentTo;
  const ErrorInfo* lastError = nullptr;
  /// In a typed stream, these are the bolt's stages, each with the elements that have left it.
  std::vector<std::pair<std::string, std::uint64_t>> stages;

  /// Returns the count that the component's rate goes by: its last stage's elements, its executes or its emits.
  std::uint64_t handled() const;

  // These are means over the time since the topology was submitted.
  double executeMilliseconds() const;
  double completeMilliseconds() const;
};

/// The totals point into `info`, which must outlive them.
std::map<std::string, ComponentTotals> totalsOf(const TopologyInfo& info);

/// Describes what one component did between two looks of the recorder.
struct Moment {
  /// This is the number of tuples executed or, for a spout, emitted in a second.
  double rate = 0;
  double fill = 0;
  /// This is the part of the time for which the busiest executor ran.
  double capacity = 0;
  /// This is the mean time of an execute or, for a spout, from emit to ack. If none has ended, it is the last known
  /// mean while the component has work, and otherwise 0.
  double latencyMilliseconds = 0;
  double seconds = 0;
  /// This part of the answers that the component has given or, for a spout, got were fails.
  double failedShare = 0;
};

struct Activity {
  std::deque<Moment> moments;
  std::map<std::string, double> rateTo;

  /// A finding goes by this many moments, so that it does not come and go with each look.
  static constexpr std::size_t kRecent = 5;

  std::deque<Moment> recent() const {
    return {moments.end() - static_cast<std::ptrdiff_t>(std::min(kRecent, moments.size())), moments.end()};
  }
  Moment latest() const { return moments.empty() ? Moment() : moments.back(); }
};
using Activities = std::map<std::string, Activity>;

/// Looks at a cluster once a second, or at a simulation when it is asked, and keeps the last 300 looks at each
/// living topology.
class ActivityRecorder {
 public:
  explicit ActivityRecorder(LocalCluster& cluster);
  /// Returns the whole history of the component `inFull`, and only the latest few moments of the others.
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
  /// Nothing notifies it, so a wait ends only at its timeout or when the thread is asked to stop.
  std::condition_variable_any pause_;
  std::jthread thread_;
};

inline double millisecondsOf(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

}  // namespace teacup::ui
