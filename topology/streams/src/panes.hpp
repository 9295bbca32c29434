#pragma once

#include <algorithm>
#include <cstdint>

namespace teacup::streams::detail {

/// Windows that end at multiples of the slide. Their starts and ends cut time into panes, and all the times of a
/// pane are in the same windows.
struct Panes {
  /// Returns the first end of a window at or after `time`.
  std::int64_t windowEnd(std::int64_t time) const {
    const std::int64_t past = time % slide;
    return time - past + (past > 0 ? slide : 0);
  }
  /// Returns the last time in the pane of `time`.
  std::int64_t paneEnd(std::int64_t time) const {
    return std::min(windowEnd(time), windowEnd(time + length) - length);
  }
  /// Returns the last time before that pane.
  std::int64_t paneStart(std::int64_t time) const {
    return std::max(windowEnd(time), windowEnd(time + length) - length) - slide;
  }

  std::int64_t length;
  std::int64_t slide;
};

}  // namespace teacup::streams::detail
