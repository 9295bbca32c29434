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
    for (const auto& chooser : choosers_) chooser->chooseTasks(values, chosen_);
    return chosen_;
  }

 private:
  std::vector<std::unique_ptr<TaskChooser>> choosers_;
  std::vector<int> chosen_;
};

}  // namespace

Router::Router(const ComponentLayout& component, int task, Surroundings surroundings, std::uint64_t seed)
    : component_(component), surroundings_(std::move(surroundings)) {
  Random seeds(seed);
  const Placement* placement = surroundings_.placement.get();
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
          surroundings_.isOverloaded};
      choosers.push_back(makeChooser(*grouping, context, target->id));
    }
    plans_.push_back(
        {origin.stream, stream->direct ? SIZE_MAX : origin.fields.size(), stream,
         choosers.size() == 1 ? std::move(choosers[0]) : std::make_unique<EverySubscriber>(std::move(choosers))});
    if (origin.stream == kDefaultStream) default_ = &plans_.back();
  }
}

const Router::Plan& Router::findPlan(std::string_view stream) const {
  for (const Plan& plan : plans_) {
    if (plan.name == stream) return plan;
  }
  return plans_[component_.outputIndex(stream)];  // Throws.
}

std::span<const int> Router::checkAndAddress(const StreamLayout& stream, const Destination& to, ValuesView values) {
  stream.checkEmit(to, values);
  directTask_ = *to.directTask;
  return {&directTask_, stream.directSubscription(directTask_) != nullptr ? 1U : 0U};
}

}  // namespace teacup
