#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

// A spout's tasks take a file's records in turn. A round has one record for each task. The turns shift from round
// to round by the golden ratio, so that no rhythm in the file leaves a task with only what is filtered out, which
// would hold event time back.
namespace teacup::connectors {

inline std::int64_t shiftOfRound(std::int64_t round, std::int64_t tasks) {
  const std::uint32_t fraction = static_cast<std::uint32_t>(round) * 0x9E3779B9U;
  return fraction * tasks >> 32;
}

/// Returns the index of a task's record in a round.
inline std::int64_t recordOfTask(std::int64_t round, std::int64_t task, std::int64_t tasks) {
  const std::int64_t place = task + shiftOfRound(round, tasks);
  return round * tasks + (place < tasks ? place : place - tasks);
}

/// Says how far each task of an earlier number of tasks had come in a file.
struct EarlierTurns {
  /// It stands for a task that had no entry for the file.
  static constexpr std::int64_t kUnknown = -1;

  bool hasEmitted(std::int64_t record) const {
    const std::int64_t tasks = std::ssize(passed);
    const std::int64_t task = (record % tasks + tasks - shiftOfRound(record / tasks, tasks)) % tasks;
    return record < passed[static_cast<std::size_t>(task)];
  }
  bool hasUnknown() const { return std::ranges::min(passed) == kUnknown; }
  /// Returns whether it says nothing about that record or any later one.
  bool endsBy(std::int64_t record) const { return !hasUnknown() && std::ranges::max(passed) <= record; }

  /// Each task had passed this many of the file's records, and had emitted those that were its turn.
  std::vector<std::int64_t> passed;
};

}  // namespace teacup::connectors
