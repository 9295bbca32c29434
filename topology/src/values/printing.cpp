#include <teacup/text.hpp>
#include <teacup/values/tuple.hpp>

#include <array>
#include <charconv>
#include <ostream>

namespace teacup {
namespace {

/// Stops descending once it has written more than its limit.
struct ValuePrinter {
  std::size_t limit;
  std::string out = {};

  void printDouble(double number) {
    std::array<char, 32> digits{};
    const std::string_view shortest(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    out += shortest;
    if (shortest.find_first_of(".en") == std::string_view::npos) out += ".0";
  }

  template <class Items>
  void printAll(std::string_view open, const Items& items, char close) {
    out += open;
    const char* separator = "";
    for (const auto& item : items) {
      if (out.size() > limit) return;
      out += separator;
      separator = ", ";
      print(item);
    }
    out += close;
  }

  void print(const ValueMap::value_type& entry) {
    out += text::quote(entry.first) + ": ";
    print(entry.second);
  }

  void print(const Value& value) {
    switch (value.type()) {
      case Value::Type::Null: out += "null"; break;
      case Value::Type::Bool: out += value.asBool() ? "true" : "false"; break;
      case Value::Type::Long: out += std::to_string(value.asLong()); break;
      case Value::Type::Double: printDouble(value.asDouble()); break;
      case Value::Type::String: out += text::quote(value.asString().substr(0, limit)); break;
      case Value::Type::Binary: printAll("bytes[", value.asBytes(), ']'); break;
      case Value::Type::List: printAll("[", value.asList(), ']'); break;
      case Value::Type::Map: printAll("{", value.asMap(), '}'); break;
      case Value::Type::Opaque: out += "<opaque>"; break;
    }
  }
};

}  // namespace

std::string Value::toString(std::size_t limit) const {
  ValuePrinter printer{limit};
  printer.print(*this);
  return text::shorten(std::move(printer.out), limit);
}

std::string ValuesView::toString(std::size_t limit) const {
  ValuePrinter printer{limit};
  printer.printAll("[", *this, ']');
  return text::shorten(std::move(printer.out), limit);
}

std::ostream& operator<<(std::ostream& out, const Value& value) { return out << value.toString(); }
std::ostream& operator<<(std::ostream& out, const Values& values) { return out << values.toString(); }
std::ostream& operator<<(std::ostream& out, const Fields& fields) { return out << text::list(fields.toList()); }
std::ostream& operator<<(std::ostream& out, const Tuple& tuple) { return out << tuple.toString(); }

}  // namespace teacup
