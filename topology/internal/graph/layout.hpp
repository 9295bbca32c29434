#pragma once

#include "graph/stages.hpp"

namespace teacup {

struct ComponentLayout;

struct Subscription {
  const ComponentLayout* target;
  const Grouping* grouping;
};

struct StreamLayout {
  detail::StreamOrigin origin;
  /// The index among all streams of the topology.
  std::uint32_t index;
  bool direct;
  std::vector<Subscription> subscriptions = {};

  /// Throws the error that names what is wrong with an emit on this stream, if anything is.
  void checkEmit(const Destination& to, ValuesView values) const {
    if (values.size() != origin.fields.size() || (direct && !to.directTask)) [[unlikely]] {
      refuseEmit(values);
    }
  }
  /// Returns the subscription that an emitDirect to `task` follows, or null if that task does not subscribe.
  const Subscription* directSubscription(int task) const;
  [[noreturn]] void refuseEmit(ValuesView values) const;
};

struct ComponentLayout {
  enum class Role { Spout, Bolt, Acker };

  std::string id;
  Role role;
  const ComponentSpec* spec;
  /// The topology's config with the component's own on top.
  std::shared_ptr<const Config> conf;
  Stage stage;
  /// The task ids are sorted.
  std::vector<int> tasks;
  int executors;
  std::vector<const StreamLayout*> outputs = {};

  bool hasTask(int task) const { return std::binary_search(tasks.begin(), tasks.end(), task); }
  /// Returns whether each of the component's executors has a dedicated thread.
  bool hasOwnThreads() const;
  /// Returns the stream's index in `outputs`. Throws if the stream is not declared.
  std::size_t outputIndex(std::string_view stream) const;
};

/// Returns how many tasks a component has under a config.
int taskCount(const ComponentSpec& spec, const Config& conf);
/// Describes the ackers as a component.
ComponentSpec ackerSpec(const Config& conf);

/// A valid topology with its tasks numbered and its streams resolved. It never changes.
class TopologyLayout {
 public:
  using TaskNumbers = std::map<std::string, std::vector<int>>;

  /// `numbers` replaces Storm's numbering with that of a cluster that has done its own.
  TopologyLayout(std::string id, StormTopology topology, Config conf, const TaskNumbers& numbers = {});
  TopologyLayout(const TopologyLayout&) = delete;
  TopologyLayout& operator=(const TopologyLayout&) = delete;

  const std::string& id() const { return id_; }
  const StormTopology& topology() const { return topology_; }
  const Config& conf() const { return *conf_; }
  /// The components are sorted by id, and include the ackers if there are any.
  const std::vector<ComponentLayout>& components() const { return components_; }
  const ComponentLayout* find(std::string_view id) const;
  const ComponentLayout& componentOf(int task) const;
  const StreamLayout& stream(std::size_t index) const { return streams_[index]; }
  /// Task ids go from 1 to this.
  int taskCount() const { return static_cast<int>(byTask_.size()) - 1; }
  /// Returns text such as `bolt "count" (task 4)`.
  std::string label(int task) const;

 private:
  void addComponent(const std::string& id, Stage stage, const TaskNumbers& numbers);
  void resolveStreams();

  std::string id_;
  StormTopology topology_;
  std::shared_ptr<const Config> conf_;
  ComponentSpec acker_;
  std::vector<ComponentLayout> components_;
  std::vector<StreamLayout> streams_;
  std::vector<const ComponentLayout*> byTask_{nullptr};
};

}  // namespace teacup
