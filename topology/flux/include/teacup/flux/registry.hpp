#pragma once

#include <teacup/flux/arguments.hpp>
#include <teacup/graph/builder.hpp>
#include <teacup/shell/shell_components.hpp>
#include <teacup/windows/windowed_bolt.hpp>

/// Storm's topologies in YAML. docs/flux.md describes the files.
namespace teacup::flux {
namespace detail {

struct Overload {
  std::vector<std::string> parameters;
  /// False if the arguments do not fit. A constructor or a factory sets `object`, and a method is called on it.
  std::function<bool(std::shared_ptr<void>& object, const ValueList& arguments)> call;
};
using Overloads = std::map<std::string, std::vector<Overload>>;

struct ClassInfo {
  std::string name;
  std::type_index type;
  /// The constructors are the factories named "".
  Overloads factories = {}, methods = {};
  std::map<std::string, std::function<StormTopology(void*, const Config&)>> topologies = {};
  // Null for what it is not.
  ComponentObject (*asComponent)(const void*) = nullptr;
  Grouping (*asGrouping)(const void*) = nullptr;
  void (*addAsWorkerHook)(const void*, TopologyBuilder&) = nullptr;
  ShellComponent* (*asShell)(void*) = nullptr;
};

}  // namespace detail

/// What a file may do with a class. A parameter may be a bool, an integer, a floating-point number, a std::string,
/// a Value, Fields, a Config for a map, std::chrono::milliseconds for a duration, any registered class, or a
/// std::vector of those. Of several with one name, the first that fits is called.
template <class T>
class Class {
 public:
  /// See Registry::add.
  explicit Class(detail::ClassInfo& info) : info_(&info) {}

  /// For `constructorArgs`: the constructor with these parameters.
  template <class... Parameters>
  Class& constructor() {
    return constructor([](Parameters... arguments) { return T(std::move(arguments)...); });
  }
  /// The same with a function that returns a `T`.
  template <class Make>
  Class& constructor(Make make) {
    return factory("", std::move(make));
  }
  /// For `factory` and `factoryArgs`.
  template <class Make>
  Class& factory(const std::string& name, Make make) {
    return addFactory(name, std::function(std::move(make)));
  }
  /// For `configMethods`; one that is named "setX" is also the property "x".
  template <class Result, class Base, class... Parameters>
  Class& method(const std::string& name, Result (Base::*member)(Parameters...)) {
    return method(name,
                  [member](T& object, Parameters... arguments) { (object.*member)(std::move(arguments)...); });
  }
  /// The same with a function that takes a `T&` first.
  template <class Call>
  Class& method(const std::string& name, Call call) {
    return addMethod(name, std::function(std::move(call)));
  }
  /// For a `topologySource`, whose `methodName` is by default "getTopology".
  Class& topology(const std::string& name, std::function<StormTopology(T&, const Config&)> build) {
    info_->topologies[name] = [build = std::move(build)](void* object, const Config& conf) {
      return build(*static_cast<T*>(object), conf);
    };
    return *this;
  }

 private:
  template <class... Parameters>
  Class& addFactory(const std::string& name, std::function<T(Parameters...)> make) {
    info_->factories[name].push_back(
        {{detail::nameOf<std::decay_t<Parameters>>()...},
         [make = std::move(make)](std::shared_ptr<void>& object, const ValueList& values) {
           return detail::callWith<Parameters...>(values, [&](auto&&... arguments) {
             object = std::shared_ptr<void>(new T(make(std::forward<decltype(arguments)>(arguments)...)));
           });
         }});
    return *this;
  }
  template <class Result, class... Parameters>
  Class& addMethod(const std::string& name, std::function<Result(T&, Parameters...)> call) {
    info_->methods[name].push_back(
        {{detail::nameOf<std::decay_t<Parameters>>()...},
         [call = std::move(call)](std::shared_ptr<void>& object, const ValueList& values) {
           return detail::callWith<Parameters...>(values, [&](auto&&... arguments) {
             call(*static_cast<T*>(object.get()), std::forward<decltype(arguments)>(arguments)...);
           });
         }});
    return *this;
  }

  detail::ClassInfo* info_;
};

/// The classes that a Flux file may name.
class Registry {
 public:
  /// Flux's shell wrappers, what Storm's own files use, and those of the connectors that were built.
  static Registry standard();

  /// `T` is a spout, a bolt, a custom grouping, a worker hook, a source of topologies, or anything that one of
  /// those takes as an argument. It gets its default constructor, if it has one, and a window gets Storm's setters.
  /// A name that is there already is replaced.
  template <class T>
  Class<T> add(const std::string& name) {
    const auto info = classes_[name] = std::make_shared<detail::ClassInfo>(detail::ClassInfo{name, typeid(T)});
    if constexpr (std::derived_from<T, IComponent>) {
      info->asComponent = [](const void* object) { return componentObject(*static_cast<const T*>(object)); };
    }
    if constexpr (std::derived_from<T, CustomStreamGrouping>) {
      info->asGrouping = [](const void* object) { return Grouping::of(*static_cast<const T*>(object)); };
    }
    if constexpr (std::same_as<T, Grouping>) {
      info->asGrouping = [](const void* object) { return *static_cast<const T*>(object); };
    }
    if constexpr (std::derived_from<T, IWorkerHook>) {
      info->addAsWorkerHook = [](const void* object, TopologyBuilder& to) {
        to.addWorkerHook(*static_cast<const T*>(object));
      };
    }
    if constexpr (std::derived_from<T, ShellComponent>) {
      info->asShell = [](void* object) -> ShellComponent* { return static_cast<T*>(object); };
    }
    Class<T> added(*info);
    if constexpr (std::default_initializable<T> && !kIsPlainValue<T>) added.template constructor<>();
    if constexpr (std::derived_from<T, BaseWindowedBolt> || std::derived_from<T, WindowSetters<T>>) {
      addWindowSetters(added);
    }
    return added;
  }

  /// By their names.
  const std::map<std::string, std::shared_ptr<detail::ClassInfo>>& classes() const { return classes_; }

 private:
  /// Its default means nothing.
  template <class T>
  static constexpr bool kIsPlainValue =
      std::same_as<T, Grouping> || std::same_as<T, Count> || std::same_as<T, std::chrono::milliseconds>;

  template <class T>
  static void addWindowSetters(Class<T>& window) {
    using Extent = WindowSettings::Extent;
    using Milliseconds = std::chrono::milliseconds;
    window.method("withWindow", [](T& bolt, Extent length) { bolt.withWindow(length); })
        .method("withWindow", [](T& bolt, Extent length, Extent slide) { bolt.withWindow(length, slide); })
        .method("withTumblingWindow", [](T& bolt, Extent length) { bolt.withTumblingWindow(length); })
        .method("withSessionWindow", [](T& bolt, Milliseconds gap) { bolt.withSessionWindow(gap); })
        .method("withLag", [](T& bolt, Milliseconds lag) { bolt.withLag(lag); })
        .method("withWatermarkInterval",
                [](T& bolt, Milliseconds interval) { bolt.withWatermarkInterval(interval); })
        .method("withKeyFields", [](T& bolt, const Fields& key) { bolt.withKeyFields(key); })
        .method("withTimestampField", [](T& bolt, const std::string& field) { bolt.withTimestampField(field); })
        .method("withLateTupleStream",
                [](T& bolt, const std::string& stream) { bolt.withLateTupleStream(stream); });
  }

  std::map<std::string, std::shared_ptr<detail::ClassInfo>> classes_;
};

}  // namespace teacup::flux
