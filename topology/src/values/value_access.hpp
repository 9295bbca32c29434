#pragma once

#include <teacup/values/value.hpp>

namespace teacup {

/// The representation of a Value, for the code that hashes and transports it.
struct ValueAccess {
  static constexpr std::size_t kWords = 3;

  static const std::uint64_t* words(const Value& value) { return value.words_; }
  static bool isShared(const Value& value) { return value.isShared(); }
  static bool isShared(const std::uint64_t* words) { return (words[2] & Value::kShared) != 0; }
  static const void* identity(const Value& value) { return value.identity(); }

  /// Copies a value into raw words, which then own a reference.
  static void store(const Value& value, std::uint64_t* to) {
    if (value.isShared()) value.node()->references.fetch_add(1, std::memory_order_relaxed);
    storeUnshared(value, to);
  }
  // Word by word: the value has just been written that way, and a wider load would stall until it is in the cache.
  static void storeUnshared(const Value& value, std::uint64_t* to) {
    const volatile std::uint64_t* from = value.words_;
    for (std::size_t i = 0; i < kWords; ++i) to[i] = from[i];
  }
  /// Takes over what store() wrote.
  static Value adopt(const std::uint64_t* from) {
    Value value;
    for (std::size_t i = 0; i < kWords; ++i) value.words_[i] = from[i];
    return value;
  }
};

}  // namespace teacup
