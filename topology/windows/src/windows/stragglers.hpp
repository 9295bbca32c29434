#pragma once

#include <set>

#include "windows/windows.hpp"

namespace teacup {

/// Tuples that came after the first of their windows of time had fired. Each joins its open windows when they fire,
/// and is gathered for a further firing of the others. Like any tuple, it is new once and expires once.
class Stragglers {
 public:
  /// A window's end and key.
  using Slot = std::pair<std::int64_t, Value>;

  Stragglers(const Windows::Shape& shape, Windows::Owner& owner) : shape_(shape), owner_(owner) {}

  void add(HeldTuple held, const Value& key, std::int64_t closedUpTo);
  /// The first open window that one waits for.
  const Slot* nextOpen() const { return open_.empty() ? nullptr : &open_.begin()->first; }
  /// Fires a window, which may be empty, with those that belong in it or have left the one before.
  void fireWith(TupleWindow&& window, const Value& key, bool holdsTracked);
  bool hasGathered() const { return !gathered_.empty(); }
  void fireGathered();
  /// No further window of that key is to report what has expired.
  void forgetExpired(const Value& key);
  void forEachHeld(const std::function<void(const Tuple&)>& visit) const;

  /// Null if there are none.
  Value save() const;
  /// Takes its own out of `tuples`.
  void restore(const Value& saved, std::vector<HeldTuple>& tuples);

 private:
  using Ids = std::vector<std::int64_t>;
  struct Straggler {
    HeldTuple held;
    int windowsLeft = 0;
    bool shown = false;
  };

  void fire(const TupleWindow& window, const Slot& slot, const Ids& ids, bool further);

  const Windows::Shape& shape_;
  Windows::Owner& owner_;
  std::map<std::int64_t, Straggler> byId_;
  std::map<Slot, Ids> open_, gathered_;
  std::map<Value, Ids> expired_;
};

}  // namespace teacup
