#pragma once

#include <teacup/values/java_hash.hpp>

#include <array>

#include "values/value_access.hpp"

namespace teacup::java {

inline constexpr std::uint64_t kNonAsciiBits = 0x8080808080808080;

constexpr std::uint32_t power(std::uint32_t base, std::size_t exponent) {
  std::uint32_t result = 1;
  for (std::size_t i = 0; i < exponent; ++i) result *= base;
  return result;
}

/// Returns String.hashCode() of eight ASCII bytes, by folding them in pairs.
constexpr std::uint32_t hashOfWord(std::uint64_t word) {
  constexpr std::uint64_t kBytes = 0x00FF00FF00FF00FF;
  constexpr std::uint64_t kPairs = 0x0000FFFF0000FFFF;
  word = (word & kBytes) * 31 + (word >> 8 & kBytes);
  word = (word & kPairs) * power(31, 2) + (word >> 16 & kPairs);
  return static_cast<std::uint32_t>(word) * power(31, 4) + static_cast<std::uint32_t>(word >> 32);
}

/// Each zero of padding multiplied the hash by 31; this, by length, divides it out again modulo 2^32.
inline constexpr auto kUnpad = [] {
  constexpr std::uint32_t kInverseOf31 = 0xBDEF7BDF;
  static_assert(kInverseOf31 * 31 == 1);
  std::array<std::uint32_t, 17> factors{};
  for (std::size_t length = 0; length <= 16; ++length) factors[length] = power(kInverseOf31, 16 - length);
  return factors;
}();

/// Returns String.hashCode() of UTF-8 text.
std::uint32_t hashOfString(std::string_view text);

/// Returns the length of a string of up to 16 bytes of ASCII. Any other value gives a greater number.
[[gnu::always_inline]] inline std::uint64_t lengthIfShortAscii(const Value& value) {
  const std::uint64_t* words = ValueAccess::words(value);
  const std::uint64_t length = (words[2] >> 48) - (static_cast<std::uint64_t>(Value::Type::String) << 8);
  return length | ((words[0] | words[1]) & kNonAsciiBits);
}

/// Gives the same bits as javaHashCode(). A short ASCII string takes no branch on its length.
[[gnu::always_inline]] inline std::uint32_t hash(const Value& value) {
  const std::uint64_t* words = ValueAccess::words(value);
  if (words[2] == static_cast<std::uint64_t>(Value::Type::Long) << 56) {
    return static_cast<std::uint32_t>(words[0] ^ words[0] >> 32);
  }
  const std::uint64_t length = lengthIfShortAscii(value);
  if (length < kUnpad.size()) {
    constexpr std::uint32_t kShift = power(31, 8);
    return (hashOfWord(words[0]) * kShift + hashOfWord(words[1])) * kUnpad[length];
  }
  if (value.is(Value::Type::String)) return hashOfString(ValueAccess::rawBytes(value));
  return static_cast<std::uint32_t>(javaHashCode(value));
}

/// Takes one more field into the hashes of many keys, as Arrays.deepHashCode() does for one.
void addToHashes(std::span<const Value> column, std::uint32_t* hashes);

}  // namespace teacup::java
