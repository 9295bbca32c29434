#pragma once

#include <teacup/components/context.hpp>

namespace teacup::streams::detail {

/// Each task of a window sends (closed, idle) to each task that aggregates its results. The report follows the
/// results of all windows that end by `closed`. An idle task has no open window, and its sources are idle.
inline constexpr std::string_view kProgressStream = "$closed";

/// Tracks how far the windows upstream of one task have closed.
class Progress {
 public:
  explicit Progress(const TopologyContext& context) {
    for (const auto& input : context.getThisSources()) {
      if (input.first.streamId != kProgressStream) continue;
      for (const int task : context.getComponentTasks(input.first.componentId)) {
        bolts_[input.first.componentId].try_emplace(task);
      }
    }
  }

  void note(const Tuple& report) {
    bolts_.at(report.getSourceComponent()).at(report.getSourceTask()) = {report.getLong(0), report.getBoolean(1)};
    // The tasks of a bolt follow the same sources, so one that is idle alone is only about to hear of more.
    std::int64_t least = INT64_MAX;
    std::int64_t greatest = INT64_MIN;
    isIdle_ = true;
    for (const auto& bolt : bolts_) {
      Report all{INT64_MAX, true};
      for (const auto& [task, own] : bolt.second) {
        all = {std::min(all.closed, own.closed), all.isIdle && own.isIdle};
      }
      greatest = std::max(greatest, all.closed);
      if (!all.isIdle) least = std::min(least, all.closed);
      isIdle_ &= all.isIdle;
    }
    closedUpTo_ = isIdle_ ? greatest : least;
  }
  std::int64_t closedUpTo() const { return closedUpTo_; }
  bool isIdle() const { return isIdle_; }

 private:
  struct Report {
    std::int64_t closed = INT64_MIN;
    bool isIdle = false;
  };

  std::map<std::string, std::map<int, Report>> bolts_;
  std::int64_t closedUpTo_ = INT64_MIN;
  bool isIdle_ = false;
};

}  // namespace teacup::streams::detail
