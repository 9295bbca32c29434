#pragma once

#include <teacup/graph/registry.hpp>

/// Storm's topologies in YAML. docs/flux.md describes the files.
namespace teacup::flux {

template <class T>
using Class = RegisteredClass<T>;

/// A ComponentRegistry that can start out with the classes that Storm's Flux files name.
class Registry : public ComponentRegistry {
 public:
  Registry() = default;
  Registry(ComponentRegistry classes) : ComponentRegistry(std::move(classes)) {}

  /// Has Flux's shell wrappers, the classes that Storm's own files use, and those of the connectors that were
  /// built.
  static Registry standard();
};

}  // namespace teacup::flux
