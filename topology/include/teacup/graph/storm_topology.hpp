#pragma once

#include <teacup/components/hooks.hpp>
#include <teacup/groupings/grouping.hpp>

namespace teacup {

class StateProvider;

/// Makes one instance.
using ComponentFactory = std::function<std::unique_ptr<IRichComponent>()>;

/// How to make a component's instances.
struct ComponentObject {
  enum class Kind {
    /// A prototype or a factory: Storm's serialized object.
    Serialized,
    /// A command that speaks the multi-language protocol.
    Shell,
    /// A name in a ComponentRegistry, with constructor arguments.
    Named,
  };

  Kind kind = Kind::Serialized;
  /// Every kind has a factory.
  ComponentFactory factory = {};
  /// Only a shell component has a command.
  std::vector<std::string> command = {};
  ///@{
  /// Only a named component has these.
  std::string name = {};
  ValueList args = {};
  ///@}
};

/// The streams that a bolt subscribes to, with their groupings.
using Inputs = std::map<GlobalStreamId, Grouping>;

/// A component's place in the graph.
struct ComponentCommon {
  Inputs inputs;
  Streams streams;
  /// The number of executors.
  int parallelism_hint = 1;
  /// The component's own settings.
  Config json_conf;
};

/// One component of a topology.
struct ComponentSpec {
  ComponentObject object;
  ComponentCommon common;
  /// What the component has told the builder about itself.
  ComponentTraits traits;
  /// What the builder has wrapped around each instance, innermost first. The factory includes it.
  std::vector<std::function<ComponentFactory(ComponentFactory)>> wrappers = {};

  /// Puts another component in this one's place, inside the same wrappers.
  void replaceInstances(ComponentFactory factory) {
    for (const auto& wrap : wrappers) factory = wrap(std::move(factory));
    object = {.factory = std::move(factory)};
  }
};
/// Components by their ids.
using ComponentSpecs = std::map<std::string, ComponentSpec, std::less<>>;

/// A built topology: a plain value that can be copied, inspected and submitted any number of times.
struct StormTopology {
  ///@{
  /// These include the components that the builder has added, whose ids start with "$".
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

  /// If this is null, the config names the provider.
  std::shared_ptr<StateProvider> state_provider;

  /// Looks among the spouts, bolts and state spouts. Returns null if none has that id.
  const ComponentSpec* find(std::string_view id) const;
  ComponentSpec* find(std::string_view id) { return const_cast<ComponentSpec*>(std::as_const(*this).find(id)); }
  /// Returns whether the component is a spout or a state spout, or was given to setSpout although it runs as a
  /// bolt.
  bool isSource(std::string_view id) const;
  /// The ids are sorted.
  std::vector<std::string> componentIds() const;
  /// Returns `spout "id"`, `bolt "id"` or `state spout "id"`, for a message.
  std::string label(std::string_view id) const;
};

}  // namespace teacup
