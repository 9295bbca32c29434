#pragma once

#include <chrono>

namespace teacup {

/// A length of time on a cluster's clock.
using Duration = std::chrono::nanoseconds;
/// A reading of a cluster's clock. It never goes back, and a simulation starts at the epoch.
using TimePoint = std::chrono::time_point<std::chrono::system_clock, Duration>;

/// This is later than any reading of a clock.
inline constexpr TimePoint kNever = TimePoint::max();

/// Returns `from + wait`, or kNever where that would overflow.
constexpr TimePoint after(TimePoint from, Duration wait) { return wait >= kNever - from ? kNever : from + wait; }

}  // namespace teacup
