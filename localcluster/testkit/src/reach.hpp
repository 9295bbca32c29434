#pragma once

#include <teacup/cluster/local_cluster.hpp>
#include <teacup/testkit/coverage.hpp>

#include <set>

namespace teacup::testkit {

/// Records what the runs of a test have reached. All of them must run on one thread.
class Reach {
 public:
  /// Returns a hook for each task of a run.
  std::function<std::unique_ptr<ITaskHook>()> hook();
  /// Call it at the end of each topology's run.
  void noteTopology(const StormTopology& topology, const TopologyInfo& info);
  /// Notes a kind of fault or event of the present schedule.
  void noteEvent(std::string kind) { eventsOfSchedule_.insert(std::move(kind)); }
  void noteInput(std::size_t hash) { inputs_.insert(hash); }
  void noteLeftOut(std::string sentence) { leftOut_.insert(std::move(sentence)); }
  void endSchedule();

  Coverage coverage() const;

 private:
  class Hook;
  struct Component {
    std::string label;
    bool isBolt = false;
    bool hasRun = false;
    /// These say of each part, such as "fired no window", whether some run has disproved it.
    std::map<std::string, bool> essentials;
    std::map<std::string, bool> streams;
    std::vector<std::pair<std::string, std::uint64_t>> stages;
  };

  void noteTask(const ComponentSpec& spec, const TaskInfo& task, Component& component);

  std::map<std::string, Component> components_;
  /// For the present schedule, this has a hash of each task's inputs.
  std::map<int, std::size_t> orderByTask_;
  std::set<std::string> eventsOfSchedule_;
  int schedules_ = 0;
  std::set<std::size_t> orders_;
  std::set<std::size_t> inputs_;
  std::map<std::string, int> events_;
  std::set<std::string> leftOut_;
};

}  // namespace teacup::testkit
