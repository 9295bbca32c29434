#pragma once

#include <teacup/values/value.hpp>

#include <utility>

// What goes over the sockets between a worker's JVM and its host, and inside Storm's tuples. Both ends come from
// one jar, so nothing here has a version.
namespace teacup::storm {

/// A frame is its length (i32), its kind, and the content that is named here. Numbers are little-endian. One socket
/// is the worker's, and each task has another. Link.java has the same numbers.
enum class Frame : std::uint8_t {
  // To the host.
  Hello = 1,  ///< Worker: one value.
  Start,
  Tuple,     ///< i32 source, i32 slot or -1, payload.
  HeldBack,  ///< A byte.
  Active,    ///< A byte.
  // Both ways.
  Ack,      ///< To a spout, i64 root. From a bolt, i32 slot.
  Fail,     ///< The same. The slot stays taken.
  Message,  ///< From a task, or to the worker: i32 receiver, and a part of a message.
  // From the host.
  Streams,  ///< i32 count, and for each name its i32 length and its bytes.
  /// i32 stream, i32 count and receivers; a spout's i64 root or 0, or a bolt's i32 count and slots; payload.
  Emit,
  Forget,        ///< i32 slot, which is free without an ack.
  ResetTimeout,  ///< i32 slot.
  Deactivated,
  // On the worker's socket, each after an i32 task.
  Log,     ///< A byte for the level, and text.
  Error,   ///< Text.
  Fatal,   ///< Text. The host ends next.
  Metric,  ///< A byte that is 1 for a counter, f64 value, name.
};

class WireWriter {
 public:
  explicit WireWriter(std::string& to) : to_(to) {}

  template <class Number>
  WireWriter& fixed(Number number) {
    return raw({reinterpret_cast<const char*>(&number), sizeof number});
  }
  WireWriter& raw(std::string_view bytes) {
    to_.append(bytes);
    return *this;
  }
  /// Writes seven bits in each byte, the lowest first.
  WireWriter& count(std::uint64_t number) {
    for (; number > 0x7F; number >>= 7) to_.push_back(static_cast<char>(number | 0x80));
    to_.push_back(static_cast<char>(number));
    return *this;
  }
  /// It throws for an opaque object.
  void value(const Value& value);

 private:
  std::string& to_;
};

/// It throws if its bytes end too early.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  bool isAtEnd() const { return rest_.empty(); }
  template <class Number>
  Number fixed() {
    Number number;
    std::memcpy(&number, raw(sizeof number).data(), sizeof number);
    return number;
  }
  std::string_view raw(std::size_t size) {
    if (size > rest_.size()) [[unlikely]]
      refuse();
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }
  std::uint64_t count() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte <= 0x7F) return number;
    }
    refuse();
  }
  Value value();

 private:
  [[noreturn]] static void refuse();

  std::string_view rest_;
};

}  // namespace teacup::storm
