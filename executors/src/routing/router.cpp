#include "routing/router.hpp"

namespace teacup {
namespace {

/// The choices of a stream's subscribers, one after the other.
class EverySubscriber final : public TaskChooser {
 public:
  explicit EverySubscriber(std::vector<std::unique_ptr<TaskChooser>> choosers) : choosers_(std::move(choosers)) {}

  void prepare(const GroupingContext& /*context*/) override {}
  std::span<const int> choose(ValuesView values) override {
    chosen_.clear();
    for (const auto& chooser : choosers_) {
      for (const int task : chooser->choose(values)) chosen_.push_back(task);
    }
    return chosen_;
  }

 private:
  std::vector<std::unique_ptr<TaskChooser>> choosers_;
  std::vector<int> chosen_;
};

class AnyReceiver final : public TaskChooser {
 public:
  AnyReceiver(std::span<const int> tasks, std::function<std::size_t(std::size_t)> choose)
      : tasks_(tasks), choose_(std::move(choose)) {}
  void prepare(const GroupingContext& /*context*/) override {}
  std::span<const int> choose(ValuesView /*values*/) override { return tasks_.subspan(choose_(tasks_.size()), 1); }

 private:
  std::span<const int> tasks_;
  std::function<std::size_t(std::size_t)> choose_;
};

/// Returns the tasks among which a grouping picks by chance; none if it does not.
std::span<const int> leftToChance(Grouping::Kind kind, const GroupingContext& context) {
  using Kind = Grouping::Kind;
  if (kind == Kind::LocalOrShuffle && !context.localTasks.empty()) return context.localTasks;
  const bool byChance =
      kind == Kind::Shuffle || kind == Kind::None || kind == Kind::LocalOrShuffle || kind == Kind::LocalFirst;
  return byChance ? context.targetTasks : std::span<const int>();
}

/// Returns the place of the chooser's class in EmitPlan::Choosers.
template <std::size_t kPlace = std::tuple_size_v<EmitPlan::Choosers> - 1>
std::size_t classOf(const TaskChooser& chooser) {
  if constexpr (kPlace == 0) {
    return 0;
  } else {
    return typeid(chooser) == typeid(std::tuple_element_t<kPlace, EmitPlan::Choosers>)
               ? kPlace
               : classOf<kPlace - 1>(chooser);
  }
}

}  // namespace

Router::Router(const ComponentLayout& component, int task, ClusterView cluster, std::uint64_t seed)
    : component_(component), cluster_(std::move(cluster)) {
  Random seeds(seed);
  const Placement* placement = cluster_.placement.get();
  plans_.reserve(component.outputs.size());
  for (const StreamLayout* stream : component.outputs) {
    const detail::StreamOrigin& origin = stream->origin;
    std::vector<std::unique_ptr<TaskChooser>> choosers;
    for (const auto& [target, grouping] : stream->subscriptions) {
      const GroupingContext context{
          {component.id, origin.stream},
          origin.fields,
          task,
          target->tasks,
          placement != nullptr ? placement->neighboursIn(task, *target) : std::span<const int>(),
          seeds.next(),
          cluster_.isOverloaded};
      const std::span<const int> candidates = leftToChance(grouping->kind, context);
      if (cluster_.choose && !candidates.empty()) {
        choosers.push_back(std::make_unique<AnyReceiver>(candidates, cluster_.choose));
      } else {
        choosers.push_back(makeChooser(*grouping, context, target->id));
      }
    }
    std::unique_ptr<TaskChooser> chooser =
        choosers.size() == 1 ? std::move(choosers[0]) : std::make_unique<EverySubscriber>(std::move(choosers));
    const std::size_t width = stream->direct ? SIZE_MAX : origin.fields.size();
    const std::size_t variant = classOf(*chooser) * EmitPlan::kWidths + (width < EmitPlan::kWidths ? width : 0);
    plans_.push_back({variant, width, stream, std::move(chooser), origin.stream});
    if (origin.stream == kDefaultStream) default_ = &plans_.back();
  }
}

Route Router::route(const Destination& to, ValuesView values) {
  const EmitPlan& plan = planFor(to.stream);
  if (!to.directTask) return plan.route<0>(values);
  plan.stream->checkEmit(to, values);
  directTask_ = *to.directTask;
  const bool isSubscribed = plan.stream->directSubscription(directTask_) != nullptr;
  return {*plan.stream, {&directTask_, isSubscribed ? 1U : 0U}};
}

}  // namespace teacup
