#pragma once

#include <teacup/testkit/complete_topology.hpp>

#include <set>

namespace teacup::testkit {

/// What the kit knows about a job from its graph and its config.
class Job {
 public:
  using Predicate = std::function<bool(const std::string& id, const ComponentTraits& traits)>;

  /// The topology must have its own spouts, since those decide how it takes its checkpoints.
  Job(const StormTopology& topology, const Config& submitted);

  const StormTopology& topology() const { return topology_; }
  /// This has the builder's config, the submitted one, and the choice of barriers that production would make.
  const Config& conf() const { return conf_; }

  /// Returns what to submit with mocked spouts, so that the job takes its checkpoints as it does with its own, and
  /// keeps explanations.
  Config confForMocks() const;

  bool any(const Predicate& holds) const;
  /// Returns the component, and those from which tuples can reach it.
  std::set<std::string> atOrUpstream(const std::string& id) const;
  /// Returns whether it holds for any bolt among those.
  bool isAtOrUpstream(const std::string& id, const Predicate& holds) const;
  int tasksOf(const std::string& id) const;
  /// Returns the shortest watermark interval, or a second.
  Duration watermarkInterval() const;

  static bool isStateful(const std::string& id, const ComponentTraits& traits);
  static bool isWindowed(const std::string& id, const ComponentTraits& traits);
  static bool hasWindowsOnTheClock(const std::string& id, const ComponentTraits& traits);

 private:
  const StormTopology& topology_;
  Config submitted_;
  Config conf_;
};

}  // namespace teacup::testkit
