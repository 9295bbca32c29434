#pragma once

#include "life_variations.hpp"
#include "output_judge.hpp"
#include "trial.hpp"

namespace teacup::testkit {

/// Compares the lives of a job with plain runs on the same records.
class Comparison {
 public:
  /// `oldVersion` is null unless an upgrade is being checked. It throws teacup::Error for a mistake in the test.
  Comparison(const StormTopology* oldVersion, const StormTopology& topology, const CompleteOptions& run,
             const ConsistencyOptions& options);

  /// Draws a life, runs it, and throws teacup::Error if it puts out anything wrong.
  void compare(Trial& trial);

  /// Returns how many tuples a typical plain run sends from task to task.
  std::uint64_t typicalTransfers() const { return typicalTransfers_; }
  /// Returns whether time may pass while tasks work, without changing what is compared.
  bool allowsBusyTime() const;
  /// Adds what is compared, generated and left out.
  void describeIn(Coverage& coverage) const;

 private:
  using Records = std::map<GlobalStreamId, std::vector<Values>>;
  struct PlainRun {
    /// There are tuples for each judge.
    std::vector<std::vector<Values>> outputs;
    TopologyInfo info;
    std::vector<std::string> warnings;
  };

  /// Runs the job plainly on a few inputs, chooses the outputs, and returns the tasks of all those runs.
  std::vector<TaskInfo> survey();
  void chooseOutputs(const std::set<std::string>& emitters);
  std::shared_ptr<OutputRecorder> makeRecorder() const;
  CompletedTopology runPlainly(LocalCluster& cluster, const Records& records, OutputRecorder& recorder) const;
  const PlainRun& plainRunOn(const Records& records);
  std::vector<TraceEvent> plainTraceOn(const Records& records) const;
  std::vector<Values> rightTuples(std::size_t judge, const Records& records);
  std::string differencesOf(OutputRecorder& recorder, const Life& life,
                            const OutputJudge::Circumstances& circumstances);

  const StormTopology* oldVersion_;
  const StormTopology& topology_;
  CompleteOptions run_;
  const ConsistencyOptions& options_;
  Job job_;
  std::shared_ptr<const InputSource> inputs_;
  std::vector<OutputJudge> judges_;
  std::optional<LifeVariations> variations_;
  std::uint64_t typicalTransfers_ = 0;
  /// These are of the plain run that had the most.
  std::vector<std::string> warnings_;
  std::map<Records, PlainRun> plainRuns_;
};

}  // namespace teacup::testkit
