#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace teacup {

/// The decisions of one simulated run, recorded in two ways.
///
/// By number, each decision is the place of the alternative that was taken. That is easy to shrink, but it means
/// something only to the engine that made it. By name, each decision says which task did what. Replay files keep
/// that form, because another engine can follow it even if it takes more turns or fewer.
struct Schedule {
  /// What a task has done in one step.
  enum class Event : std::uint8_t {
    /// The executor whose first task it is has had a turn.
    Turn,
    /// That executor has given the turn to the task that `detail` names.
    Serve,
    /// It has chosen a kind of work: input, a timer, a poll of the spout, a tree's timeout, calls from another
    /// thread, a message from the runtime, or one of its own fibers.
    Input,
    Timer,
    Poll,
    Timeout,
    Calls,
    Message,
    Fiber,
    /// It has taken input from the task that `detail` names.
    From,
    /// A shuffle has chosen the receiver whose place is `detail`.
    To,
    /// The next checkpoint comes early, unless `detail` is 0.
    Checkpoint,
    /// It has gone on with the fiber whose number is `detail`, or with its own call if that is 0.
    Resume,
  };
  /// One decision by name.
  struct Step {
    /// This is a place in `names`.
    std::uint32_t task = 0;
    Event event = Event::Turn;
    /// The event says what this means.
    std::uint32_t detail = 0;

    /// Returns whether `detail` is a place in `names`.
    bool namesAnotherTask() const { return event == Event::Serve || event == Event::From; }
    /// Steps of different schedules can be compared only if those have the same names.
    bool operator==(const Step&) const = default;
  };
  /// Where a fault has struck.
  struct Strike {
    /// This is the fault's place among those of its topology.
    std::uint32_t fault = 0;
    /// This is the name of the task that was sending, or that was about to be called.
    std::string task;
    /// This is the name of the receiver, or "" for a call.
    std::string receiver;
    /// This is the stream of the tuple, or "" for a call or a message of the runtime.
    std::string stream;
    /// The fault had let this many chances pass at this place.
    std::uint32_t occasion = 0;

    auto operator<=>(const Strike&) const = default;
  };

  /// By number, this says which alternative ran, wherever there were several. Past its end, the first does.
  std::vector<std::uint32_t> choices = {};
  /// By number, these are the occasions for a fault at which one struck. They count from 0, and are sorted.
  std::vector<std::uint32_t> strikes = {};

  /// These name the tasks, as "topology/component[index]", and the executors that have been without one.
  std::vector<std::string> names = {};
  /// By name, this says what the tasks did, in order.
  std::vector<Step> steps = {};
  /// By name, this says where the faults struck.
  std::vector<Strike> namedStrikes = {};

  /// This says which of the two forms a simulation follows.
  bool isFollowedByName = false;
  /// This is false if the real clock or another thread has woken a fiber, so that no schedule can repeat the run.
  bool repeats = true;

  /// Returns whether both have the same steps and strikes by name.
  bool tellsTheSameAs(const Schedule& other) const;
  bool operator==(const Schedule&) const = default;
};

}  // namespace teacup
