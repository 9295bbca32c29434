#pragma once

#include <unordered_map>

#include "windows/result_watcher.hpp"

namespace teacup::testkit {

/// Knows which result of a window or an aggregate each tuple of a run stems from, and what became of that result.
class ResultHistory {
 public:
  /// Results are numbered from 1. This stands for none.
  static constexpr std::size_t kNone = 0;
  enum class Standing {
    Final,
    /// A later result has replaced it.
    Replaced,
    /// It is a row of a join that has fired again, so it may have had nulls for a partner that has since come.
    Provisional,
    /// It is one of several parts, and another run may cut its window into other parts.
    Part,
    /// It depends on the schedule by design.
    Unrepeatable
  };

  /// Returns the result's number. `task` is the task's index if each task has windows of its own, and otherwise 0.
  std::size_t add(const std::string& component, int task, const ResultWatcher::Result& result);
  Standing standingOf(std::size_t result) const { return standings_[result]; }

  void setResultOf(std::uint64_t tuple, std::size_t result);
  std::size_t resultOf(std::uint64_t tuple) const;
  /// Each submission numbers its tuples from 1.
  void forgetTuples() { resultByTuple_.clear(); }

 private:
  /// A series is the component, the task and the key.
  using Series = std::tuple<std::string, int, Value>;

  std::vector<Standing> standings_{Standing::Final};
  /// For each series, this has the results that still stand, by the ends of their windows.
  std::map<Series, std::multimap<std::int64_t, std::size_t>> standing_;
  std::unordered_map<std::uint64_t, std::size_t> resultByTuple_;
};

}  // namespace teacup::testkit
