#pragma once

#include <teacup/state/stateful_bolt.hpp>

#include "windows/firing.hpp"
#include "windows/window_time.hpp"

namespace teacup {

/// The windows of one task, for all keys.
class Windows {
 public:
  /// What they need of the bolt around them.
  class Owner {
   public:
    virtual void fire(Firing& firing) = 0;
    /// No window needs the tuple any more, or it is not tracked.
    virtual void ack(const Tuple& tuple) = 0;
    virtual Value keyOf(const Tuple& tuple) const = 0;
    /// Returns the latest end of a window that is better forgotten as it fires, if it has many keys.
    virtual std::int64_t forgetsAtOnceUpTo() const = 0;

   protected:
    ~Owner() = default;
  };
  /// A tuple has one time, unless it stands for several elements of one pane or one session.
  struct Times {
    std::int64_t first;
    std::int64_t last;
  };

  /// A window that has yet to fire, as the debugger shows it.
  struct Open {
    const Value& key;
    /// A window that counts tuples has no bounds yet.
    std::optional<WindowBounds> bounds;
    /// This returns the aggregate, or says how many tuples there are.
    std::function<Value()> content;
  };
  /// It returns false to end the visit.
  using OpenVisitor = std::function<bool(const Open&)>;

  virtual ~Windows() = default;

  virtual void add(const Tuple& tuple, Times times) = 0;
  /// Returns whether none of the tuple's windows has closed.
  virtual bool areOpen(const Tuple& tuple, Times times, std::int64_t closedUpTo) const = 0;
  /// Returns whether one of the tuple's windows has fired, and what it held is no longer known.
  virtual bool hasForgotten(const Tuple& /*tuple*/, Times /*times*/) const { return false; }

  /// Fires the windows that end by then and have something new, in the order of their ends.
  virtual void advanceTo(std::int64_t time) = 0;
  /// Fires every window that has something new, and acks every tuple. It closes no window.
  virtual void fireAll() = 0;
  virtual void fireEarly() {}
  /// Forgets windows that have fired and end by `closedUpTo`, oldest first, until they take no more than `bytes`.
  virtual void forget(std::int64_t /*closedUpTo*/, std::size_t /*bytes*/) {}
  /// Drops all windows without firing them, and acks their tuples.
  virtual void clear() {}

  virtual std::size_t bytes() const = 0;
  /// Returns whether a window has yet to fire.
  virtual bool hasUnfired() const = 0;
  virtual void forEachOpen(const OpenVisitor& visit) const = 0;
  /// Visits each tuple that it has not acked.
  virtual void forEachHeld(const std::function<void(const Tuple&)>& visit) const = 0;

  /// If there are barriers, this is called once before any tuple.
  virtual void restore(KeyValueState& state) = 0;
  /// Puts what has changed into that state.
  virtual void save() = 0;
};

}  // namespace teacup
