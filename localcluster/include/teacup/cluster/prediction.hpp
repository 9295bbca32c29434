#pragma once

#include <teacup/cluster/cost.hpp>
#include <teacup/graph/storm_topology.hpp>

namespace teacup {

/// Says how a topology would run on a cluster. A rate counts the tuples that all spouts emit in a second.
struct TopologyPrediction {
  /// Describes a spout or a bolt.
  struct Component {
    std::string id;
    int executors = 1;
    /// For each input, or each emit of a spout, the component computes for this long.
    prediction::Cost cost = {};
    /// Then it waits for this long, and needs no core meanwhile.
    prediction::Cost wait = {};
    /// It emits this many tuples for each input.
    double fanOut = 0;
    /// At the highest rate, its busiest executor works for this part of the time.
    double load = 0;
    /// For each input, it also computes for this long to send tuples to other workers.
    prediction::Seconds sending = {};
  };
  /// Says what it takes to run at the wanted rate, with a fifth of each executor's and each core's time to spare.
  struct Needs {
    /// Each component needs this many executors.
    std::map<std::string, int> executors = {};
    /// The workers need this many cores together.
    int cores = 0;
    /// Each spout task must be allowed this many pending tuples.
    int pending = 0;
    /// If no number of executors is enough for a component, a sentence here says so.
    std::vector<std::string> obstacles = {};
  };

  /// Returns all of this as text, with what the model leaves out.
  std::string report() const;

  int workers = 1;
  int coresPerWorker = 1;
  std::vector<Component> components = {};
  double highestRate = 0;
  /// This is the id of the component that limits the rate. It is empty if the cores or the pending tuples do.
  std::string bottleneck = {};
  /// This sentence says what limits the rate.
  std::string limit = {};
  /// This is teacup.predict.rate, or else 80% of the highest rate.
  double rate = 0;
  /// This is the latency at that rate. There is none if the topology falls behind.
  std::optional<prediction::Latency> latency = {};
  /// These are worked out only if teacup.predict.rate is set.
  std::optional<Needs> needs = {};
  /// Each sentence names something that the run could not measure well.
  std::vector<std::string> caveats = {};
};

/// Runs the topology briefly on real threads, as a dry run, to measure its components. Then it simulates the
/// cluster that topology.workers and the keys under teacup.predict describe. It does not run a topology whose
/// config gives the cost of every bolt. Throws teacup::Error if the topology fails, or emits nothing.
TopologyPrediction predictTopology(const StormTopology& topology, const Config& conf = {});

}  // namespace teacup
