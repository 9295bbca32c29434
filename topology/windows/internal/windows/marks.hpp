#pragma once

#include <teacup/windows/window_settings.hpp>

// What a bolt's traits can say about its windows and its aggregates.
namespace teacup::marks {

struct Windowed {
  WindowSettings settings;
  bool isJoin;
  bool isKeyed;
  /// It aggregates the results of the windows before it.
  bool followsWindows;
};

/// The bolt aggregates its inputs, so it would count a result twice that replaces an earlier one.
struct Aggregates {};

/// The bolt is an aggregate of a typed stream. Its inputs are partial results, and not elements.
struct StreamAggregate {
  /// The stages before the bolt read the elements' times in this format.
  TimeFormat timeFormat = {};
  /// Its results are lists in no fixed order.
  bool groups = false;
};

/// The bolt is a BaseTimerBolt.
struct HasKeyedTimers {};

}  // namespace teacup::marks
