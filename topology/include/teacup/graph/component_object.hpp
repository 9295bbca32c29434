#pragma once

#include <teacup/graph/storm_topology.hpp>

namespace teacup {

class IBasicBolt;
class IBatchBolt;

namespace detail {

/// Any other kind of component has an adapt() that makes a rich spout or bolt of it.
template <class Component>
auto toRich(std::unique_ptr<Component> component) {
  if constexpr (std::derived_from<Component, IRichComponent>) {
    return component;
  } else {
    return adapt(std::move(component));
  }
}

/// A factory returns a component, or a unique_ptr to one.
template <class Factory>
auto makeUnique(const Factory& factory) {
  using Made = std::invoke_result_t<const Factory&>;
  if constexpr (std::derived_from<Made, IComponent>) {
    return std::unique_ptr<Made>(new Made(factory()));  // NOLINT(modernize-make-unique): it may not move
  } else {
    return factory();
  }
}

template <class Factory>
std::unique_ptr<IRichComponent> makeRich(const Factory& factory) {
  using Component = typename decltype(makeUnique(factory))::element_type;
  if constexpr (std::is_convertible_v<Component*, IBatchBolt*>) {
    // A type that depends on `Component` defers the look-up of adapt().
    using Base = std::conditional_t<std::is_class_v<Component>, IBatchBolt, void>;
    return adapt(std::function<std::unique_ptr<Base>()>([factory] { return makeUnique(factory); }));
  } else {
    auto made = makeUnique(factory);
    return made ? toRich(std::move(made)) : nullptr;
  }
}

/// The common kinds go through a function that is compiled once, which spares each type its own smart pointers.
template <class Component>
concept IsCommon = std::derived_from<Component, IRichComponent> || std::is_convertible_v<Component*, IBasicBolt*>;
using CopyAsRich = std::unique_ptr<IRichComponent> (*)(const void* prototype);
/// Takes the prototype over.
ComponentObject copiesOf(const void* prototype, void (*destroy)(const void*), CopyAsRich copy);

template <IsCommon Component>
std::unique_ptr<IRichComponent> copyAsRich(const void* prototype) {
  using Base = std::conditional_t<std::derived_from<Component, IRichComponent>, IRichComponent, IBasicBolt>;
  return toRich(std::unique_ptr<Base>(new Component(*static_cast<const Component*>(prototype))));
}

}  // namespace detail

/// Takes a component, which is copied for each task, or a factory, which is called for each task and once more
/// by the builder to ask for the streams.
template <class Given>
ComponentObject componentObject(Given&& source) {
  using Source = std::decay_t<Given>;
  if constexpr (std::same_as<Source, ComponentObject>) {
    return std::forward<Given>(source);
  } else if constexpr (std::derived_from<Source, IComponent>) {
    static_assert(!std::is_abstract_v<Source>,
                  "pass the component as its own type; for a window, chain the setters on windowed(MyBolt())");
    static_assert(std::copy_constructible<Source>, "pass a factory for a component that cannot be copied");
    if constexpr (detail::IsCommon<Source>) {
      return detail::copiesOf(
          new Source(std::forward<Given>(source)), [](const void* own) { delete static_cast<const Source*>(own); },
          detail::copyAsRich<Source>);
    } else {
      auto prototype = std::make_shared<const Source>(std::forward<Given>(source));
      return componentObject([prototype] { return std::make_unique<Source>(*prototype); });
    }
  } else {
    static_assert(std::invocable<const Source&>, "pass a component, or a factory that returns one");
    return {.factory = [factory = std::forward<Given>(source)] { return detail::makeRich(factory); }};
  }
}

}  // namespace teacup
