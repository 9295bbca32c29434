#include "reach.hpp"

#include <teacup/components/context.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <boost/container_hash/hash.hpp>

#include "windows/marks.hpp"

namespace teacup::testkit {
namespace {

constexpr const char* kNoTick = "had no tick";

std::string section(std::string_view heading, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += text::cat("\n  ", heading, ": ", line);
  return text;
}

}  // namespace

class Reach::Hook final : public ITaskHook {
 public:
  explicit Hook(Reach& reach) : reach_(reach) {}

  void prepare(const Config& /*conf*/, TopologyContext& context) override {
    component_ = &reach_.components_[context.getThisComponentId()];
    task_ = context.getThisTaskId();
  }
  void emit(const EmitInfo& info) override {
    if (!isSystemId(info.stream)) component_->streams[std::string(info.stream)] = true;
  }
  void boltExecute(const Tuple& input, Duration /*latency*/) override {
    if (input.isTick()) component_->essentials[kNoTick] = true;
    if (input.isSystem() && !input.isTick()) return;
    std::size_t& order = reach_.orderByTask_[task_];
    boost::hash_combine(order, input.getSourceTask());
    for (const Value& value : input.getValues()) boost::hash_combine(order, value.holdsOpaque() ? 0 : value.hash());
  }

 private:
  Reach& reach_;
  Component* component_ = nullptr;
  int task_ = 0;
};

std::function<std::unique_ptr<ITaskHook>()> Reach::hook() {
  return [this] { return std::make_unique<Hook>(*this); };
}

void Reach::noteTopology(const StormTopology& topology, const TopologyInfo& info) {
  for (const TaskInfo& task : info.tasks) {
    if (isSystemId(task.component)) continue;
    Component& component = components_[task.component];
    const ComponentSpec& spec = *topology.find(task.component);
    component.label = topology.label(task.component);
    component.isBolt = !topology.isSource(task.component);
    const bool hasTicks =
        !spec.common.json_conf.get(keys::kTickFrequency, info.conf.get(keys::kTickFrequency)).isNull();
    if (hasTicks && component.isBolt) component.essentials.try_emplace(kNoTick);
    if (topology.state_spouts.contains(task.component)) component.hasRun = true;
    noteTask(spec, task, component);
  }
}

void Reach::noteTask(const ComponentSpec& spec, const TaskInfo& task, Component& component) {
  component.hasRun |= (component.isBolt ? task.executed : task.emitted) != 0;
  if (spec.traits.has<marks::Windowed>()) component.essentials["fired no window"] |= task.firings != 0;
  if (spec.traits.has<marks::HasKeyedTimers>() || task.timersSet != 0) {
    component.essentials["ran no timer"] |= task.timersRun != 0;
  }
  if (component.stages.size() != task.stages.size() && !task.stages.empty()) component.stages = task.stages;
  for (std::size_t i = 0; i < task.stages.size(); ++i) component.stages[i].second |= task.stages[i].second;
  // The streams between the bolts of a typed stream are not the user's.
  if (!task.stages.empty() || spec.traits.has<marks::StreamAggregate>()) return;
  for (const auto& [stream, info] : spec.common.streams) {
    if (!isSystemId(stream) && !info.output_fields.empty()) component.streams.try_emplace(stream);
  }
}

void Reach::endSchedule() {
  ++schedules_;
  orders_.insert(boost::hash_value(orderByTask_));
  orderByTask_.clear();
  for (const std::string& kind : eventsOfSchedule_) ++events_[kind];
  eventsOfSchedule_.clear();
}

Coverage Reach::coverage() const {
  Coverage coverage{.schedules = schedules_,
                    .distinctOrders = orders_.size(),
                    .distinctInputs = inputs_.size(),
                    .reached = events_,
                    .leftOut = {leftOut_.begin(), leftOut_.end()}};
  for (const auto& entry : components_) {
    const Component& component = entry.second;
    if (isSystemId(entry.first)) continue;
    const auto addGap = [&](const auto&... words) {
      coverage.neverRan.push_back({entry.first, text::cat(component.label, " ", words...)});
    };
    if (!component.hasRun) {
      addGap(component.isBolt ? "got no tuple" : "emitted no tuple");
      continue;
    }
    const std::size_t gapsBefore = coverage.neverRan.size();
    for (const auto& [complaint, isDisproved] : component.essentials) {
      if (!isDisproved) addGap(complaint);
    }
    if (coverage.neverRan.size() == gapsBefore) coverage.componentsReached.push_back(entry.first);
    for (const auto& [stream, hasEmitted] : component.streams) {
      if (!hasEmitted) addGap("emitted nothing on stream ", text::quote(stream));
    }
    for (std::size_t i = 0; i < component.stages.size(); ++i) {
      if (component.stages[i].second == 0)
        addGap("passed no element on from stage ", i + 1, ", ", component.stages[i].first);
    }
  }
  return coverage;
}

std::string Coverage::report() const {
  std::string text =
      text::cat(text::count(static_cast<std::size_t>(schedules), "schedule"), schedules == 1 ? " passes" : " pass",
                ", with ", text::count(distinctOrders, "distinct order"));
  if (distinctInputs > 1) text += text::cat(" on ", distinctInputs, " distinct inputs");
  std::vector<std::string> events;
  events.reserve(reached.size());
  for (const auto& [kind, count] : reached) events.push_back(text::cat(kind, " (", count, ")"));
  std::vector<std::string> gaps;
  gaps.reserve(neverRan.size());
  for (const Gap& gap : neverRan) gaps.push_back(gap.text);
  if (gaps.empty()) gaps.emplace_back("nothing; every bolt, stream, timer and window has run");
  return text + section("input", inputs) + section("compared", compared) +
         section("schedules with", {events.empty() ? "no fault" : text::join(events, ", ")}) +
         section("left out", leftOut) + section("never ran", gaps) + section("warning", warnings);
}

const Coverage& Coverage::requireAllReached() const {
  if (!neverRan.empty()) throw Error("the test has not reached all of the job: " + report());
  return *this;
}

const Coverage& Coverage::requireReached(const std::string& component) const {
  if (std::ranges::count(componentsReached, component) != 0) return *this;
  const auto gap = std::ranges::find(neverRan, component, &Gap::component);
  if (gap != neverRan.end())
    throw Error(text::cat("the test says nothing about ", text::quote(component), ": ", gap->text));
  throw Error(text::cat("the topology has no component ", text::quote(component),
                        text::didYouMean(component, componentsReached)));
}

}  // namespace teacup::testkit
