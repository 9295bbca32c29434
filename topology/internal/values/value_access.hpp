#pragma once

#include <teacup/values/values.hpp>

#include "values/block_cache.hpp"

namespace teacup {

/// The representation of a Value, for the code that hashes and transports it.
struct ValueAccess {
  static constexpr std::size_t kWords = 3;

  static const std::uint64_t* words(const Value& value) { return value.words_; }
  static bool isShared(const Value& value) { return value.isShared(); }
  static bool isShared(const std::uint64_t* words) { return (words[2] & Value::kShared) != 0; }
  static bool isAnyShared(std::span<const Value> values) {
    std::uint64_t tags = 0;
#pragma GCC unroll 8
    for (const Value& value : values) tags |= value.words_[2];
    return (tags & Value::kShared) != 0;
  }
  static const void* identity(const Value& value) { return value.identity(); }
  /// The value must be a string or bytes.
  static std::string_view rawBytes(const Value& value) { return value.rawBytes(); }
  /// Returns the memory that a value holds beyond its own words. An opaque object's is unknown, and counts as none.
  static std::size_t heldBytes(const Value& value) { return value.isShared() ? value.words_[1] : 0; }

  // This copies word by word: the value has just been written that way, and a wider load would stall until it is in
  // the cache.
  static void copyWords(const Value& value, std::uint64_t* to) {
    const volatile std::uint64_t* from = value.words_;
    for (std::size_t i = 0; i < kWords; ++i) to[i] = from[i];
  }
  /// Makes copied words the owner of a reference.
  static void addReference(const Value& value) { value.node()->references.fetch_add(1, std::memory_order_relaxed); }
  /// Takes over copied words. `to` must own nothing.
  static void adopt(const std::uint64_t* from, Value& to) { std::memcpy(to.words_, from, sizeof to.words_); }
  static void adopt(const std::uint64_t* from, std::span<Value> to) {
    std::memcpy(static_cast<void*>(to.data()), from, to.size_bytes());
  }
  /// Makes `to`, which must own nothing, a string or bytes of its own with the size and type of the words `from`.
  /// Returns the place for its content.
  [[gnu::always_inline]] static char* allocateLike(const std::uint64_t* from, Value& to) {
    auto* node = new (BlockCache::take(from[1])) Value::Node;
    to.words_[0] = std::bit_cast<std::uint64_t>(node);
    to.words_[1] = from[1];
    to.words_[2] = from[2];
    return reinterpret_cast<char*>(node + 1);
  }
  static constexpr std::size_t kPaddedBytes = 16;
  /// Makes `to`, which must own nothing, a string of up to kPaddedBytes. That many can be read at `text`, whatever
  /// its size, so this needs no branch.
  [[gnu::always_inline]] static void packPadded(const char* text, std::size_t size, Value& to) {
    static constexpr std::uint64_t kOnesThenZeros[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    const char* mask = reinterpret_cast<const char*>(kOnesThenZeros) + kPaddedBytes - size;
    const std::uint64_t first = Value::load<std::uint64_t>(text) & Value::load<std::uint64_t>(mask);
    const std::uint64_t second = Value::load<std::uint64_t>(text + 8) & Value::load<std::uint64_t>(mask + 8);
    to.words_[0] = first;
    to.words_[1] = second;
    to.words_[2] = size << 48 | Value::tagOf(Value::Type::String);
  }
  /// The value must be a shared string or bytes.
  static const char* content(const Value& value) { return reinterpret_cast<const char*>(value.node() + 1); }

  /// Gives `values` exactly `count` values that own nothing, to be overwritten. Its present ones must own nothing.
  static Value* resize(Values& values, std::size_t count) {
    if (values.size_ != count) [[unlikely]] {
      refill(values, count);
    }
    return values.data_;
  }
  [[gnu::noinline]] static void refill(Values& values, std::size_t count) {
    values.clear();
    while (values.capacity_ < count) values.grow();
    std::uninitialized_value_construct_n(values.data_, count);
    values.size_ = static_cast<std::uint32_t>(count);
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
