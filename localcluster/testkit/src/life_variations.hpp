#pragma once

#include <teacup/cluster/replay.hpp>
#include <teacup/testkit/consistency.hpp>

#include "job.hpp"

namespace teacup::testkit {

/// Draws what happens between a job's records: pauses, further runs, restarts, and changes of tasks. It draws only
/// what should not change the job's results.
class LifeVariations {
 public:
  /// `plain` has the tasks of some plain runs, and `sources` names the mocked spouts. With `upgrades`, each life
  /// has one upgrade.
  LifeVariations(const Job& job, const std::vector<TaskInfo>& plain, const MockedSources& sources,
                 const ConsistencyOptions& options, bool upgrades);

  void vary(Life& life, Random& random) const;
  /// Each run needs these settings beside the test's own.
  const Config& conf() const { return conf_; }
  /// Each line names something that is not varied, and says why.
  const std::vector<std::string>& leftOut() const { return leftOut_; }

 private:
  struct Scalable {
    std::string bolt;
    /// Otherwise it keeps its number of tasks through a life.
    bool changesBetweenRuns;
  };

  void planPauses(const Job& job, const std::vector<TaskInfo>& plain, std::optional<bool> wanted);
  void planCuts(const Job& job, const MockedSources& sources, std::optional<bool> wanted, bool underFaults);
  void planTasks(const Job& job);
  void addPauses(Life& life, Random& random) const;
  void addTasks(Life& life, Random& random) const;

  Config conf_;
  std::vector<Duration> pauses_;
  Duration mostPausing_ = Duration::max();
  /// The job can go on after these ways to end a run.
  std::vector<LifeStep::Kind> cuts_;
  bool variesCuts_ = false;
  bool upgrades_;
  std::vector<Scalable> scalable_;
  std::vector<std::string> leftOut_;
};

}  // namespace teacup::testkit
