#pragma once

#include "groupings/key_groupings.hpp"
#include "groupings/spreading_groupings.hpp"
#include "routing/placement.hpp"

namespace teacup {

struct Route {
  const StreamLayout& stream;
  /// These are valid until the router's next call.
  std::span<const int> tasks;
};

/// Where the tuples of a run go.
struct RunRoute {
  const StreamLayout& stream;
  ColumnsView columns;
  /// These are in the order of their rows.
  std::span<const RowReceiver> receivers;
  /// If the task is observed, each row has its number in the journal here.
  std::span<const std::uint64_t> traceIds;
};

/// What the local groupings know about the cluster. Outside one, they know nothing.
struct ClusterView {
  std::shared_ptr<const Placement> placement = {};
  std::function<bool(int task)> isOverloaded = [](int) { return false; };
  /// If it is set, it picks the receiver wherever a grouping leaves that to chance.
  std::function<std::size_t(std::size_t count)> choose = {};
};

/// How one task emits on one stream. It is made at the task's start.
///
/// The code of an emit exists once, but is compiled for each variant: a class of chooser and a number of values.
/// With those known, the chooser is inlined and the loops over receivers and values vanish. Variant 0 knows
/// neither.
struct EmitPlan {
  using Choosers = std::tuple<TaskChooser, ShuffleGrouping, FieldsGrouping, PartialKeyGrouping, NoneGrouping,
                              LowestTasksGrouping>;
  /// A variant is for any number of values, for 1, or for 2.
  static constexpr std::size_t kWidths = 3;
  static constexpr std::size_t kVariants = std::tuple_size_v<Choosers> * kWidths;

  /// Checks an emit that names no task, and chooses its receivers. `kVariant` is the plan's own, or 0.
  template <std::size_t kVariant>
  [[gnu::always_inline]] Route route(ValuesView values) const {
    constexpr std::size_t kWidth = kVariant % kWidths;
    if (values.size() != (kWidth != 0 ? kWidth : width)) [[unlikely]] {
      stream->refuseEmit(values);
    }
    return {*stream, static_cast<std::tuple_element_t<kVariant / kWidths, Choosers>&>(*chooser).choose(values)};
  }

  /// Checks a run, which must not be empty, and chooses its receivers.
  void routeRun(ColumnsView columns, std::vector<RowReceiver>& chosen) const {
    if (columns.width() != width) stream->refuseEmit(columns.row(0));
    chooser->chooseForRun(columns, chosen);
  }

  std::size_t variant;
  /// An emit that names no task must have this many values. On a direct stream, no number fits.
  std::size_t width;
  const StreamLayout* stream;
  std::unique_ptr<TaskChooser> chooser;
  std::string_view name;
};

/// This holds `Emitter::emitByPlan<variant>` for each variant.
template <class Emitter>
inline constexpr auto kEmitVariants = []<std::size_t... kVariant>(std::index_sequence<kVariant...>) {
  return std::array{&Emitter::template emitByPlan<kVariant>...};
}(std::make_index_sequence<EmitPlan::kVariants>());

/// One task's plans.
class Router {
 public:
  Router(const ComponentLayout& component, int task, ClusterView cluster, std::uint64_t seed);

  /// Throws if the stream is not declared.
  [[gnu::always_inline]] const EmitPlan& planFor(std::string_view stream) const {
    for (const EmitPlan& plan : plans_) {
      if (plan.name == stream) return plan;
    }
    return plans_[component_.outputIndex(stream)];
  }
  /// Returns null if that stream is not declared.
  const EmitPlan* defaultPlan() const { return default_; }
  /// Checks any emit, and chooses its receivers.
  Route route(const Destination& to, ValuesView values);

 private:
  const EmitPlan* default_ = nullptr;
  std::vector<EmitPlan> plans_;
  int directTask_ = 0;
  const ComponentLayout& component_;
  ClusterView cluster_;  // The choosers point into its placement.
};

}  // namespace teacup
