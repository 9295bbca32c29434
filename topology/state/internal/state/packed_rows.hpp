#pragma once

#include <teacup/errors.hpp>
#include <teacup/values/value.hpp>

#include <utility>

namespace teacup {

/// Values that a sink has staged, one after another; none is a list or a map. After a byte with the format's
/// version, each has a byte with its Value::Type and, unless it is null, 8 bytes: its bits, or the length of the
/// text or the bytes that follow.
class PackedRows {
 public:
  bool empty() const { return bytes_.size() == 1; }
  const Bytes& bytes() const { return bytes_; }
  void clear() { bytes_.erase(bytes_.begin() + 1, bytes_.end()); }

  void add(const Value& value) {
    bytes_.push_back(static_cast<std::uint8_t>(value.type()));
    switch (value.type()) {
      case Value::Type::Null: return;
      case Value::Type::Bool: return addWord(value.asBool() ? 1 : 0);
      case Value::Type::Long: return addWord(static_cast<std::uint64_t>(value.asLong()));
      case Value::Type::Double: return addWord(std::bit_cast<std::uint64_t>(value.asDouble()));
      case Value::Type::Binary: return addRun(value.asBytes());
      default: return addRun(value.asString());
    }
  }

  /// Gives `take` each row of `width` values.
  template <class Take>
  static void forEach(std::span<const std::uint8_t> packed, std::size_t width, const Take& take) {
    if (cut(packed, 1)[0] != kVersion) throw Error("its staged output has a newer format than this Teacup reads");
    for (ValueList row; !packed.empty(); row.clear()) {
      while (row.size() < width) row.push_back(read(packed));
      take(std::span<const Value>(row));
    }
  }

 private:
  static constexpr std::uint8_t kVersion = 1;

  void addWord(std::uint64_t word) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(&word);
    bytes_.insert(bytes_.end(), first, first + sizeof word);
  }
  template <class Run>
  void addRun(Run run) {
    addWord(run.size());
    const auto* first = reinterpret_cast<const std::uint8_t*>(run.data());
    bytes_.insert(bytes_.end(), first, first + run.size());
  }

  static std::span<const std::uint8_t> cut(std::span<const std::uint8_t>& from, std::size_t length) {
    if (length > from.size()) throw Error("its staged output is damaged");
    return std::exchange(from, from.subspan(length)).first(length);
  }
  static Value read(std::span<const std::uint8_t>& from) {
    const auto type = static_cast<Value::Type>(cut(from, 1)[0]);
    if (type == Value::Type::Null) return {};
    std::uint64_t word = 0;
    std::memcpy(&word, cut(from, sizeof word).data(), sizeof word);
    if (type == Value::Type::Bool) return word != 0;
    if (type == Value::Type::Long) return static_cast<std::int64_t>(word);
    if (type == Value::Type::Double) return std::bit_cast<double>(word);
    const std::span<const std::uint8_t> run = cut(from, word);
    if (type == Value::Type::Binary) return Bytes(run.begin(), run.end());
    return std::string_view(reinterpret_cast<const char*>(run.data()), run.size());
  }

  Bytes bytes_{kVersion};
};

}  // namespace teacup
