#pragma once

#include <teacup/components/hooks.hpp>
#include <teacup/groupings/grouping.hpp>

namespace teacup {

class StateProvider;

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
  ComponentFactory factory = {};
  std::vector<std::string> command = {};
  std::string name = {};
  ValueList args = {};
};

using Inputs = std::map<GlobalStreamId, Grouping>;

struct ComponentCommon {
  Inputs inputs;
  Streams streams;
  int parallelism_hint = 1;
  /// The component's own settings.
  Config json_conf;
};

struct ComponentSpec {
  ComponentObject object;
  ComponentCommon common;
  ComponentTraits traits;
  /// What the builder has wrapped around each instance, innermost first. The factory includes it.
  std::vector<std::function<ComponentFactory(ComponentFactory)>> wrappers = {};

  /// Puts another component in this one's place, inside the same wrappers.
  void replaceInstances(ComponentFactory factory) {
    for (const auto& wrap : wrappers) factory = wrap(std::move(factory));
    object = {.factory = std::move(factory)};
  }
};
using ComponentSpecs = std::map<std::string, ComponentSpec, std::less<>>;

/// A built topology: a plain value that can be copied, inspected and submitted any number of times.
struct StormTopology {
  ComponentSpecs spouts;
  ComponentSpecs bolts;
  ComponentSpecs state_spouts;
  /// The builder's layer of the config.
  Config conf;
  std::vector<std::function<std::unique_ptr<IWorkerHook>()>> worker_hooks;
  /// Each task gets one of each.
  std::vector<std::function<std::unique_ptr<ITaskHook>()>> task_hooks;

  /// Null for the one that the config names.
  std::shared_ptr<StateProvider> state_provider;

  /// In any of the three maps, or null.
  const ComponentSpec* find(std::string_view id) const;
  ComponentSpec* find(std::string_view id) { return const_cast<ComponentSpec*>(std::as_const(*this).find(id)); }
  /// Sorted.
  std::vector<std::string> componentIds() const;
  /// `spout "id"`, `bolt "id"` or `state spout "id"`.
  std::string label(std::string_view id) const;
};

}  // namespace teacup
