#pragma once

#include <teacup/windows/windowed_bolt.hpp>

#include "values/value_access.hpp"
#include "windows/fired_window_cache.hpp"

namespace teacup::detail {

/// Keeps the tuples of a JoinBolt's latest windows, in which those of a further firing find their partners.
class FiredWindows {
 public:
  /// The tuples of a group have all been joined with each other.
  using Group = std::vector<Tuple>;

  explicit FiredWindows(bool sessions) : cache_(sessions) {}

  bool hasForgotten(const TupleWindow& window) const {
    return cache_.hasForgotten(startOf(window), window.getEndTimestamp());
  }

  /// Returns the groups of the window's earlier firings, or of the sessions that it touches. From then on they and
  /// the window are one group.
  std::vector<Group> add(const TupleWindow& window) {
    Cache::Firing merged{startOf(window), window.getEndTimestamp(), Group(window.get().begin(), window.get().end()),
                         0};
    for (const Tuple& tuple : window.get()) merged.bytes += bytesOf(tuple);

    std::vector<Group> earlier;
    for (Cache::Firing& firing : cache_.take(window.getKey(), merged.start, merged.end)) {
      merged.start = std::min(merged.start, firing.start);
      merged.end = std::max(merged.end, firing.end);
      merged.bytes += firing.bytes;
      std::ranges::copy(firing.contents, std::back_inserter(merged.contents));
      earlier.push_back(std::move(firing.contents));
    }
    cache_.add(window.getKey(), std::move(merged));
    return earlier;
  }

 private:
  using Cache = FiredWindowCache<Group>;

  static std::int64_t startOf(const TupleWindow& window) { return window.getStartTimestamp().value_or(0); }
  static std::size_t bytesOf(const Tuple& tuple) {
    constexpr std::size_t kOverhead = 256;
    std::size_t bytes = kOverhead;
    for (const Value& value : tuple.getValues()) bytes += sizeof value + ValueAccess::heldBytes(value);
    return bytes;
  }

  Cache cache_;
};

}  // namespace teacup::detail
