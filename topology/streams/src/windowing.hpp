#pragma once

#include <teacup/streams/windows.hpp>

namespace teacup::streams::detail {

/// How a stream stands to a window. What does not fit throws std::invalid_argument.
struct Windowing {
  enum class Phase {
    /// Its elements are on their way to the window's aggregate.
    Before,
    /// They are its results.
    Results,
    /// They are its results, but have left the bolt that knows when a window has given them all.
    ShuffledResults,
  };
  /// Null for no window.
  using Pointer = std::shared_ptr<const Windowing>;

  static Pointer before(const WindowSpec& window, std::shared_ptr<bool> isInUse);
  /// That of two streams which are merged or joined by `operation`.
  static Pointer common(std::string_view operation, const Pointer& one, const Pointer& other);
  /// For an aggregate: notes that the window is in use, and returns the windowing of the results.
  Pointer aggregatedBy(std::string_view operation) const;

  WindowSpec window;
  Phase phase;
  std::vector<std::shared_ptr<bool>> uses;
  /// A step since the window that may have changed the number of elements, or "".
  std::string siftedBy = {};
};

}  // namespace teacup::streams::detail
