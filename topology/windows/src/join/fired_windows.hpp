#pragma once

#include <teacup/windows/windowed_bolt.hpp>

#include <set>

#include "values/value_access.hpp"

namespace teacup::detail {

/// The tuples of a join's latest windows, in which those of a further firing find their partners.
class FiredWindows {
 public:
  /// Tuples that have all been joined with each other.
  using Group = std::vector<Tuple>;

  explicit FiredWindows(bool sessions) : sessions_(sessions) {}

  /// Whether there may have been earlier firings of the window that it no longer has.
  bool hasForgotten(const TupleWindow& window) const { return firstEnd(window) <= forgottenUpTo_; }

  /// Calls `join` with the earlier firings of the window, or the sessions that it touches. From then on they and
  /// the window are one group.
  void add(const TupleWindow& window, const std::function<void(std::span<const Group>)>& join) {
    Fired merged{window.getStartTimestamp().value_or(0), {window.get().begin(), window.get().end()}, 0};
    for (const Tuple& tuple : window.get()) merged.cost += costOf(tuple);
    cost_ += merged.cost;
    const Value& key = window.getKey();
    std::int64_t end = window.getEndTimestamp();
    std::vector<Group> earlier;
    for (auto at = byKey_.lower_bound({key, firstEnd(window)}); at != byKey_.end() && at->first.first == key;) {
      if ((sessions_ ? at->second.start : at->first.second) > window.getEndTimestamp()) break;
      merged.start = std::min(merged.start, at->second.start);
      end = std::max(end, at->first.second);
      merged.cost += at->second.cost;
      earlier.push_back(std::move(at->second.tuples));
      byEnd_.erase({at->first.second, key});
      at = byKey_.erase(at);
    }
    for (const Group& group : earlier) std::ranges::copy(group, std::back_inserter(merged.tuples));
    byEnd_.emplace(end, key);
    byKey_.emplace(std::pair(key, end), std::move(merged));
    while (cost_ > kMostCost) forgetOldest();
    join(earlier);
  }

 private:
  static constexpr std::size_t kMostCost = 64 << 20, kCostOfATuple = 256;
  struct Fired {
    std::int64_t start;
    Group tuples;
    std::size_t cost;
  };

  static std::size_t costOf(const Tuple& tuple) {
    std::size_t cost = kCostOfATuple;
    for (const Value& value : tuple.getValues()) cost += sizeof value + ValueAccess::heldBytes(value);
    return cost;
  }
  std::int64_t firstEnd(const TupleWindow& window) const {
    return sessions_ ? window.getStartTimestamp().value_or(0) : window.getEndTimestamp();
  }
  void forgetOldest() {
    const auto [end, key] = std::move(byEnd_.extract(byEnd_.begin()).value());
    forgottenUpTo_ = std::max(forgottenUpTo_, end);
    cost_ -= byKey_.extract({key, end}).mapped().cost;
  }

  bool sessions_;
  std::map<std::pair<Value, std::int64_t>, Fired> byKey_;
  std::set<std::pair<std::int64_t, Value>> byEnd_;
  std::size_t cost_ = 0;
  std::int64_t forgottenUpTo_ = INT64_MIN;
};

}  // namespace teacup::detail
