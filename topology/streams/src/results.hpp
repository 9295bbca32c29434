#pragma once

#include "bolt_plan.hpp"
#include "fired_groups.hpp"

namespace teacup::streams::detail {

/// Gives the results of one task's windows to the stages after them.
class Results {
 public:
  Results(const BoltPlan& plan, Accumulators& accumulators, StageContext& stages);

  void open(TopologyContext& context);
  /// One key's, which stems from `anchors`.
  void fire(const Value& key, Accumulators::Slot slot, const Bounds& window, Anchors anchors);

 private:
  void sortIntoSides(Accumulators::Slot slot, Anchors anchors);
  void joinWithEarlier(const Value& key, Accumulators::Slot slot, Bounds window, Anchors anchors);
  void emit(const Value& key, Accumulators::Slot slot, const Bounds& window, Anchors anchors);

  Accumulators& accumulators_;
  StageContext& stages_;
  Taps taps_;
  bool pairsRows_;
  TopologyContext* context_ = nullptr;
  std::optional<FiredGroups> fired_;  // For a join on event time.
  bool expectsReplays_ = false;
};

}  // namespace teacup::streams::detail
