#pragma once

#include <teacup/runtime/schedule.hpp>

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>

namespace teacup {

/// Follows a schedule by name, as far as today's engine and the user's code allow.
///
/// Each task has a line of the steps that it has yet to take, and the task whose first step is the earliest runs
/// next. A run that fits the schedule therefore takes the steps one by one. If a task needs more turns than it did,
/// its steps keep their place meanwhile. If it needs fewer, the turns that it skips are dropped. A step that does
/// not become possible is dropped after a few turns.
class ScheduleFollower {
 public:
  using Step = Schedule::Step;
  using Describe = std::function<Step(std::size_t alternative)>;

  explicit ScheduleFollower(const Schedule& schedule);

  /// Call it for each name of the present run, in order. All other calls use that run's numbers for names.
  void addName(const std::string& name);
  /// Returns the place in the schedule of the task's next step, or SIZE_MAX if it has none.
  std::size_t nextPlaceOf(std::uint32_t task) const;
  void takeTurn(std::uint32_t task);
  /// Returns the alternative of one task that comes first in its line, or 0 if none is there.
  std::size_t peek(std::size_t count, const Describe& describe) const;
  /// Returns what peek() does, and counts that step as taken.
  std::size_t take(std::size_t count, const Describe& describe);
  bool has(Schedule::Strike strike) const;

 private:
  struct Line {
    /// These are places in the schedule.
    std::deque<std::size_t> places;
    int unmatchedTurns = 0;
  };
  struct Match {
    std::size_t alternative;
    std::size_t placeInLine;
  };

  std::string asRecorded(const std::string& name) const;
  std::optional<Match> find(std::size_t count, const Describe& describe) const;
  bool isSame(const Step& recorded, const Step& offered) const;

  std::vector<Step> steps_;
  std::set<Schedule::Strike> strikes_;
  std::map<std::string, std::uint32_t> recordedNames_;
  /// If the schedule is of one topology, this is its name and a slash.
  std::string onlyTopology_;
  /// This is indexed by the schedule's numbers. The last line is empty, and serves the names that the schedule
  /// lacks.
  std::vector<Line> lines_;
  /// This holds the schedule's number for each name of the present run.
  std::vector<std::uint32_t> recordedNumbers_;
};

}  // namespace teacup
