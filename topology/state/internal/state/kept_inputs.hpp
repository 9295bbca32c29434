#pragma once

#include <teacup/values/tuple.hpp>

#include "services/operator_runtime.hpp"

namespace teacup {

/// The inputs that a bolt has neither answered nor let go of, so that more may come of them. Barriers and
/// watermarks wait for these.
///
/// An input counts as let go when this list has its only copy. So a task has one list, and one wrapper fills it.
class KeptInputs {
 public:
  struct Kept {
    Tuple tuple;
    /// The time of its execution, on whatever clock the wrapper uses.
    Duration since;
  };

  static KeptInputs& of(TopologyContext& context) { return context.runtime().local<KeptInputs>(); }

  /// Whether barriers wait for the inputs. If so, the wrapper that aligns the barriers fills the list.
  bool holdsBarriers() const { return holdsBarriers_; }
  /// An operator turns this off if it stores what it keeps, or has another way to make a barrier wait.
  void setHoldsBarriers(bool holds) { holdsBarriers_ = holds; }

  /// Call it when the bolt has executed these inputs, while the caller has one copy of each.
  void note(std::span<const Tuple> inputs, Duration now = {}) {
    for (const Tuple& input : inputs) {
      if (isKept(input)) kept_.push_back({input, now});
    }
    if (kept_.size() > 2 * sizeAtLastLook_ + 16) forgetSettled();
  }

  void forgetOlderThan(Duration time) {
    std::erase_if(kept_, [time](const Kept& kept) { return kept.since < time; });
  }

  /// Returns them oldest first.
  const std::vector<Kept>& remaining() {
    forgetSettled();
    return kept_;
  }

 private:
  static bool isKept(const Tuple& tuple) {
    return !tuple.isAnswered() && tuple.data().references.load(std::memory_order_acquire) > 1;
  }

  void forgetSettled() {
    std::erase_if(kept_, [](const Kept& kept) { return !isKept(kept.tuple); });
    sizeAtLastLook_ = kept_.size();
  }

  std::vector<Kept> kept_;
  std::size_t sizeAtLastLook_ = 0;
  bool holdsBarriers_ = false;
};

}  // namespace teacup
