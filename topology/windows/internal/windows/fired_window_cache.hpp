#pragma once

#include <teacup/values/value.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace teacup {

/// Remembers what the latest windows of a join have held for each key, so that a tuple which is replayed after its
/// window has fired still finds its partners. Past 64 MiB, the windows that ended first are forgotten.
///
/// A fixed window is identified by its end. A session meets every earlier session of its key that it touches.
template <class Contents>
class FiredWindowCache {
 public:
  struct Firing {
    std::int64_t start;
    std::int64_t end;
    Contents contents;
    /// The caller estimates how much memory the contents take.
    std::size_t bytes;
  };

  explicit FiredWindowCache(bool sessions) : sessions_(sessions) {}

  /// Returns whether the window may have had earlier firings that are no longer here.
  bool hasForgotten(std::int64_t start, std::int64_t end) const {
    return earliestEnd(start, end) <= forgottenUpTo_;
  }
  /// Notes that a window with this end has fired, and is not remembered.
  void noteForgotten(std::int64_t end) { forgottenUpTo_ = std::max(forgottenUpTo_, end); }

  /// Removes and returns the earlier firings that the window meets, in the order of their ends.
  std::vector<Firing> take(const Value& key, std::int64_t start, std::int64_t end) {
    std::vector<Firing> taken;
    auto next = byKey_.lower_bound({key, earliestEnd(start, end)});
    while (next != byKey_.end() && next->first.first == key) {
      Firing& firing = next->second;
      if (earliestEnd(firing.start, firing.end) > end) break;
      bytes_ -= firing.bytes;
      byEnd_.erase({firing.end, key});
      taken.push_back(std::move(firing));
      next = byKey_.erase(next);
    }
    return taken;
  }

  /// The firings that this one meets must have been taken out first.
  void add(const Value& key, Firing firing) {
    const std::int64_t end = firing.end;
    bytes_ += firing.bytes;
    byEnd_.emplace(end, key);
    byKey_.emplace(std::pair(key, end), std::move(firing));
    while (bytes_ > kMostBytes) forgetOldest();
  }

 private:
  static constexpr std::size_t kMostBytes = 64 << 20;

  /// Returns the earliest end that a window can have and still meet this one.
  std::int64_t earliestEnd(std::int64_t start, std::int64_t end) const { return sessions_ ? start : end; }

  void forgetOldest() {
    const auto& [end, key] = *byEnd_.begin();
    const auto oldest = byKey_.find({key, end});
    noteForgotten(end);
    bytes_ -= oldest->second.bytes;
    byKey_.erase(oldest);
    byEnd_.erase(byEnd_.begin());
  }

  bool sessions_;
  std::map<std::pair<Value, std::int64_t>, Firing> byKey_;
  std::set<std::pair<std::int64_t, Value>> byEnd_;
  std::size_t bytes_ = 0;
  std::int64_t forgottenUpTo_ = INT64_MIN;
};

}  // namespace teacup
