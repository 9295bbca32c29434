#pragma once

#include <teacup/windows/windowed_bolt.hpp>

#include "event_time/event_clock.hpp"
#include "windows/window_operator.hpp"

namespace teacup {

/// All that is known of a windowed bolt before it runs.
struct WindowPlan : WindowOperator::Description {
  /// Throws UsageError for settings that make no sense.
  static WindowPlan of(const IWindowedBolt& bolt);

  bool hasTimestamps() const { return !settings.timestampField.empty(); }
  bool isOnTheClock() const { return !hasTimestamps() && !hasOwnTime; }
  /// Returns whether the length or the slide counts the tuples of a key. Such windows have no panes.
  bool countsTuples() const { return !hasOwnTime && (!settings.length->isTime || !settings.slide.isTime); }
  bool isKeyed() const { return !keyFields.empty() || keyOf; }
  marks::OnEventTime eventTime() const;
  ComponentTraits traits() const;

  WindowSettings settings;
};

}  // namespace teacup
