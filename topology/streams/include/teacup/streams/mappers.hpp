#pragma once

#include <teacup/values/structs.hpp>
#include <teacup/values/tuple.hpp>

namespace teacup::streams {

/// A mapper for StreamBuilder::newStream() that takes one field of each tuple.
template <class T>
class ValueMapper {
 public:
  /// Fields are counted from 0.
  explicit ValueMapper(std::size_t index = 0) : index_(index) {}
  /// A std::string_view is valid until the element has been through the stages of its bolt.
  T operator()(const Tuple& input) const { return input.get<T>(index_); }

 private:
  std::size_t index_;
};

/// A mapper that takes two fields of each tuple, as a key and a value.
template <class Key, class Item>
class PairValueMapper {
 public:
  /// Fields are counted from 0.
  explicit PairValueMapper(std::size_t key = 0, std::size_t value = 1) : key_(key), value_(value) {}
  /// A std::string_view is valid as long as one from a ValueMapper is.
  std::pair<Key, Item> operator()(const Tuple& input) const { return {key_(input), value_(input)}; }

 private:
  ValueMapper<Key> key_;
  ValueMapper<Item> value_;
};

/// A mapper that fills a struct, which TEACUP_STRUCT has declared, from the fields that have its members' names.
template <class Struct>
struct StructMapper {
  /// A field that the tuple lacks throws teacup::Error.
  Struct operator()(const Tuple& input) const {
    if constexpr (teacup::detail::IsDeclared<Struct>) {
      return teacup::detail::Codec<Struct>::template fill<false>(
          [&input](std::string_view name) { return &input.getValueByField(name); });
    } else {
      teacup::detail::refuseUndeclared<Struct>();
      return {};
    }
  }
};

}  // namespace teacup::streams
