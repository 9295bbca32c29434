#pragma once

#include <teacup/components/context.hpp>
#include <teacup/values/tuple.hpp>

namespace teacup {

/// The inputs that a bolt has neither answered nor let go of, so that more may come of them. Barriers and
/// watermarks wait for these, and so does the flush of the bolts downstream.
///
/// An input counts as let go when this list has its only copy. So a task has one list, and one wrapper fills it.
class KeptInputs {
 public:
  struct Kept {
    Tuple tuple;
    /// The time of its execution, on whatever clock the wrapper uses.
    Duration since;
  };

  static KeptInputs& of(const Config& conf, TopologyContext& context);

  /// Whether barriers wait for the inputs. If so, the wrapper that aligns the barriers fills the list.
  bool holdsBarriers() const { return holdsBarriers_; }
  /// An operator turns this off if it stores what it keeps, or has another way to make a barrier wait.
  void setHoldsBarriers(bool holds) { holdsBarriers_ = holds; }

  /// Call it when the bolt has executed these inputs, while the caller has one copy of each.
  void note(std::span<const Tuple> inputs, Duration now = {});
  void forgetOlderThan(Duration time);
  /// Returns them oldest first.
  const std::vector<Kept>& remaining();

  /// Lets a caller wait for the inputs by looking at them again and again. The wait is overdue once none of them
  /// has gone for a message timeout.
  struct Wait {
    TimePoint lastProgress;
    std::size_t countAtLastLook = 0;
  };
  bool isOverdue(Wait& wait, std::size_t count) const;
  Duration pauseBeforeNextLook(const Wait& wait) const;

 private:
  void forgetSettled();
  void holdLaterFlushes(Wait wait);

  TopologyContext* context_ = nullptr;
  Duration patience_{};
  std::vector<Kept> kept_;
  std::size_t sizeAtLastLook_ = 0;
  bool holdsBarriers_ = false;
  bool hearsOfFlushes_ = false;
};

}  // namespace teacup
