#pragma once

#include <teacup/time.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace teacup {

/// Something that goes wrong in a simulation, at moments that follow the seed.
struct Fault {
  enum class Kind { Drop, Delay, Duplicate, Crash, KillWorker, KillSupervisor };

  Kind kind = Kind::Drop;
  /// The edge's sender; "" for any. Unused by the last three kinds.
  std::string from = {};
  /// The edge's receiver, or the component that crashes; "" for any.
  std::string to = {};
  /// For each tuple on the edge, or each call of execute() or nextTuple().
  double probability = 0;
  /// How often it may strike.
  int limit = INT32_MAX;
  Duration lateness = {};
  /// "" for every topology.
  std::string topology = {};

  static Fault drop(std::string from, std::string to, double probability, int limit = INT32_MAX) {
    return {Kind::Drop, std::move(from), std::move(to), probability, limit};
  }
  /// Later tuples between the same two tasks wait behind the delayed one.
  static Fault delay(std::string from, std::string to, Duration lateness, double probability,
                     int limit = INT32_MAX) {
    return {Kind::Delay, std::move(from), std::move(to), probability, limit, lateness};
  }
  static Fault duplicate(std::string from, std::string to, double probability, int limit = INT32_MAX) {
    return {Kind::Duplicate, std::move(from), std::move(to), probability, limit};
  }
  /// The task loses its memory and its queue, gets no cleanup, and starts again.
  static Fault crash(std::string component, double probability, int limit = 1) {
    return {Kind::Crash, {}, std::move(component), probability, limit};
  }
  /// The same for every task in the worker of a task of `component`.
  static Fault killWorker(std::string component, double probability, int limit = 1) {
    return {Kind::KillWorker, {}, std::move(component), probability, limit};
  }
  static Fault killSupervisor(std::string component, double probability, int limit = 1) {
    return {Kind::KillSupervisor, {}, std::move(component), probability, limit};
  }
};

/// Every decision of one simulated run.
struct Schedule {
  /// Which alternative ran, wherever there were several. Past its end, the first does.
  std::vector<std::uint32_t> choices;
  /// The occasions for a fault, counted from 0, at which one struck. Sorted.
  std::vector<std::uint32_t> strikes;
  bool operator==(const Schedule&) const = default;
};

/// Makes a LocalCluster run on its caller's thread, under a seeded scheduler and a virtual clock.
struct Simulation {
  enum class Strategy {
    /// Any executor that can run is as likely as any other.
    Uniform,
    /// Probabilistic concurrency testing: random priorities, lowered at `depth - 1` of the first `horizon` steps.
    Pct,
  };

  std::uint64_t seed = 0;
  std::vector<Fault> faults = {};
  /// One wait may take this many steps before it throws TopologyStalledException.
  std::uint64_t stepLimit = 2'000'000;
  Strategy strategy = Strategy::Uniform;
  int depth = 3;
  std::uint32_t horizon = 100;
  /// Decides in place of the strategy and the faults' probabilities.
  std::optional<Schedule> replay = {};
};

}  // namespace teacup
