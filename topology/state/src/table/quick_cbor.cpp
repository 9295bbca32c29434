#include "table/quick_cbor.hpp"

#include <teacup/values/json.hpp>

#include <optional>

namespace teacup {
namespace {

// An item starts with its kind in three bits and a number in five. From 24 on, those say how many bytes hold it.
enum CborKind : std::uint8_t { kUnsigned = 0x00, kNegative = 0x20, kText = 0x60, kArray = 0x80 };
constexpr std::uint8_t kCborNull = 0xF6;
constexpr std::uint8_t kOneByteFollows = 24;
constexpr std::uint8_t kEightBytesFollow = 27;

void appendHead(std::string& to, CborKind kind, std::uint64_t number) {
  if (number < kOneByteFollows) {
    to.push_back(static_cast<char>(kind + number));
    return;
  }
  const unsigned bytes = std::bit_ceil((static_cast<unsigned>(std::bit_width(number)) + 7) / 8);
  to.push_back(static_cast<char>(kind + kOneByteFollows + std::countr_zero(bytes)));
  for (unsigned left = bytes; left > 0; --left) to.push_back(static_cast<char>(number >> 8 * (left - 1)));
}

std::optional<std::uint64_t> takeNumber(std::string_view& from, std::uint8_t bits) {
  if (bits < kOneByteFollows) return bits;
  const std::size_t bytes = std::size_t{1} << (bits - kOneByteFollows);
  if (bits > kEightBytesFollow || from.size() < bytes) return std::nullopt;
  std::uint64_t number = 0;
  for (const char byte : from.substr(0, bytes)) number = number << 8 | static_cast<std::uint8_t>(byte);
  from.remove_prefix(bytes);
  return number;
}

/// Returns false for an item that is left to the library.
bool takeItem(std::string_view& from, Value& item, int depth) {
  if (from.empty() || depth > Value::kMaxDepth) return false;
  const auto head = static_cast<std::uint8_t>(from.front());
  from.remove_prefix(1);
  if (head == kCborNull) return true;
  const int kind = head & 0xE0;
  const std::optional<std::uint64_t> number = takeNumber(from, head & 0x1F);
  if (!number || *number > INT64_MAX) return false;
  if (kind == kUnsigned || kind == kNegative) {
    const auto magnitude = static_cast<std::int64_t>(*number);
    item = kind == kUnsigned ? magnitude : -1 - magnitude;
    return true;
  }
  if (*number > from.size()) return false;
  if (kind == kText) {
    item = from.substr(0, *number);
    from.remove_prefix(*number);
    return true;
  }
  if (kind != kArray) return false;
  ValueList items(*number);
  for (Value& member : items) {
    if (!takeItem(from, member, depth + 1)) return false;
  }
  item = std::move(items);
  return true;
}

}  // namespace

void appendCbor(std::string& to, const Value& value) {
  if (value.isNull()) {
    to.push_back(static_cast<char>(kCborNull));
  } else if (value.is(Value::Type::Long)) {
    const std::int64_t number = value.asLong();
    appendHead(to, number < 0 ? kNegative : kUnsigned,
               static_cast<std::uint64_t>(number < 0 ? -1 - number : number));
  } else if (value.is(Value::Type::String)) {
    appendHead(to, kText, value.asString().size());
    to += value.asString();
  } else if (value.is(Value::Type::List)) {
    appendHead(to, kArray, value.asList().size());
    for (const Value& item : value.asList()) appendCbor(to, item);
  } else {
    const Bytes cbor = toCbor(value);
    to.append(reinterpret_cast<const char*>(cbor.data()), cbor.size());
  }
}

Value readCbor(std::string_view cbor) {
  std::string_view rest = cbor;
  Value value;
  if (takeItem(rest, value, 0) && rest.empty()) return value;
  return parseCbor({reinterpret_cast<const std::uint8_t*>(cbor.data()), cbor.size()});
}

}  // namespace teacup
