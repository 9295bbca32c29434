// This is the only file that includes nlohmann/json, which is slow to compile.
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <nlohmann/json.hpp>

#include <cmath>

#include "formats/document.hpp"

namespace teacup {
namespace {

using Json = nlohmann::json;

Json jsonOf(const Value& value, bool keepBytes) {
  switch (value.type()) {
    case Value::Type::Null: return nullptr;
    case Value::Type::Bool: return value.asBool();
    case Value::Type::Long: return value.asLong();
    case Value::Type::Double: return value.asDouble();
    case Value::Type::String: return value.asString();
    case Value::Type::List: {
      Json items = Json::array();
      for (const Value& item : value.asList()) items.push_back(jsonOf(item, keepBytes));
      return items;
    }
    case Value::Type::Map: {
      Json entries = Json::object();
      for (const auto& [key, item] : value.asMap()) entries.emplace(key, jsonOf(item, keepBytes));
      return entries;
    }
    default:
      if (keepBytes) return Json::binary(Bytes(value.asBytes().begin(), value.asBytes().end()));
      return value.toString();
  }
}

/// Tells the builder the line that the parser has reached, which its events do not carry.
struct LineCountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  DocumentBuilder* builder;
  int line = 1;

  reference operator*() const { return *at; }
  LineCountingIterator& operator++() {
    if (*at == '\n') {
      ++line;
    } else if (*at > ' ') {
      builder->setLine(line);
    }
    ++at;
    return *this;
  }
  bool operator==(const LineCountingIterator& other) const { return at == other.at; }
};

class JsonEvents final : public Json::json_sax_t {
 public:
  explicit JsonEvents(DocumentBuilder& builder) : builder_(builder) {}

  bool null() override { return add({}); }
  bool boolean(bool flag) override { return add(flag); }
  bool number_integer(std::int64_t number) override { return add(number); }
  bool number_unsigned(std::uint64_t number) override {
    if (number > INT64_MAX) refuseInteger(std::to_string(number));
    return add(number);
  }
  bool number_float(double number, const std::string& written) override {
    if (!written.empty() && written.find_first_of(".eE") == std::string::npos) refuseInteger(written);
    return add(number);
  }
  bool string(std::string& content) override { return add(content); }
  bool binary(Json::binary_t& bytes) override { return add(static_cast<const Bytes&>(bytes)); }
  bool start_object(std::size_t) override { return open(Value::Type::Map); }
  bool start_array(std::size_t) override { return open(Value::Type::List); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    builder_.close();
    return true;
  }
  bool key(std::string& name) override {
    builder_.key(std::move(name));
    return true;
  }
  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
    const std::string_view message = error.what();
    const std::size_t cause = message.find(": ");
    builder_.refuse(
        text::shorten(std::string(message.substr(cause == std::string_view::npos ? 0 : cause + 2)), 200));
  }

 private:
  bool add(Value value) {
    builder_.add(std::move(value));
    return true;
  }
  bool open(Value::Type container) {
    builder_.open(container);
    return true;
  }
  [[noreturn]] void refuseInteger(const std::string& written) const {
    builder_.refuse(text::shorten(written, 40) + " does not fit a 64-bit signed integer");
  }

  DocumentBuilder& builder_;
};

}  // namespace

std::string jsonObstacle(const Value& value) {
  constexpr const char* kNotUtf8 = "a string that is not UTF-8";
  switch (value.type()) {
    case Value::Type::Double: return std::isfinite(value.asDouble()) ? "" : "a number that is not finite";
    case Value::Type::String: return text::isUtf8(value.asString()) ? "" : kNotUtf8;
    case Value::Type::Binary:
    case Value::Type::Opaque: return std::string(describe(value.type()));
    case Value::Type::List:
      for (const Value& item : value.asList()) {
        if (std::string obstacle = jsonObstacle(item); !obstacle.empty()) return obstacle;
      }
      return "";
    case Value::Type::Map:
      for (const auto& [key, item] : value.asMap()) {
        if (!text::isUtf8(key)) return kNotUtf8;
        if (std::string obstacle = jsonObstacle(item); !obstacle.empty()) return obstacle;
      }
      return "";
    default: return "";
  }
}

std::string toJson(const Value& value, int indent) {
  if (const std::string obstacle = jsonObstacle(value); !obstacle.empty()) {
    throw Error("JSON cannot hold " + obstacle);
  }
  return jsonOf(value, false).dump(indent);
}

std::string toLossyJson(const Value& value) {
  return jsonOf(value, false).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Document parseJsonDocument(std::string_view json, std::string source, std::size_t lineDepth) {
  DocumentBuilder builder(std::move(source), lineDepth);
  JsonEvents events(builder);
  Json::sax_parse(LineCountingIterator{json.data(), &builder},
                  LineCountingIterator{json.data() + json.size(), &builder}, &events, Json::input_format_t::json,
                  /*strict=*/true, /*ignore_comments=*/true);
  return builder.finish();
}

Value parseJson(std::string_view json) { return parseJsonDocument(json, "JSON", 0).root; }

Bytes toCbor(const Value& value) {
  if (value.holdsOpaque()) throw Error("an opaque object cannot be stored");
  return Json::to_cbor(jsonOf(value, true));
}

Value parseCbor(std::span<const std::uint8_t> cbor) {
  DocumentBuilder builder("CBOR", 0);
  JsonEvents events(builder);
  const auto* first = reinterpret_cast<const char*>(cbor.data());
  Json::sax_parse(LineCountingIterator{first, &builder}, LineCountingIterator{first + cbor.size(), &builder},
                  &events, Json::input_format_t::cbor);
  return builder.finish().root;
}

}  // namespace teacup
