#pragma once

#include <teacup/graph/component_object.hpp>

namespace teacup {

/// Components and custom groupings by name, so that a topology can be written as JSON.
class ComponentRegistry {
 public:
  /// `make` takes the constructor arguments as a ValueList, and returns what a factory does.
  template <std::invocable<const ValueList&> Make>
  ComponentRegistry& add(const std::string& name, Make make) {
    requireNew(components_
                   .emplace(name,
                            [make = std::move(make)](const ValueList& args) -> std::unique_ptr<IRichComponent> {
                              return detail::makeRich([make, args] { return make(args); });
                            })
                   .second,
               name);
    return *this;
  }
  /// Names a custom grouping.
  template <std::derived_from<CustomStreamGrouping> Custom>
  ComponentRegistry& addGrouping(const std::string& name, Custom prototype) {
    Grouping grouping = Grouping::of(std::move(prototype));
    grouping.name = name;
    requireNew(groupings_.emplace(name, std::move(grouping)).second, name);
    return *this;
  }

  /// For setSpout and setBolt. An unknown name throws UsageError.
  ComponentObject create(const std::string& name, ValueList args = {}) const;
  /// For BoltDeclarer::grouping.
  const Grouping& grouping(const std::string& name) const;

 private:
  static void requireNew(bool isNew, const std::string& name);

  std::map<std::string, std::function<std::unique_ptr<IRichComponent>(const ValueList&)>> components_;
  std::map<std::string, Grouping> groupings_;
};

/// Every component must be named or a shell component, and every custom grouping named; hooks cannot be written.
/// Throws teacup::Error otherwise.
std::string topologyToJson(const StormTopology& topology);
/// A mistake throws teacup::Error with `source` and the line.
StormTopology topologyFromJson(std::string_view json, const ComponentRegistry& registry,
                               const std::string& source = "topology JSON");
/// The same from a file.
StormTopology loadTopology(const std::string& path, const ComponentRegistry& registry);

}  // namespace teacup
