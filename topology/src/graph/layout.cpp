#include "graph/layout.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <numeric>

namespace teacup {

void StreamLayout::refuseEmit(ValuesView values) const {
  const std::string subject =
      text::cat("stream ", text::quote(origin.stream), " of ", text::quote(origin.component));
  if (values.size() != origin.fields.size()) {
    throw Error(text::cat(subject, " declares ", text::count(origin.fields.size(), "field"), " ",
                          text::list(origin.fields.toList()), ", but got ", text::count(values.size(), "value"),
                          ": ", values.toString(200)));
  }
  throw Error(subject + " is direct: use emitDirect");
}

const Subscription* StreamLayout::directSubscription(int task) const {
  for (const Subscription& subscription : subscriptions) {
    if (!subscription.target->hasTask(task)) continue;
    if (subscription.grouping->kind == Grouping::Kind::Direct) return &subscription;
    throw Error(text::cat("cannot emitDirect to task ", task, ": bolt ", text::quote(subscription.target->id),
                          " subscribes to stream ", text::quote(origin.stream), " of ",
                          text::quote(origin.component), " by ", subscription.grouping->toString(),
                          " grouping, not by direct grouping"));
  }
  return nullptr;
}

bool ComponentLayout::hasOwnThreads() const {
  return role != Role::Acker && keys::setting(*conf, keys::kDedicatedThread).asBool();
}

std::size_t ComponentLayout::outputIndex(std::string_view stream) const {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i]->origin.stream == stream) return i;
  }
  const std::vector<std::string> declared = text::keysOf(spec->common.streams);
  throw Error(text::cat(text::quote(id), " emits on stream ", text::quote(stream), ", but declares ",
                        declared.empty() ? "no stream" : text::list(declared), text::didYouMean(stream, declared)));
}

int taskCount(const ComponentSpec& spec, const Config& conf) {
  const auto setting = [&](keys::Key key, int fallback) {
    return static_cast<int>(spec.common.json_conf.get(key, conf.get(key, fallback)).asLong());
  };
  return std::min(setting(keys::kTasks, spec.common.parallelism_hint),
                  setting(keys::kMaxTaskParallelism, INT32_MAX));
}

ComponentSpec ackerSpec(const Config& conf) {
  ComponentSpec spec;
  spec.common.parallelism_hint =
      static_cast<int>(conf.get(keys::kAckers, keys::setting(conf, keys::kWorkers)).asLong());
  spec.common.json_conf = {{std::string(keys::kTasks), spec.common.parallelism_hint},
                           {std::string(keys::kDedicatedThread), false}};
  return spec;
}

TopologyLayout::TopologyLayout(std::string id, StormTopology topology, Config conf, const TaskNumbers& numbers)
    : id_(std::move(id)),
      topology_(std::move(topology)),
      conf_(std::make_shared<const Config>(std::move(conf))),
      acker_(ackerSpec(*conf_)) {
  std::map<std::string, Stage> stages = findStages(topology_);
  if (acker_.common.parallelism_hint > 0) stages[std::string(kAckerComponent)].depth = INT32_MAX;
  components_.reserve(stages.size());
  for (const auto& [component, stage] : stages) addComponent(component, stage, numbers);
  resolveStreams();
}

void TopologyLayout::addComponent(const std::string& id, Stage stage, const TaskNumbers& numbers) {
  using Role = ComponentLayout::Role;
  Role role = topology_.bolts.contains(id) ? Role::Bolt : Role::Spout;
  if (id == kAckerComponent) role = Role::Acker;
  const ComponentSpec& spec = role == Role::Acker ? acker_ : *topology_.find(id);
  std::vector<int> tasks;
  if (numbers.empty()) {
    tasks.resize(static_cast<std::size_t>(teacup::taskCount(spec, *conf_)));
    std::iota(tasks.begin(), tasks.end(), static_cast<int>(byTask_.size()));
  } else if (numbers.contains(id)) {
    tasks = numbers.at(id);
  }
  std::shared_ptr<const Config> conf = conf_;
  if (role != Role::Acker && !spec.common.json_conf.empty()) {
    conf = std::make_shared<const Config>(Config(*conf_).putAll(spec.common.json_conf));
  }
  const int executors = std::min(spec.common.parallelism_hint, static_cast<int>(tasks.size()));
  components_.push_back({id, role, &spec, std::move(conf), stage, std::move(tasks), executors});
  for (const int task : components_.back().tasks) {
    byTask_.resize(std::max(byTask_.size(), static_cast<std::size_t>(task) + 1));
    byTask_[static_cast<std::size_t>(task)] = &components_.back();
  }
}

void TopologyLayout::resolveStreams() {
  std::size_t total = 0;
  for (const ComponentLayout& component : components_) total += component.spec->common.streams.size();
  streams_.reserve(total);
  for (ComponentLayout& component : components_) {
    for (const auto& [name, info] : component.spec->common.streams) {
      streams_.push_back(
          {{component.id, name, info.output_fields}, static_cast<std::uint32_t>(streams_.size()), info.direct});
      streams_.back().origin.submission = this;
      component.outputs.push_back(&streams_.back());
    }
  }
  for (const ComponentLayout& component : components_) {
    for (const auto& [input, grouping] : component.spec->common.inputs) {
      if (input.streamId == kSystemComponent) continue;
      const ComponentLayout& source = *find(input.componentId);
      StreamLayout& stream = streams_[source.outputs[source.outputIndex(input.streamId)]->index];
      stream.subscriptions.push_back({&component, &grouping});
      stream.direct |= grouping.kind == Grouping::Kind::Direct;  // As in Storm, whatever was declared.
    }
  }
}

const ComponentLayout* TopologyLayout::find(std::string_view id) const {
  const auto found = std::ranges::lower_bound(components_, id, std::less<>(), &ComponentLayout::id);
  return found != components_.end() && found->id == id ? &*found : nullptr;
}

const ComponentLayout& TopologyLayout::componentOf(int task) const {
  if (task < 1 || task > taskCount() || byTask_[static_cast<std::size_t>(task)] == nullptr) {
    throw Error(text::cat("there is no task ", task, ": the ids go from 1 to ", taskCount()));
  }
  return *byTask_[static_cast<std::size_t>(task)];
}

std::string TopologyLayout::label(int task) const {
  return text::cat(topology_.label(componentOf(task).id), " (task ", task, ")");
}

}  // namespace teacup
