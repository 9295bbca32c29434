#include <teacup/components/context.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "graph/layout.hpp"
#include "runtime_timers.hpp"

namespace teacup {

TopologyContext::TopologyContext(const TopologyLayout& layout, int taskId)
    : layout_(layout), component_(layout.componentOf(taskId)), taskId_(taskId) {}

const std::string& TopologyContext::getStormId() const { return layout_.id(); }
const std::string& TopologyContext::getThisComponentId() const { return component_.id; }
const std::string& TopologyContext::getComponentId(int task) const { return layout_.componentOf(task).id; }
const Streams& TopologyContext::getThisStreams() const { return component_.spec->common.streams; }
const Inputs& TopologyContext::getThisSources() const { return component_.spec->common.inputs; }
const StormTopology& TopologyContext::getRawTopology() const { return layout_.topology(); }
int TopologyContext::getThisTaskIndex() const { return taskId_ - component_.tasks.front(); }

std::vector<std::string> TopologyContext::getComponentIds() const {
  std::vector<std::string> ids;
  for (const ComponentLayout& component : layout_.components()) ids.push_back(component.id);
  return ids;
}

std::vector<int> TopologyContext::getComponentTasks(std::string_view component) const {
  const ComponentLayout* found = layout_.find(component);
  return found == nullptr ? std::vector<int>() : found->tasks;
}

int TopologyContext::getTaskIndex(int task) const {
  const std::vector<int>& tasks = layout_.componentOf(task).tasks;
  return static_cast<int>(std::ranges::lower_bound(tasks, task) - tasks.begin());
}

detail::OperatorRuntime& TopologyContext::runtime() {
  throw Error("this kind of component needs one of Teacup's own contexts");
}

const Fields& TopologyContext::getComponentOutputFields(std::string_view component, std::string_view stream) const {
  if (const ComponentSpec* spec = layout_.topology().find(component)) {
    if (const auto found = spec->common.streams.find(stream); found != spec->common.streams.end()) {
      return found->second.output_fields;
    }
  }
  static const Fields kOfSystemStream{"event"};
  if (stream == kSystemComponent && layout_.topology().find(component) != nullptr) return kOfSystemStream;
  throw Error(text::cat("there is no stream ", text::quote(stream), " of a component ", text::quote(component)));
}

std::map<std::string, std::map<std::string, Grouping>> TopologyContext::getThisTargets() const {
  std::map<std::string, std::map<std::string, Grouping>> targets;
  for (const StreamLayout* stream : component_.outputs) {
    for (const Subscription& subscription : stream->subscriptions) {
      targets[stream->origin.stream].emplace(subscription.target->id, *subscription.grouping);
    }
  }
  return targets;
}

void TopologyContext::scheduleEvery(Duration interval, std::function<void()> callback) {
  if (interval <= Duration::zero()) throw Error("scheduleEvery needs a positive interval");
  scheduleRepeat(after(now(), interval), interval, std::make_shared<std::function<void()>>(std::move(callback)));
}

void TopologyContext::scheduleRepeat(TimePoint due, Duration interval,
                                     const std::shared_ptr<std::function<void()>>& callback) {
  std::function<void()> once = [this, due, interval, callback] {
    (*callback)();
    // The next call is counted from after this one, so that a slow callback leaves room for other work.
    scheduleRepeat(after(due, interval * ((now() - due) / interval + 1)), interval, callback);
  };
  if (isRuntimeTimer(*callback)) {
    runtimeTimer(*this, due - now(), std::move(once));
  } else {
    schedule(due - now(), std::move(once));
  }
}

}  // namespace teacup
