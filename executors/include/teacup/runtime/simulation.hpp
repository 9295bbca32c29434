#pragma once

#include <teacup/runtime/schedule.hpp>
#include <teacup/time.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace teacup {

namespace detail {
class Guide;
}

/// Something that goes wrong in a simulation, at moments that follow the seed.
struct Fault {
  /// The first three strike a tuple on an edge, and the others a call.
  enum class Kind { Drop, Delay, Duplicate, Crash, KillWorker, KillSupervisor };

  Kind kind = Kind::Drop;
  /// This is the edge's sender, or "" for any. The last three kinds ignore it.
  std::string from = {};
  /// This is the edge's receiver or the component that crashes, or "" for any.
  std::string to = {};
  /// The probability applies to each tuple on the edge, or each call of execute() or nextTuple().
  double probability = 0;
  /// The fault strikes at most this many times.
  int limit = INT32_MAX;
  /// A delay lasts this long.
  Duration lateness = {};
  /// If this is "", the fault applies to every topology.
  std::string topology = {};

  /// The tuple never arrives.
  static Fault drop(std::string from, std::string to, double probability, int limit = INT32_MAX) {
    return {Kind::Drop, std::move(from), std::move(to), probability, limit};
  }
  /// Later tuples between the same two tasks wait behind the delayed one.
  static Fault delay(std::string from, std::string to, Duration lateness, double probability,
                     int limit = INT32_MAX) {
    return {Kind::Delay, std::move(from), std::move(to), probability, limit, lateness};
  }
  /// The tuple arrives twice.
  static Fault duplicate(std::string from, std::string to, double probability, int limit = INT32_MAX) {
    return {Kind::Duplicate, std::move(from), std::move(to), probability, limit};
  }
  /// The task loses its memory and its queue, gets no cleanup, and starts again.
  static Fault crash(std::string component, double probability, int limit = 1) {
    return {Kind::Crash, {}, std::move(component), probability, limit};
  }
  /// Every task in the worker of a task of `component` crashes.
  static Fault killWorker(std::string component, double probability, int limit = 1) {
    return {Kind::KillWorker, {}, std::move(component), probability, limit};
  }
  /// Every task under the supervisor of a task of `component` crashes.
  static Fault killSupervisor(std::string component, double probability, int limit = 1) {
    return {Kind::KillSupervisor, {}, std::move(component), probability, limit};
  }
};

/// The parameters of the engine in a simulation. By default tuples go one at a time, which is easy to follow; on
/// real threads they go in batches, and time passes while tasks work.
struct EngineTuning {
  /// Draws each parameter from the seed, between a plain simulation's and those of real threads, with `checksIdle`
  /// on. A quarter of the seeds keep single tuples and the usual queues.
  static EngineTuning drawn(std::uint64_t seed, bool timePassesWhileBusy = false);

  /// A batch holds at most this many tuples.
  std::uint32_t batchTuples = 1;
  /// One run makes at most this many calls of user code.
  std::uint32_t runCalls = 1;
  /// A task is preempted after this many runs.
  std::uint32_t turnRuns = 1;
  /// A batch that is not full leaves when it is this many runs old.
  std::uint32_t batchAgeRuns = 0;
  /// These two replace the defaults of topology.executor.receive.buffer.size and teacup.queue.kib.
  std::optional<int> queueTuples = {};
  std::optional<int> queueKib = {};
  /// This says whether chains are run as such, where teacup.chaining allows it.
  bool chaining = false;
  /// Each run moves the clock by up to this much. The clock stands still once that has added up to 3 s since all
  /// tasks were idle, or a pending tree has used a tenth of its timeout.
  Duration busyTime = {};
  /// Whenever nothing can run, throws teacup::Error if some task has work all the same.
  bool checksIdle = false;
  /// This says whether a shuffle may choose any task for each tuple, as Storm's does under load, in place of going
  /// round them.
  bool unevenShuffles = false;
  /// testkit::exhaust() sets this. Each task has an executor, and each step is one choice among all that any task
  /// could do next.
  bool singleMoves = false;

  bool operator==(const EngineTuning&) const = default;
};

/// Makes a LocalCluster run on its caller's thread, under a seeded scheduler and a virtual clock.
struct Simulation {
  /// A strategy chooses what runs next.
  enum class Strategy {
    /// Any executor that can run is as likely as any other.
    Uniform,
    /// Probabilistic concurrency testing gives random priorities, and lowers one at `depth - 1` of the first
    /// `horizon` steps.
    Pct,
  };

  /// One seed always gives the same run.
  std::uint64_t seed = 0;
  std::vector<Fault> faults = {};
  /// One wait may take this many steps before it throws TopologyStalledException.
  std::uint64_t stepLimit = 2'000'000;
  Strategy strategy = Strategy::Uniform;
  /// Only Strategy::Pct uses these two.
  int depth = 3;
  std::uint32_t horizon = 100;
  /// This decides in place of the strategy and the faults' probabilities.
  std::optional<Schedule> replay = {};
  /// By default, tuples go one at a time.
  EngineTuning tuning = {};
  /// Teacup's own searches set this, and it decides in place of the strategy.
  std::shared_ptr<detail::Guide> guide = {};
};

}  // namespace teacup
