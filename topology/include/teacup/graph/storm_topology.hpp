#pragma once

#include <teacup/components/hooks.hpp>
#include <teacup/groupings/grouping.hpp>

namespace teacup {

class StateProvider;

/// Makes one instance.
using ComponentFactory = std::function<std::unique_ptr<IRichComponent>()>;

/// How to make a component's instances.
struct ComponentObject {
  /// How it was given.
  enum class Kind {
    /// A prototype or a factory: Storm's serialized object.
    Serialized,
    /// A command that speaks the multi-language protocol.
    Shell,
    /// A name in a ComponentRegistry, with constructor arguments.
    Named,
  };

  /// How it was given.
  Kind kind = Kind::Serialized;
  /// For every kind.
  ComponentFactory factory = {};
  /// For a shell component.
  std::vector<std::string> command = {};
  ///@{
  /// For a named one.
  std::string name = {};
  ValueList args = {};
  ///@}
};

/// The streams that a bolt subscribes to, with their groupings.
using Inputs = std::map<GlobalStreamId, Grouping>;

/// A component's place in the graph.
struct ComponentCommon {
  /// What it subscribes to.
  Inputs inputs;
  /// What it declares.
  Streams streams;
  /// Its number of executors.
  int parallelism_hint = 1;
  /// The component's own settings.
  Config json_conf;
};

/// One component of a topology.
struct ComponentSpec {
  /// How to make it.
  ComponentObject object;
  /// Its place in the graph.
  ComponentCommon common;
  /// What it has told the builder.
  ComponentTraits traits;
  /// What the builder has wrapped around each instance, innermost first. The factory includes it.
  std::vector<std::function<ComponentFactory(ComponentFactory)>> wrappers = {};

  /// Puts another component in this one's place, inside the same wrappers.
  void replaceInstances(ComponentFactory factory) {
    for (const auto& wrap : wrappers) factory = wrap(std::move(factory));
    object = {.factory = std::move(factory)};
  }
};
/// By their ids.
using ComponentSpecs = std::map<std::string, ComponentSpec, std::less<>>;

/// A built topology: a plain value that can be copied, inspected and submitted any number of times.
struct StormTopology {
  ///@{
  /// With those that the builder has added, whose ids start with "$".
  ComponentSpecs spouts;
  ComponentSpecs bolts;
  ComponentSpecs state_spouts;
  ///@}
  /// The builder's layer of the config.
  Config conf;
  /// Each worker gets one of each.
  std::vector<std::function<std::unique_ptr<IWorkerHook>()>> worker_hooks;
  /// Each task gets one of each.
  std::vector<std::function<std::unique_ptr<ITaskHook>()>> task_hooks;

  /// Null for the one that the config names.
  std::shared_ptr<StateProvider> state_provider;

  /// In any of the three maps, or null.
  const ComponentSpec* find(std::string_view id) const;
  /// The same, to change it.
  ComponentSpec* find(std::string_view id) { return const_cast<ComponentSpec*>(std::as_const(*this).find(id)); }
  /// Sorted.
  std::vector<std::string> componentIds() const;
  /// `spout "id"`, `bolt "id"` or `state spout "id"`.
  std::string label(std::string_view id) const;
};

}  // namespace teacup
