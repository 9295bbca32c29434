#include "tracing/signal_safe_writer.hpp"

#include <unistd.h>

#include <charconv>

namespace teacup {
namespace {

template <class Number>
void writeNumber(SignalSafeWriter& out, Number number) {
  std::array<char, 32> digits{};
  out << std::string_view(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

}  // namespace

void SignalSafeWriter::flush() {
  // A failure could be reported nowhere.
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, buffer_.data(), size_);
  size_ = 0;
}

SignalSafeWriter& SignalSafeWriter::operator<<(std::string_view words) {
  for (const char letter : words) {
    if (size_ == buffer_.size()) flush();
    buffer_[size_] = letter;
    ++size_;
  }
  return *this;
}

SignalSafeWriter& SignalSafeWriter::operator<<(std::int64_t number) {
  writeNumber(*this, number);
  return *this;
}

SignalSafeWriter& SignalSafeWriter::quoted(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::size_t shown = std::min(text.size(), kLongest);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;
  *this << "\"";
  for (const char& letter : text.substr(0, shown)) {
    if (const auto byte = static_cast<unsigned char>(letter); byte < ' ' || byte == 0x7F) {
      *this << "\\x" << kDigits.substr(byte / 16, 1) << kDigits.substr(byte % 16, 1);
    } else {
      *this << (letter == '"' || letter == '\\' ? "\\" : "") << std::string_view(&letter, 1);
    }
  }
  return *this << (shown < text.size() ? "...\"" : "\"");
}

template <class Range, class Write>
void SignalSafeWriter::join(const Range& items, const Write& write) {
  std::string_view separator;
  for (const auto& item : items) {
    *this << separator;
    separator = ", ";
    --valuesLeft_;
    if (valuesLeft_ < 0) {
      *this << "...";
      return;
    }
    write(item);
  }
}

SignalSafeWriter& SignalSafeWriter::values(std::span<const Value> items) {
  *this << "[";
  join(items, [this](const Value& item) { value(item); });
  return *this << "]";
}

void SignalSafeWriter::value(const Value& item) {
  switch (item.type()) {
    case Value::Type::Null: *this << "null"; break;
    case Value::Type::Bool: *this << (item.asBool() ? "true" : "false"); break;
    case Value::Type::Long: *this << item.asLong(); break;
    case Value::Type::Double: writeNumber(*this, item.asDouble()); break;
    case Value::Type::String: quoted(item.asString()); break;
    case Value::Type::Binary: *this << "<" << std::ssize(item.asBytes()) << " bytes>"; break;
    case Value::Type::List: values(item.asList()); break;
    case Value::Type::Opaque: *this << "<opaque>"; break;
    case Value::Type::Map:
      *this << "{";
      join(item.asMap(), [this](const auto& entry) {
        quoted(entry.first) << ": ";
        value(entry.second);
      });
      *this << "}";
  }
}

}  // namespace teacup
