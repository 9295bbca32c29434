#pragma once

#include "bolt_plan.hpp"
#include "windows/fired_window_cache.hpp"

namespace teacup::streams::detail {

/// Gives the results of one task's windows to the stages after them.
class Results {
 public:
  Results(const BoltPlan& plan, Accumulators& accumulators, StageContext& stages);

  void open(TopologyContext& context);
  /// Emits one key's result, which stems from `anchors`.
  void fire(const Value& key, Accumulators::Slot slot, const Bounds& window, Anchors anchors);

 private:
  void sortIntoSides(Accumulators::Slot slot, Anchors anchors);
  void joinWithEarlier(const Value& key, Accumulators::Slot slot, Bounds window, Anchors anchors);
  void emit(const Value& key, Accumulators::Slot slot, const Bounds& window, Anchors anchors);

  Accumulators& accumulators_;
  StageContext& stages_;
  Taps taps_;
  bool isJoin_;
  TopologyContext* context_ = nullptr;
  // Only a join on event time has it. Each entry is a list of the left values and the right values.
  std::optional<FiredWindowCache<Value>> fired_;
  bool expectsReplays_ = false;
};

}  // namespace teacup::streams::detail
