#include <teacup/text.hpp>

#include <cmath>

#include "values/inline_hash.hpp"
#include "values/vector_scans.hpp"

namespace teacup {
namespace {

std::uint32_t foldLong(std::uint64_t bits) { return static_cast<std::uint32_t>(bits ^ bits >> 32); }

std::uint32_t hashUtf16(std::string_view rest) {
  constexpr std::uint32_t kShift = java::power(31, 8);
  std::uint32_t hash = 0;
  while (!rest.empty()) {
    std::uint64_t word = java::kNonAsciiBits;
    if (rest.size() >= 8) std::memcpy(&word, rest.data(), 8);
    if ((word & java::kNonAsciiBits) == 0) {
      hash = hash * kShift + java::hashOfWord(word);
      rest.remove_prefix(8);
      continue;
    }
    char32_t point = text::takeCodePoint(rest);
    if (point == text::kInvalidCodePoint) point = 0xFFFD;
    if (point >= 0x10000) {
      hash = hash * 31 + 0xD800 + ((point - 0x10000) >> 10);
      point = 0xDC00 + (point & 0x3FF);
    }
    hash = hash * 31 + point;
  }
  return hash;
}

std::uint32_t hashAsJava(const Value& value) {
  std::uint32_t hash = 0;
  switch (value.type()) {
    case Value::Type::Null: return 0;
    case Value::Type::Bool: return value.asBool() ? 1231 : 1237;
    case Value::Type::Long: return foldLong(static_cast<std::uint64_t>(value.asLong()));
    case Value::Type::Double:
      return foldLong(std::isnan(value.asDouble()) ? 0x7FF8000000000000
                                                   : std::bit_cast<std::uint64_t>(value.asDouble()));
    case Value::Type::String: return java::hashOfString(value.asString());
    case Value::Type::Binary:
      hash = 1;
      for (const std::uint8_t byte : value.asBytes()) {
        hash = hash * 31 + static_cast<std::uint32_t>(static_cast<std::int8_t>(byte));
      }
      return hash;
    case Value::Type::List: return static_cast<std::uint32_t>(javaHashCode(ValuesView(value.asList())));
    case Value::Type::Map:
      for (const auto& [key, item] : value.asMap()) hash += hashUtf16(key) ^ hashAsJava(item);
      return hash;
    case Value::Type::Opaque:
      return foldLong(std::bit_cast<std::uint64_t>(ValueAccess::identity(value)) * 0x9E3779B97F4A7C15);
  }
  return hash;
}

}  // namespace

// This hashes many bytes at a time, on the guess that all are ASCII.
std::uint32_t java::hashOfString(std::string_view text) {
  if (text.size() < 8) return hashUtf16(text);
  static constexpr std::array<std::uint32_t, 9> kShifts = {
      1,           power(31, 1), power(31, 2), power(31, 3), power(31, 4), power(31, 5), power(31, 6), power(31, 7),
      power(31, 8)};
  constexpr std::size_t kWorthVectors = 64;
  std::uint32_t hash = 0;
  std::size_t at = 0;
  if (text.size() > kWorthVectors) {
    at = (text.size() - 1) / scans::kHashStep * scans::kHashStep;
    if (!scans::hashAscii(text.substr(0, at), hash)) return hashUtf16(text);
  }
  std::uint64_t word = 0;
  std::uint64_t allBits = 0;
  for (; at + 8 < text.size(); at += 8) {
    std::memcpy(&word, text.data() + at, 8);
    allBits |= word;
    hash = hash * kShifts[8] + hashOfWord(word);
  }
  // The last word overlaps the one before it. Those bytes become leading zeros, which add nothing to a hash.
  const std::size_t left = text.size() - at;
  std::memcpy(&word, text.data() + text.size() - 8, 8);
  if (((allBits | word) & kNonAsciiBits) != 0) return hashUtf16(text);
  return hash * kShifts[left] + hashOfWord(word & UINT64_MAX << 8 * (8 - left));
}

void java::addToHashes(std::span<const Value> column, std::uint32_t* hashes) {
  constexpr std::size_t kAtOnce = 16 * scans::kValuesInAStep;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
  std::array<std::uint32_t, kAtOnce * scans::kPartsOfAValue> parts;
  std::size_t row = 0;
  while (column.size() - row >= scans::kValuesInAStep && column[row].is(Value::Type::String)) {
    const std::size_t count =
        std::min(kAtOnce, column.size() - row) / scans::kValuesInAStep * scans::kValuesInAStep;
    scans::hashParts(column.subspan(row, count), parts.data());
    const std::uint32_t* part = parts.data();
    for (const std::size_t end = row + count; row < end; ++row) {
      const std::uint64_t length = lengthIfShortAscii(column[row]);
      const std::uint32_t padded = part[0] + part[1] + part[2] + part[3];
      hashes[row] = hashes[row] * 31 + (length < kUnpad.size() ? padded * kUnpad[length] : hash(column[row]));
      part += scans::kPartsOfAValue;
    }
  }
  for (; row < column.size(); ++row) hashes[row] = hashes[row] * 31 + hash(column[row]);
}

std::int32_t javaHashCode(const Value& value) { return static_cast<std::int32_t>(hashAsJava(value)); }

std::int32_t javaHashCode(ValuesView key) {
  std::uint32_t hash = 1;
  for (const Value& value : key) hash = hash * 31 + java::hash(value);
  return static_cast<std::int32_t>(hash);
}

}  // namespace teacup
