#pragma once

#include <teacup/streams/detail/calls.hpp>
#include <teacup/streams/detail/context.hpp>

// As a tuple, an element has a field for each member of a struct, "key" and "value" for a pair, and otherwise
// "value".
namespace teacup::streams::detail {

template <class T>
std::vector<std::string> fieldsOf() {
  if constexpr (teacup::detail::IsDeclared<T>) {
    std::vector<std::string> names;
    teacup::detail::forEachMember<T>([&](std::string_view name, auto) { names.emplace_back(name); });
    return names;
  } else if constexpr (IsPair<T>) {
    return {"key", "value"};
  } else {
    return {"value"};
  }
}

template <class T>
Value encode(const T& from, Form form) {
  static_assert(!std::same_as<T, Tuple>, "a Tuple cannot go into another: map it to a value or a struct first");
  if constexpr (std::same_as<T, Tuple>) {
    return {};
  } else {
    return Codec<T>::encode(from, form);
  }
}

template <class T>
concept IsText = std::same_as<T, std::string> || std::same_as<T, std::string_view>;

inline const Value& keyOf(const Value& key) { return key; }
template <class Key>
[[gnu::always_inline]] inline Value keyOf(const Key& key) {
  if constexpr (std::is_arithmetic_v<Key> && !teacup::detail::IsUnsigned64<Key>) {
    return key;
  } else if constexpr (IsText<Key>) {
    return std::string_view(key);
  } else {
    return encode(key, Form::Key);
  }
}

/// Says on which stream, and in which form, a bolt's stages emit.
struct Outlet {
  std::string stream;
  Form form = Form::InTransit;
  /// If it is set, the element's event time follows its fields.
  bool withTime = false;
};

/// Replaces `row` with the element's fields.
template <class T>
void writeRow(const T& element, Form form, Values& row) {
  row.clear();
  if constexpr (teacup::detail::IsDeclared<T>) {
    teacup::detail::forEachMember<T>(
        [&](std::string_view, auto pointer) { row.push_back(encode(element.*pointer, form)); });
  } else if constexpr (IsPair<T>) {
    row.push_back(encode(element.first, form));
    row.push_back(encode(element.second, form));
  } else {
    row.push_back(encode(element, form));
  }
}

/// Calls `take` with the element that writeRow() has put into the tuple.
template <class T>
void readRow(const Tuple& input, bool withTime, const auto& take) {
  if constexpr (teacup::detail::IsDeclared<T>) {
    const std::size_t members = withTime ? input.size() - 1 : input.size();
    take(Codec<T>::template decodeMembers<false>(ValuesView(input.getValues()).first(members)));
  } else if constexpr (IsPair<T>) {
    take({input.get<typename T::first_type>(0), input.get<typename T::second_type>(1)});
  } else if constexpr (!std::same_as<T, Tuple>) {
    take(input.get<T>(0));
  }
}

struct EmitRow {
  void open(StageContext& given) { context = &given; }
  template <class T>
  void operator()(const T& element) {
    writeRow(element, outlet.form, row);
    if (outlet.withTime) row.push_back(context->time);
    context->emit(outlet.stream, row);
  }

  Outlet outlet;
  StageContext* context = nullptr;
  Values row = {};
};

template <class T>
struct ReadRow {
  using Out = T;
  void operator()(const Tuple& input, StageContext& context, const auto& emit) const {
    if (withTime) context.time = input.getLong(input.size() - 1);
    readRow<T>(input, withTime, emit);
  }
  bool withTime;
};

/// An asynchronous bolt runs this. It emits the row of what `function` returns for the input's element.
template <class In, class Out, class Function>
struct MapRow {
  void operator()(const Tuple& input, BasicOutputCollector& out) {
    if (input.isSystem()) return;
    Values row;
    readRow<In>(input, withTime,
                [&](const In& element) { writeRow<Out>(call(function, element), Form::InTransit, row); });
    if (withTime) row.push_back(input.getValue(input.size() - 1));
    out.emit(row);
  }

  Function function;
  bool withTime;
};

/// Emits ("key") or ("key", "value"), for a bolt that looks keys up.
template <class Key, bool kWithValue>
struct EmitKeyed {
  void open(StageContext& given) { context = &given; }
  void operator()(const auto& element) {
    if constexpr (kWithValue) {
      context->emit(stream, {keyOf(element.first), encode(element.second, Form::InTransit)});
    } else {
      context->emit(stream, {keyOf(Key(element))});
    }
  }

  std::string stream;
  StageContext* context = nullptr;
};

}  // namespace teacup::streams::detail
