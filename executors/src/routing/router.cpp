#include "executors/src/routing/router.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

namespace teacup {

Router::Router(const Network& network, std::shared_ptr<const Placement> placement, int task, std::uint64_t seed)
    : component_(network.layout().componentOf(task)), placement_(std::move(placement)) {
  Random seeds(seed);
  const auto isOverloaded = [&network](int target) {
    const Mailbox& mailbox = network.mailbox(target);
    return mailbox.down.load(std::memory_order_relaxed) || mailbox.gate().depth() > mailbox.gate().capacity() / 2;
  };
  outputs_.reserve(component_.outputs.size());
  for (const StreamLayout* stream : component_.outputs) {
    Output& output = outputs_.emplace_back(Output{stream});
    for (const auto& [target, grouping] : stream->subscriptions) {
      output.groupings.push_back(grouping->instantiate({{component_.id, stream->origin.stream},
                                                        stream->origin.fields,
                                                        task,
                                                        target->tasks,
                                                        placement_->neighboursIn(task, *target),
                                                        seeds.next(),
                                                        isOverloaded}));
    }
    if (stream->origin.stream == kDefaultStream) default_ = &output;
  }
  findQuickRoute();
}

void Router::findQuickRoute() {
  if (default_ == nullptr || default_->groupings.size() != 1 || default_->stream->direct) return;
  const StreamLayout& stream = *default_->stream;
  auto* shuffle = dynamic_cast<ShuffleGrouping*>(default_->groupings[0].get());
  const auto* fields = dynamic_cast<FieldsGrouping*>(default_->groupings[0].get());
  if (shuffle == nullptr && (fields == nullptr || fields->keyPlaces().size() != 1)) return;
  quick_ = {stream.origin.fields.size(),
            shuffle,
            fields,
            fields != nullptr ? fields->keyPlaces()[0] : 0,
            stream.subscriptions[0].target->tasks.data(),
            &stream};
}

std::span<const int> Router::chooseAll(Output& output, const Destination& to, ValuesView values) {
  const StreamLayout& stream = *output.stream;
  stream.checkEmit(to, values);
  chosen_.clear();
  if (to.directTask) {
    if (stream.directSubscription(*to.directTask) != nullptr) chosen_.push_back(*to.directTask);
    return chosen_;
  }
  for (std::size_t i = 0; i < output.groupings.size(); ++i) {
    const std::size_t first = chosen_.size();
    output.groupings[i]->chooseTasks(values, chosen_);
    const ComponentLayout& target = *stream.subscriptions[i].target;
    for (std::size_t at = first; at < chosen_.size(); ++at) {
      if (chosen_[at] >= target.tasks.front() && chosen_[at] <= target.tasks.back()) continue;
      throw Error(text::cat("the custom grouping of bolt ", text::quote(target.id), " chose task ", chosen_[at],
                            ", but that bolt has tasks ", target.tasks.front(), " to ", target.tasks.back()));
    }
  }
  return chosen_;
}

}  // namespace teacup
