#pragma once

#include <teacup/windows/windowed_bolt.hpp>

#include "windows/held_tuples.hpp"

namespace teacup {

/// The open windows of one task, for all keys.
class Windows {
 public:
  using Extent = WindowSettings::Extent;
  /// What it needs of the bolt around it.
  class Owner {
   public:
    /// `anchors` holds the window's tuples, unless none is tracked.
    virtual void fire(const TupleWindow& window, Anchors anchors) = 0;
    /// No window is left for it.
    virtual void expire(const Tuple& tuple) = 0;
    virtual Value keyOf(const Tuple& tuple) const = 0;
    /// Whether it is on event time, and all of its sources are idle.
    virtual bool isIdle() const = 0;

    HeldTuples held;

   protected:
    ~Owner() = default;
  };
  struct Shape {
    Extent length, slide;
    bool sessions, keyed;
    /// Whether tuples come in the order of their times.
    bool inOrder;
    /// Windows that slide by time end at this plus multiples of the slide.
    std::int64_t origin;

    /// The first such end at or after `time`.
    std::int64_t endFor(std::int64_t time) const {
      const std::int64_t past = (time - origin) % slide.amount;
      return time - past + (past > 0 ? slide.amount : 0);
    }
  };

  virtual ~Windows() = default;

  virtual void add(const Tuple& tuple, std::int64_t time) = 0;
  /// Fires the windows that end by then, in the order of their ends and keys.
  virtual void advanceTo(std::int64_t time) = 0;
  /// Whether tuples have come for windows whose time had passed.
  virtual bool hasGathered() const = 0;
  virtual void fireGathered() = 0;
  /// Fires all that is open, and lets go of every tuple. Returns the time up to which that has closed the windows;
  /// on the clock, it closes none that is still to come.
  virtual std::int64_t finish() = 0;
  /// Whether any tuple has been in no firing yet.
  virtual bool hasUnseenTuples() const = 0;
  /// Visits each tuple that it has not acked, at least once.
  virtual void forEachHeld(const std::function<void(const Tuple&)>& visit) const = 0;

  // For exactly once. What it stores beside the tuples has lists for keys.
  /// Called once, after advanceTo() has brought it to the checkpoint's time.
  virtual void restore(KeyValueState& state, std::vector<HeldTuple> tuples) = 0;
  /// Puts what has changed into that state.
  virtual void save() = 0;
};

/// A windowed bolt that keeps and fires its windows itself. It is still told the time, and which tuples are late.
/// On the clock, its windows end at multiples of the slide, so that its tasks agree on them.
class WindowsProvider {
 public:
  virtual std::unique_ptr<Windows> makeWindows(Windows::Owner& owner) = 0;
  virtual TableContent storedContent() const = 0;
  virtual ComponentTraits amend(ComponentTraits traits) const = 0;
  /// How many tuples an input stands for, if it is late.
  virtual std::int64_t weightOf(const Tuple& input) const = 0;
  /// Any but a marker.
  virtual void onSystemTuple(const Tuple& input) = 0;

 protected:
  ~WindowsProvider() = default;
};

/// Each window is a span of one buffer for its key.
std::unique_ptr<Windows> bufferedWindows(const Windows::Shape& shape, Windows::Owner& owner);
/// Each window has an aggregate, or for a session without `aggregator` tuples, of its own.
std::unique_ptr<Windows> separateWindows(const Windows::Shape& shape, Windows::Owner& owner,
                                         BaseAggregatingWindowedBolt* aggregator);

}  // namespace teacup
