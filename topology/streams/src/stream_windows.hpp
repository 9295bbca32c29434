#pragma once

#include "bolt_plan.hpp"
#include "window_store.hpp"
#include "windows/windows.hpp"

namespace teacup::streams::detail {

/// Drives a WindowStore by one of four times: events', the clock's, the number of elements, or the ends of the
/// windows upstream.
class StreamWindows final : public Windows {
 public:
  /// `onAdvance` is called when the windows have been told the time, and all their results have been emitted.
  StreamWindows(const BoltPlan& plan, const WindowStore::Tools& tools, std::function<void()> onAdvance);

  void add(const Tuple& tuple, std::int64_t time) override;
  void advanceTo(std::int64_t time) override;
  bool hasGathered() const override { return store_->hasGathered(); }
  void fireGathered() override;
  std::int64_t finish() override;
  bool hasUnseenTuples() const override { return hasGathered() || store_->lastEnd(); }
  void forEachHeld(const std::function<void(const Tuple&)>& visit) const override { store_->forEachHeld(visit); }
  void restore(KeyValueState& state, std::vector<HeldTuple> tuples) override;
  void save() override;

  std::int64_t closedUpTo() const { return store_->closedUpTo; }

 private:
  enum class Time { Events, Clock, Count, Upstream };

  static Time timeOf(const BoltPlan& plan);

  WindowStore::Tools tools_;
  Panes panes_;
  Time time_;
  Value shape_;  // It is kept in the form in which it is stored.
  std::function<void()> onAdvance_;
  std::unique_ptr<WindowStore> store_;
};

}  // namespace teacup::streams::detail
