#pragma once

#include <teacup/cluster/local_cluster.hpp>

namespace teacup::testkit {

struct ScriptOptions {
  /// It is passed to the submission, and so overrides the builder's config.
  Config conf = {};
  /// If it is set, the records' times move the watermark as they do in production, whenever the clock passes a
  /// watermark interval. Otherwise only advanceWatermark() moves it.
  bool watermarksFromRecords = false;
  /// TEACUP_SEED in the environment overrides it.
  std::uint64_t seed = 0;
};

/// Runs a topology in the simulator, while the test plays its spouts, their watermarks and the clock. Each step
/// returns when the topology has done all that it can, and throws TopologyFailedException if it has failed. It is a
/// dry run.
///
///     ScriptedRun run(topology);
///     run.send("readings", {1000, 7}).advanceWatermark(5000);
///     EXPECT_THAT(run.takeTuples("sum"), TuplesAre({{5000, 7}}));
class ScriptedRun {
 public:
  explicit ScriptedRun(const StormTopology& topology, const ScriptOptions& options = {});
  ~ScriptedRun();

  /// Has a spout emit one record.
  ScriptedRun& send(const std::string& spout, Values values, std::string_view stream = kDefaultStream);
  /// Says that no spout will send a further record up to that time, in milliseconds since 1970. Windows that end by
  /// then fire, whatever their lag, and a later record for them is late.
  ScriptedRun& advanceWatermark(std::int64_t time);
  /// Says so for one spout. A window goes by the spout that is furthest behind.
  ScriptedRun& advanceWatermark(const std::string& spout, std::int64_t time);
  /// Moves the clock, and runs the ticks, timers and checkpoints that become due.
  ScriptedRun& advanceClock(Duration length);
  /// Kills every worker. The tasks start again from the last checkpoint, and the spouts send again what that lacks.
  ScriptedRun& crash();
  /// Ends the input of every spout, and waits until the topology has completed.
  ScriptedRun& endInput();

  /// Returns what a component has emitted since the last call for that stream.
  std::vector<Values> takeTuples(const std::string& component, std::string_view stream = kDefaultStream);
  /// Returns the rows that a connector's sink would have written since the last call. Exactly once, a row counts
  /// when a checkpoint has committed it.
  std::vector<Values> takeWritten(const std::string& sink);
  /// Returns the entries of all of a stateful component's tasks as they are now, as pairs of a key and a value.
  std::vector<Values> stateOf(const std::string& component);
  /// The topology runs here, under the name "test".
  LocalCluster& cluster();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace teacup::testkit
