#pragma once

#include <teacup/config/keys.hpp>
#include <teacup/graph/component_object.hpp>

namespace teacup {

namespace detail {
void configure(ComponentSpec& spec, std::string_view key, Value value);
}

/// Sets a component's own config. It is valid while its builder lives.
template <class Declarer>
class ComponentDeclarer {
 public:
  explicit ComponentDeclarer(ComponentSpec& spec) : spec_(&spec) {}

  Declarer& addConfiguration(std::string_view key, Value value) {
    detail::configure(*spec_, key, std::move(value));
    return static_cast<Declarer&>(*this);
  }
  Declarer& addConfigurations(const Config& conf) {
    for (const auto& [key, value] : conf) addConfiguration(key, value);
    return static_cast<Declarer&>(*this);
  }
  /// By default there is one task for each executor. A rebalance cannot give more executors than there are tasks.
  Declarer& setNumTasks(int tasks) { return addConfiguration(keys::kTasks, tasks); }
  /// Logs what each of its tasks emits and receives.
  Declarer& setDebug(bool on) { return addConfiguration(keys::kDebug, on); }
  /// Caps the component's number of tasks.
  Declarer& setMaxTaskParallelism(int tasks) { return addConfiguration(keys::kMaxTaskParallelism, tasks); }
  /// Each of a spout's tasks is not asked for tuples while it has so many trees pending.
  Declarer& setMaxSpoutPending(int trees) { return addConfiguration(keys::kMaxSpoutPending, trees); }

 protected:
  ComponentSpec& spec() const { return *spec_; }

 private:
  ComponentSpec* spec_;
};

class SpoutDeclarer : public ComponentDeclarer<SpoutDeclarer> {
 public:
  using ComponentDeclarer::ComponentDeclarer;
};

/// Subscribes a bolt to streams. A second subscription to one stream replaces the first, as in Storm.
class BoltDeclarer : public ComponentDeclarer<BoltDeclarer> {
  using Id = std::string_view;
  using Kind = Grouping::Kind;

 public:
  using ComponentDeclarer::ComponentDeclarer;

  /// Each tuple goes to one task, and all get about as many.
  BoltDeclarer& shuffleGrouping(Id from, Id stream = kDefaultStream) {
    return subscribe(from, stream, {Kind::Shuffle});
  }
  /// Every tuple goes to the task with the lowest id.
  BoltDeclarer& globalGrouping(Id from, Id stream = kDefaultStream) {
    return subscribe(from, stream, {Kind::Global});
  }
  /// Every tuple goes to every task.
  BoltDeclarer& allGrouping(Id from, Id stream = kDefaultStream) { return subscribe(from, stream, {Kind::All}); }
  /// Any task will do.
  BoltDeclarer& noneGrouping(Id from, Id stream = kDefaultStream) { return subscribe(from, stream, {Kind::None}); }
  /// The sender names the task, with emitDirect.
  BoltDeclarer& directGrouping(Id from, Id stream = kDefaultStream) {
    return subscribe(from, stream, {Kind::Direct});
  }
  /// Shuffles among the tasks in the sender's worker, or among all tasks if that worker has none.
  BoltDeclarer& localOrShuffleGrouping(Id from, Id stream = kDefaultStream) {
    return subscribe(from, stream, {Kind::LocalOrShuffle});
  }
  /// Shuffles as in JStorm: it prefers the tasks in the sender's worker while they have room.
  BoltDeclarer& localFirstGrouping(Id from, Id stream = kDefaultStream) {
    return subscribe(from, stream, {Kind::LocalFirst});
  }
  ///@{
  /// Tuples with equal values in these fields go to the same task: the one that Storm picks.
  BoltDeclarer& fieldsGrouping(Id from, Fields key) { return fieldsGrouping(from, kDefaultStream, std::move(key)); }
  BoltDeclarer& fieldsGrouping(Id from, Id stream, Fields key) {
    return subscribe(from, stream, {Kind::Fields, std::move(key)});
  }
  ///@}
  ///@{
  /// Each key has two tasks, and a tuple goes to the one that has had fewer.
  BoltDeclarer& partialKeyGrouping(Id from, Fields key) {
    return partialKeyGrouping(from, kDefaultStream, std::move(key));
  }
  BoltDeclarer& partialKeyGrouping(Id from, Id stream, Fields key) {
    return subscribe(from, stream, {Kind::PartialKey, std::move(key)});
  }
  ///@}
  ///@{
  /// A key has one or two tasks, but while it is hot it has as many as it needs.
  BoltDeclarer& hotKeyGrouping(Id from, Fields key) { return hotKeyGrouping(from, kDefaultStream, std::move(key)); }
  BoltDeclarer& hotKeyGrouping(Id from, Id stream, Fields key) {
    return subscribe(from, stream, {Kind::HotKey, std::move(key)});
  }
  ///@}
  ///@{
  /// Each sender has a copy of `prototype`, which chooses the receivers.
  template <std::derived_from<CustomStreamGrouping> Custom>
  BoltDeclarer& customGrouping(Id from, Custom prototype) {
    return customGrouping(from, kDefaultStream, std::move(prototype));
  }
  template <std::derived_from<CustomStreamGrouping> Custom>
  BoltDeclarer& customGrouping(Id from, Id stream, Custom prototype) {
    return subscribe(from, stream, Grouping::of(std::move(prototype)));
  }
  ///@}
  /// Subscribes by a grouping that is given as a value.
  BoltDeclarer& grouping(const GlobalStreamId& stream, Grouping how) {
    return subscribe(stream.componentId, stream.streamId, std::move(how));
  }
  /// Gives each task a copy of a state spout's table: see subscribedState().
  BoltDeclarer& subscribeState(Id stateSpout);

 private:
  BoltDeclarer& subscribe(Id from, Id stream, Grouping how);
};

/// Builds a StormTopology. Misuse throws UsageError; mistakes in the graph are reported at submission.
/// A component is given as anything that componentObject() takes.
class TopologyBuilder {
 public:
  /// Adds a rich, shell or batch spout.
  template <class Source>
  SpoutDeclarer setSpout(std::string_view id, Source&& spout, int parallelism = 1) {
    return SpoutDeclarer(add(Role::Spout, id, componentObject(std::forward<Source>(spout)), parallelism));
  }
  /// Adds a rich, basic, stateful, windowed, batch or shell bolt.
  template <class Source>
  BoltDeclarer setBolt(std::string_view id, Source&& bolt, int parallelism = 1) {
    return BoltDeclarer(add(Role::Bolt, id, componentObject(std::forward<Source>(bolt)), parallelism));
  }
  /// Adds the source of a table: see subscribedState().
  template <class Source>
  SpoutDeclarer setStateSpout(std::string_view id, Source&& spout, int parallelism = 1) {
    return SpoutDeclarer(add(Role::StateSpout, id, componentObject(std::forward<Source>(spout)), parallelism));
  }

  /// Gives every worker a copy.
  template <std::derived_from<IWorkerHook> Hook>
  void addWorkerHook(Hook prototype) {
    topology_.worker_hooks.emplace_back([prototype] { return std::make_unique<Hook>(prototype); });
  }
  /// Gives every task a copy.
  template <std::derived_from<ITaskHook> Hook>
  void addTaskHook(Hook prototype) {
    topology_.task_hooks.emplace_back([prototype] { return std::make_unique<Hook>(prototype); });
  }
  /// Sets where stateful bolts keep their state, in place of the provider that the config names.
  void setStateProvider(std::shared_ptr<StateProvider> provider) { topology_.state_provider = std::move(provider); }
  /// The builder's own layer of the config lies above the config file, and below the config passed to submit.
  Config& conf() { return topology_.conf; }

  /// Adds what checkpoints, watermarks, batches and state spouts need to a copy of the graph.
  StormTopology createTopology() const;

 private:
  enum class Role { Spout, Bolt, StateSpout };
  ComponentSpec& add(Role role, std::string_view id, ComponentObject object, int parallelism);

  StormTopology topology_;
};

}  // namespace teacup
