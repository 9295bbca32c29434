#pragma once

#include <teacup/streams/detail/context.hpp>

#include <set>

#include "values/value_access.hpp"

namespace teacup::streams::detail {

/// What a join's latest windows have held for each key, so that a replay still finds its partners. A group is a
/// list of the left values and the right ones.
class FiredGroups {
 public:
  explicit FiredGroups(bool sessions) : sessions_(sessions) {}

  /// Whether the window may have had partners that it no longer has.
  bool hasForgotten(const Bounds& window) const { return firstEnd(window) <= forgottenUpTo_; }
  /// For a window that it is not to remember.
  void skip(const Bounds& window) { forgottenUpTo_ = std::max(forgottenUpTo_, window.end); }

  /// Takes out the groups of the window's earlier firings, or of the sessions that it touches, and widens it to
  /// those.
  std::vector<Value> take(const Value& key, Bounds& window) {
    std::vector<Value> groups;
    const std::int64_t end = window.end;
    for (auto at = byKey_.lower_bound({key, firstEnd(window)});
         at != byKey_.end() && at->first.first == key &&
         (sessions_ ? at->second.start : at->first.second) <= end;) {
      window.start = std::min(window.start, at->second.start);
      window.end = std::max(window.end, at->first.second);
      groups.push_back(at->second.group);
      at = forget(at);
    }
    return groups;
  }

  void add(const Value& key, const Bounds& window, Value group) {
    cost_ += costOf(group);
    byKey_.emplace(std::pair(key, window.end), Fired{window.start, std::move(group)});
    byEnd_.emplace(window.end, key);
    while (cost_ > kMostCost) {
      const auto [end, oldest] = *byEnd_.begin();
      forgottenUpTo_ = std::max(forgottenUpTo_, end);
      forget(byKey_.find({oldest, end}));
    }
  }

 private:
  static constexpr std::size_t kMostCost = 64 << 20, kCostOfAnEntry = 256;
  struct Fired {
    std::int64_t start;
    Value group;
  };
  using ByKey = std::map<std::pair<Value, std::int64_t>, Fired>;

  static std::size_t costOf(const Value& group) { return kCostOfAnEntry + ValueAccess::heldBytes(group); }
  std::int64_t firstEnd(const Bounds& window) const { return sessions_ ? window.start : window.end; }
  ByKey::iterator forget(ByKey::iterator at) {
    cost_ -= costOf(at->second.group);
    byEnd_.erase({at->first.second, at->first.first});
    return byKey_.erase(at);
  }

  bool sessions_;
  ByKey byKey_;
  std::set<std::pair<std::int64_t, Value>> byEnd_;
  std::size_t cost_ = 0;
  std::int64_t forgottenUpTo_ = INT64_MIN;
};

}  // namespace teacup::streams::detail
