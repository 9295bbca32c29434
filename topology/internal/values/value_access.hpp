#pragma once

#include <teacup/values/values.hpp>

namespace teacup {

/// The representation of a Value, for the code that hashes and transports it.
struct ValueAccess {
  static constexpr std::size_t kWords = 3;

  static const std::uint64_t* words(const Value& value) { return value.words_; }
  static bool isShared(const Value& value) { return value.isShared(); }
  static bool isShared(const std::uint64_t* words) { return (words[2] & Value::kShared) != 0; }
  static const void* identity(const Value& value) { return value.identity(); }
  /// Of a string or of bytes.
  static std::string_view rawBytes(const Value& value) { return value.rawBytes(); }
  /// The memory that a value holds beyond its own words. An opaque object's is unknown, and counts as none.
  static std::size_t heldBytes(const Value& value) { return value.isShared() ? value.words_[1] : 0; }

  // Word by word: the value has just been written that way, and a wider load would stall until it is in the cache.
  static void copyWords(const Value& value, std::uint64_t* to) {
    const volatile std::uint64_t* from = value.words_;
    for (std::size_t i = 0; i < kWords; ++i) to[i] = from[i];
  }
  /// Makes copied words the owner of a reference.
  static void addReference(const Value& value) { value.node()->references.fetch_add(1, std::memory_order_relaxed); }
  /// Takes over copied words. `to` must own nothing.
  static void adopt(const std::uint64_t* from, Value& to) { std::memcpy(to.words_, from, sizeof to.words_); }
  /// Makes `to`, which must own nothing, a copy of a string or of bytes whose words are `from`.
  static void copyBytes(const std::uint64_t* from, const void* bytes, Value& to) {
    to.shareBytes(static_cast<Value::Type>(from[2] >> 56 & 0x7F), bytes, from[1]);
  }

  /// Gives `values` exactly `count` values that own nothing, to be overwritten. Its present ones must own nothing.
  static Value* resize(Values& values, std::size_t count) {
    if (values.size_ != count) [[unlikely]] {
      values.clear();
      while (values.size_ < count) values.push_back({});
    }
    return values.data_;
  }
  /// Drops what the values own, and keeps their number.
  static void disown(Values& values) {
    for (Value& value : std::span(values.data_, values.size_)) {
      if (!value.isShared()) continue;
      value.release();
      value.words_[2] = 0;
    }
  }
};

}  // namespace teacup
