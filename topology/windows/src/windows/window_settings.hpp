#pragma once

#include "event_time/event_clock.hpp"
#include "windows/windows.hpp"

namespace teacup {

/// Throws std::invalid_argument for settings that make no sense.
Windows::Shape shapeOf(const WindowSettings& settings, bool aggregates);
ComponentTraits traitsOf(const WindowSettings& settings, const Windows::Shape& shape, TableContent stored);
inline EventClock::Settings eventTimeOf(const WindowSettings& settings) {
  return {settings.timestampField, settings.lag, settings.watermarkInterval};
}

}  // namespace teacup
