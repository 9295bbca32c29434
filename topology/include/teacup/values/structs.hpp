#pragma once

#include <teacup/values/value.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <variant>

/// `TEACUP_STRUCT(Order, id, item, price);` after the struct, in its namespace, lets it be a Value: a map from its
/// members' names. List all of them, in any order. A member that a stored value lacks keeps its default.
#define TEACUP_STRUCT(Struct, ...)                                                                      \
  [[maybe_unused]] constexpr auto teacupMembers(std::type_identity<Struct>) {                           \
    using Declared [[maybe_unused]] = Struct;                                                           \
    constexpr auto kDeclaration = ::teacup::detail::declare<Struct>(                                    \
        #Struct __VA_OPT__(TEACUP_DETAIL_RESCAN(TEACUP_DETAIL_MEMBERS(__VA_ARGS__))));                  \
    __VA_OPT__(if (false)[](auto* teacupProbe) {                                                        \
      if constexpr (!::teacup::detail::kTakes<std::remove_pointer_t<decltype(teacupProbe)>,             \
                                              decltype(kDeclaration)::kSize>) {                         \
        [[maybe_unused]] auto& [__VA_ARGS__] = *teacupProbe; /* TEACUP_STRUCT must list each member. */ \
      }                                                                                                 \
    }(static_cast<Declared*>(nullptr));)                                                                \
    return kDeclaration;                                                                                \
  }                                                                                                     \
  template <class Same = Struct>                                                                        \
  void PrintTo(const Struct& value, std::ostream* out) { /* For GoogleTest. */                          \
    *out << ::teacup::Value::of<Same>(value);                                                           \
  }                                                                                                     \
  static_assert(teacupMembers(std::type_identity<Struct>()).isComplete,                                 \
                "TEACUP_STRUCT must list each member of " #Struct ": one that it leaves out would be lost")

/// @cond
// Each rescan takes one more member, which gives room for over 80.
#define TEACUP_DETAIL_MEMBERS(name, ...) \
  , ::teacup::detail::member(#name, &Declared::name) __VA_OPT__(TEACUP_DETAIL_MORE TEACUP_DETAIL_CALL(__VA_ARGS__))
#define TEACUP_DETAIL_MORE() TEACUP_DETAIL_MEMBERS
#define TEACUP_DETAIL_CALL ()
#define TEACUP_DETAIL_RESCAN(...) \
  TEACUP_DETAIL_16(TEACUP_DETAIL_16(TEACUP_DETAIL_16(TEACUP_DETAIL_16(__VA_ARGS__))))
#define TEACUP_DETAIL_16(...) TEACUP_DETAIL_4(TEACUP_DETAIL_4(TEACUP_DETAIL_4(TEACUP_DETAIL_4(__VA_ARGS__))))
#define TEACUP_DETAIL_4(...) TEACUP_DETAIL_1(TEACUP_DETAIL_1(TEACUP_DETAIL_1(TEACUP_DETAIL_1(__VA_ARGS__))))
#define TEACUP_DETAIL_1(...) __VA_ARGS__
/// @endcond

namespace teacup::detail {

template <class Pointer>
struct Member {
  std::string_view name;
  Pointer pointer;
};
template <class Pointer>
constexpr Member<Pointer> member(std::string_view name, Pointer pointer) {
  return {name, pointer};
}

template <class... Members>
struct Declaration {
  static constexpr std::size_t kSize = sizeof...(Members);
  std::string_view name;
  std::tuple<Members...> members;
  bool isComplete;
};

template <class... Members>
Declaration(std::string_view, std::tuple<Members...>, bool) -> Declaration<Members...>;

/// Converts to any type but a base of `Struct`, so a base takes one of these for each of its own members.
template <class Struct, std::size_t>
struct AnyMember {
  template <class T>
    requires(!std::is_base_of_v<T, Struct>)
  operator T() const {
    throw std::bad_cast();  // It is never called, but clang wants it defined for a struct of one file.
  }
};
template <class Struct, std::size_t... kPlaces>
constexpr bool takesInitializers(std::index_sequence<kPlaces...>) {
  return requires { Struct{AnyMember<Struct, kPlaces>()...}; };
}
/// Is true for an aggregate of so many members or more. The members of any other class are counted by binding
/// them.
template <class Struct, std::size_t kMembers>
inline constexpr bool kTakes =
    std::is_aggregate_v<Struct> && takesInitializers<Struct>(std::make_index_sequence<kMembers>());

template <class Struct, class... Members>
constexpr Declaration<Members...> declare(std::string_view name, Members... members) {
  return {name, {members...}, !kTakes<Struct, sizeof...(Members) + 1>};
}

template <IsDeclared Struct>
inline constexpr auto kDeclarationOf = teacupMembers(std::type_identity<Struct>());

/// Calls `visit` with the name of each member, and a pointer to it.
template <IsDeclared Struct, class Visit>
void forEachMember(const Visit& visit) {
  std::apply([&](const auto&... each) { (visit(each.name, each.pointer), ...); }, kDeclarationOf<Struct>.members);
}

[[noreturn]] void throwOutOfRange(const Value& value, std::int64_t least, std::uint64_t most);
[[noreturn]] void throwInMember(std::string_view name, std::string_view member, const std::exception& cause);
/// Throws unless it is a list of that length.
const ValueList& listOfLength(const Value& value, std::size_t length);

template <class T, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

/// A number of such a type that a Value's integer cannot hold is stored as its digits.
template <class T>
concept IsUnsigned64 = std::unsigned_integral<T> && sizeof(T) == 8;
std::uint64_t largeNumberIn(const Value& digits);

template <class T>
concept IsTupleLike = requires { std::tuple_size<T>::value; };
template <class T>
concept IsContainer = std::ranges::range<T> && requires(T items) { items.insert(items.end(), *items.begin()); };
template <class T>
concept IsMap = IsContainer<T> && requires { typename T::mapped_type; };
template <class T>
concept IsMapByText = IsMap<T> && std::same_as<typename T::key_type, std::string> &&
                      requires(T entries) { entries.at(std::string()); };
/// Null is a value of its own in such a type, so an optional that holds one is stored as a list.
template <class T>
concept IsNullable = kIsA<T, std::optional> || std::same_as<T, Value> || std::same_as<T, std::monostate>;

template <class T>
struct Codec {
  static Value encode(const T& from, [[maybe_unused]] Form form) {
    if constexpr (IsDeclared<T>) {
      return encodeStruct(from, form);
    } else if constexpr (std::is_enum_v<T>) {
      return encodeOne(static_cast<std::underlying_type_t<T>>(from), form);
    } else if constexpr (IsUnsigned64<T>) {
      return from >> 63 == 0 ? Value(from) : Value(std::to_string(from));
    } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, Value> || std::same_as<T, Bytes> ||
                         std::same_as<T, std::string> || std::same_as<T, std::string_view> ||
                         std::same_as<std::decay_t<const T>, const char*>) {
      return from;
    } else if constexpr (std::same_as<T, std::monostate>) {
      return {};
    } else if constexpr (kIsA<T, std::optional>) {
      if (!from) return {};
      return IsNullable<typename T::value_type> ? Value::list({encodeOne(*from, form)}) : encodeOne(*from, form);
    } else if constexpr (kIsA<T, std::variant>) {
      return std::visit([&](const auto& held) { return Value::list({from.index(), encodeOne(held, form)}); }, from);
    } else if constexpr (kIsA<T, std::chrono::duration>) {
      return from.count();
    } else if constexpr (kIsA<T, std::chrono::time_point>) {
      return from.time_since_epoch().count();
    } else if constexpr (IsMapByText<T>) {
      ValueMap entries;
      for (const auto& [key, item] : from) entries.emplace(key, encodeOne(item, form));
      return entries;
    } else if constexpr (IsContainer<T> || (IsTupleLike<T> && std::ranges::range<T>)) {
      ValueList items;
      items.reserve(from.size());
      for (const auto& item : from) items.push_back(encodeOne<typename T::value_type>(item, form));
      if constexpr (requires { typename T::hasher; }) std::sort(items.begin(), items.end());
      return items;
    } else if constexpr (IsTupleLike<T>) {
      return std::apply([&](const auto&... parts) { return Value::list({encodeOne(parts, form)...}); }, from);
    } else {
      refuseUndeclared<T>();
      return {};
    }
  }

  /// With `kIsKept`, the result must not point into the value.
  template <bool kIsKept = false>
  static T decode(const Value& from) {
    if constexpr (IsDeclared<T>) {
      return decodeStruct<kIsKept>(from);
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(Codec<std::underlying_type_t<T>>::decode(from));
    } else if constexpr (std::same_as<T, bool>) {
      return from.asBool();
    } else if constexpr (std::integral<T>) {
      if (IsUnsigned64<T> && from.is(Value::Type::String)) return static_cast<T>(largeNumberIn(from));
      const std::int64_t number = from.asLong();
      if (static_cast<std::int64_t>(static_cast<T>(number)) != number || (std::is_unsigned_v<T> && number < 0)) {
        throwOutOfRange(from, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
      }
      return static_cast<T>(number);
    } else if constexpr (std::floating_point<T>) {
      return static_cast<T>(from.asDouble());
    } else if constexpr (std::same_as<T, Value>) {
      return from;
    } else if constexpr (std::same_as<T, Bytes>) {
      return {from.asBytes().begin(), from.asBytes().end()};
    } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
      static_assert(!kIsKept || std::same_as<T, std::string>,
                    "this is kept for longer than a std::string_view in it is valid: use std::string");
      return T(from.asString());
    } else if constexpr (std::same_as<T, const char*>) {
      static_assert(!std::same_as<T, const char*>, "a const char* cannot be read from a tuple: use std::string");
      return nullptr;
    } else if constexpr (std::same_as<T, std::monostate>) {
      return {};
    } else if constexpr (kIsA<T, std::optional>) {
      using Held = typename T::value_type;
      if (from.isNull()) return std::nullopt;
      return T(std::in_place, decodeOne<Held, kIsKept>(IsNullable<Held> ? listOfLength(from, 1)[0] : from));
    } else if constexpr (kIsA<T, std::variant>) {
      return decodeAlternative<kIsKept, 0>(listOfLength(from, 2));
    } else if constexpr (kIsA<T, std::chrono::duration>) {
      return T(decodeOne<typename T::rep, kIsKept>(from));
    } else if constexpr (kIsA<T, std::chrono::time_point>) {
      return T(decodeOne<typename T::duration, kIsKept>(from));
    } else if constexpr (IsMapByText<T>) {
      T entries;
      for (const auto& [key, item] : from.asMap()) {
        entries.emplace(key, decodeOne<typename T::mapped_type, kIsKept>(item));
      }
      return entries;
    } else if constexpr (IsContainer<T>) {
      T items;
      for (const Value& item : from.asList()) {
        items.insert(items.end(), decodeOne<typename T::value_type, kIsKept>(item));
      }
      return items;
    } else if constexpr (IsTupleLike<T>) {
      const ValueList& parts = listOfLength(from, std::tuple_size_v<T>);
      return [&]<std::size_t... kPlaces>(std::index_sequence<kPlaces...>) {
        return T{decodeOne<std::tuple_element_t<kPlaces, T>, kIsKept>(parts[kPlaces])...};
      }(std::make_index_sequence<std::tuple_size_v<T>>());
    } else {
      refuseUndeclared<T>();
      throw std::bad_cast();
    }
  }

  /// Makes a struct from its members in the order of their declaration.
  template <bool kIsKept>
  static T decodeMembers(std::span<const Value> members) {
    std::size_t taken = 0;
    return fill<kIsKept>([&](std::string_view) -> const Value* {
      if (taken == members.size()) return nullptr;
      ++taken;
      return &members[taken - 1];
    });
  }

  /// `find` is given each member's name, and returns its value, or null to keep its default.
  template <bool kIsKept, class Find>
  static T fill(Find find) {
    static_assert(std::is_default_constructible_v<T>, "a struct in a tuple needs a default constructor");
    T to{};
    forEachMember<T>([&](std::string_view name, auto pointer) {
      try {
        if (const Value* value = find(name)) {
          to.*pointer = decodeOne<std::remove_reference_t<decltype(to.*pointer)>, kIsKept>(*value);
        }
      } catch (const std::runtime_error& error) {
        throwInMember(kDeclarationOf<T>.name, name, error);
      }
    });
    return to;
  }

 private:
  template <class Part>
  static Value encodeOne(const Part& part, Form form) {
    return Codec<Part>::encode(part, form);
  }
  template <class Part, bool kIsKept>
  static std::remove_const_t<Part> decodeOne(const Value& from) {
    return Codec<std::remove_const_t<Part>>::template decode<kIsKept>(from);
  }

  static Value encodeStruct(const T& from, Form form) {
    if (form == Form::InTransit) {
      ValueList items;
      items.reserve(std::tuple_size_v<decltype(kDeclarationOf<T>.members)>);
      forEachMember<T>([&](std::string_view, auto pointer) { items.push_back(encodeOne(from.*pointer, form)); });
      return items;
    }
    ValueMap entries;
    forEachMember<T>([&](std::string_view name, auto pointer) {
      Value value = encodeOne(from.*pointer, form);
      if (!isLeftOut(pointer, value, form)) entries.emplace(name, std::move(value));
    });
    return entries;
  }

  /// An empty optional is left out, and from a key any member without content, unless its default is another. So a
  /// key stays the same, and goes to the same task, after its struct has gained a member.
  template <class Type, class Owner>
  static bool isLeftOut(Type Owner::*pointer, const Value& encoded, Form form) {
    if (form != Form::Key && !(kIsA<Type, std::optional> && encoded.isNull())) return false;
    return encoded == encodeOne(Type{}, form) && encoded == encodeOne(T{}.*pointer, form);
  }

  template <bool kIsKept>
  static T decodeStruct(const Value& from) {
    if (from.is(Value::Type::List)) return decodeMembers<kIsKept>(from.asList());
    return fill<kIsKept>([&entries = from.asMap()](std::string_view name) {
      const auto found = entries.find(name);
      return found != entries.end() ? &found->second : nullptr;
    });
  }

  template <bool kIsKept, std::size_t kIndex>
  static T decodeAlternative(const ValueList& parts) {
    if constexpr (kIndex == std::variant_size_v<T>) {
      throwOutOfRange(parts[0], 0, kIndex - 1);
    } else {
      if (parts[0] != Value(kIndex)) return decodeAlternative<kIsKept, kIndex + 1>(parts);
      return T(std::in_place_index<kIndex>, decodeOne<std::variant_alternative_t<kIndex, T>, kIsKept>(parts[1]));
    }
  }
};

}  // namespace teacup::detail
