#pragma once

#include <teacup/windows/windowed_bolt.hpp>

#include <typeindex>

// This header turns the values of a Flux or JSON file into the arguments of a C++ call.
namespace teacup::detail {

struct ClassInfo;

/// An object that a file has made. It travels as an opaque value.
struct ClassInstance {
  std::shared_ptr<const ClassInfo> info;
  std::type_index type;
  std::shared_ptr<void> object;
  /// Flux's addComponentConfig puts its settings here.
  Config conf = {};
};

template <class T>
T* objectIn(const Value& value) {
  if (!value.is(Value::Type::Opaque)) return nullptr;
  const auto instance = value.asOpaque<ClassInstance>();
  return instance->type == typeid(T) ? static_cast<T*>(instance->object.get()) : nullptr;
}

template <class T>
inline constexpr bool kIsListParameter = false;
template <class Item>
inline constexpr bool kIsListParameter<std::vector<Item>> = true;

template <class T>
std::string describeParameter() {
  if constexpr (std::same_as<T, bool>) return "true or false";
  if constexpr (std::integral<T>) return "an integer";
  if constexpr (std::floating_point<T>) return "a number";
  if constexpr (std::same_as<T, std::string>) return "a string";
  if constexpr (std::same_as<T, Value>) return "any value";
  if constexpr (std::same_as<T, Fields>) return "a list of fields";
  if constexpr (std::same_as<T, Config>) return "a map";
  if constexpr (std::same_as<T, std::chrono::milliseconds>) return "a duration";
  if constexpr (std::same_as<T, WindowSettings::Extent>) return "a count or a duration";
  if constexpr (kIsListParameter<T>) return "a list";
  return "a reference";
}

/// Returns nothing if the value cannot be a `T`.
template <class T>
std::optional<T> argumentOf(const Value& value) {
  using Type = Value::Type;
  if constexpr (std::same_as<T, Value>) {
    if (!value.holdsOpaque()) return value;
  } else if constexpr (std::same_as<T, bool>) {
    if (value.is(Type::Bool)) return value.asBool();
  } else if constexpr (std::integral<T>) {
    if (value.is(Type::Long) && std::in_range<T>(value.asLong())) return static_cast<T>(value.asLong());
  } else if constexpr (std::floating_point<T>) {
    if (value.is(Type::Long) || value.is(Type::Double)) return static_cast<T>(value.asDouble());
  } else if constexpr (std::same_as<T, std::string>) {
    if (value.is(Type::String)) return std::string(value.asString());
  } else if constexpr (kIsListParameter<T>) {
    if (!value.is(Type::List)) return std::nullopt;
    T items;
    for (const Value& item : value.asList()) {
      auto converted = argumentOf<typename T::value_type>(item);
      if (!converted) return std::nullopt;
      items.push_back(std::move(*converted));
    }
    return items;
  } else {
    if (const T* object = objectIn<T>(value)) return *object;
    if constexpr (std::same_as<T, Fields>) {
      if (auto names = argumentOf<std::vector<std::string>>(value)) return Fields(std::move(*names));
    } else if constexpr (std::same_as<T, Config>) {
      if (value.is(Type::Map)) return Config(value.asMap());
    } else if constexpr (std::same_as<T, WindowSettings::Extent>) {
      if (const Count* count = objectIn<Count>(value)) return *count;
      if (const auto* duration = objectIn<std::chrono::milliseconds>(value)) return *duration;
    }
  }
  return std::nullopt;
}

/// Calls `call` if the values fit the parameters, and returns whether they did.
template <class... Parameters, class Call>
bool callWith(const ValueList& values, const Call& call) {
  if (values.size() != sizeof...(Parameters)) return false;
  return [&]<std::size_t... kPlaces>(std::index_sequence<kPlaces...>) {
    std::tuple<std::optional<std::decay_t<Parameters>>...> arguments{
        argumentOf<std::decay_t<Parameters>>(values[kPlaces])...};
    if (!(std::get<kPlaces>(arguments).has_value() && ...)) return false;
    call(std::move(*std::get<kPlaces>(arguments))...);
    return true;
  }(std::index_sequence_for<Parameters...>());
}

}  // namespace teacup::detail
