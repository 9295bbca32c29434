#pragma once

#include <teacup/windows/windowed_bolt.hpp>

namespace teacup {

/// Cuts tuples that come in the order of their times into windows. Its cost for each tuple does not depend on the
/// window's length, because every view of a window is a span of one buffer.
class WindowBuffer {
 public:
  using Extent = WindowSettings::Extent;
  struct Listener {
    std::function<void(const TupleWindow&)> fire;
    std::function<void(const Tuple&)> expire;
  };

  /// Windows that slide by time end at `origin` plus multiples of the slide. `repeats` lets a window of a count
  /// fire with nothing new in it.
  WindowBuffer(Extent length, Extent slide, std::int64_t origin, bool repeats, Listener listener)
      : length_(length), slide_(slide), origin_(origin), repeats_(repeats), listener_(std::move(listener)) {}

  void add(const Tuple& tuple, std::int64_t time);
  /// No tuple up to `time` is to come: fires the windows that end by then.
  void advanceTo(std::int64_t time);
  /// Fires what is open, and expires everything.
  void finish();
  /// Drops everything without a word.
  void clear();

  /// Whether every window that `time` falls in ends no later than `time`.
  bool endsItsLastWindow(std::int64_t time) const {
    return slide_.isTime && length_.isTime && length_.amount <= slide_.amount && endFor(time) == time;
  }
  bool holdsTrackedTuples() const { return tracked_ > 0; }

 private:
  std::int64_t endFor(std::int64_t time) const;
  std::size_t live() const { return tuples_.size() - head_; }
  bool hasNew() const { return std::max(fresh_, head_) < tuples_.size(); }
  void expireFor(std::int64_t end);
  void expireOne();
  void fire(std::int64_t end);

  Extent length_, slide_;
  std::int64_t origin_;
  bool repeats_;
  Listener listener_;
  // [0, shown_) is spent, [shown_, fresh_) was in the last window, and what is before head_ has expired.
  std::vector<Tuple> tuples_;
  std::vector<std::int64_t> times_;
  std::size_t shown_ = 0, fresh_ = 0, head_ = 0;
  std::size_t tracked_ = 0;
  std::int64_t sinceFiring_ = 0;
  std::int64_t passed_ = INT64_MIN;  // Windows that end by then are closed.
  std::int64_t nextEnd_ = 0;         // Meaningful while there are live tuples.
};

}  // namespace teacup
