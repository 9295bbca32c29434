#include "spout/record_parser.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <simdjson.h>

#include <charconv>
#include <cmath>

namespace teacup::connectors {
namespace {

static_assert(RecordReader::kPadding >= simdjson::SIMDJSON_PADDING);
constexpr Value::Type kAnyType = Value::Type::Opaque;  // No file holds one.
constexpr const char* kNotUtf8 = "it is not UTF-8; save the file as UTF-8";

/// Throws teacup::Error for what a value cannot hold.
[[gnu::noinline]] Value valueOf(simdjson::dom::element element) {
  using Type = simdjson::dom::element_type;
  switch (element.type()) {
    case Type::STRING: return element.get_string().value_unsafe();
    case Type::INT64: return element.get_int64().value_unsafe();
    case Type::UINT64: return element.get_uint64().value_unsafe();
    case Type::DOUBLE: return element.get_double().value_unsafe();
    case Type::BOOL: return element.get_bool().value_unsafe();
    case Type::NULL_VALUE: return {};
    case Type::ARRAY: {
      ValueList items;
      for (const simdjson::dom::element item : simdjson::dom::array(element)) items.push_back(valueOf(item));
      return items;
    }
    default: {
      ValueMap entries;
      for (const auto [key, item] : simdjson::dom::object(element)) entries[std::string(key)] = valueOf(item);
      return entries;
    }
  }
}

// Most keys are too short to be worth a call of memcmp.
bool isSameKey(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  const auto agree = [&](std::size_t at, auto width) {
    return std::memcmp(a.data() + at, b.data() + at, sizeof width) == 0;
  };
  if (a.size() >= 8 && a.size() <= 16) return agree(0, std::uint64_t()) && agree(a.size() - 8, std::uint64_t());
  if (a.size() >= 4 && a.size() < 8) return agree(0, std::uint32_t()) && agree(a.size() - 4, std::uint32_t());
  return a == b;
}

// This is flattened, since simdjson's iterators are many small calls.
template <class Fields>
[[gnu::flatten]] void takeFields(simdjson::dom::object object, const Fields& fields, ValueList& values,
                                 std::vector<std::uint8_t>& seen) {
  for (auto entry = object.begin(), end = object.end(); entry != end; ++entry) {
    const std::string_view key = entry.key();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!isSameKey(key, fields[i].name)) continue;
      std::string_view text;
      values[i] = entry.value().get(text) == simdjson::SUCCESS ? Value(text) : valueOf(entry.value());
      seen[i] = 1;
      break;
    }
  }
}

/// A list of objects is more likely a whole file's records than one record's values.
bool isRow(simdjson::dom::array items, std::size_t width) {
  bool hasOnlyObjects = true;
  for (const simdjson::dom::element item : items) hasOnlyObjects &= item.is_object();
  return items.size() == width && !hasOnlyObjects;
}

/// Returns whether the row repeats the header, with its columns in any order.
bool isHeader(std::string_view row, const CsvLayout& layout) {
  if (row.starts_with("\xEF\xBB\xBF")) row.remove_prefix(3);
  if (layout.width < 2 || row.size() != layout.header.size() ||
      layout.header.find(row.substr(0, row.find(layout.separator))) == std::string::npos) {
    return false;
  }
  CsvCells own;
  CsvCells known;
  return std::ranges::is_permutation(own.split(row, layout.separator, true),
                                     known.split(layout.header, layout.separator, true));
}

template <class Number>
std::optional<Number> numberIn(std::string_view written) {
  if (written.starts_with('+') && !written.starts_with("+-")) written.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), number);
  if (error != std::errc() || end != written.data() + written.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

Value::Type wantedTypeOf(const std::string& field, const FileSpout::Settings& settings) {
  if (settings.integers.contains(field)) return Value::Type::Long;
  if (settings.numbers.contains(field)) return Value::Type::Double;
  if (settings.texts.contains(field)) return Value::Type::String;
  return kAnyType;
}

const char* describeWanted(Value::Type type) {
  if (type == Value::Type::Long) return "a whole number of 64 bits, in plain digits";
  if (type == Value::Type::Double) return "a number, with a point and no groups of digits";
  return "text";
}

}  // namespace

struct RecordParser::Json {
  simdjson::dom::parser parser;
  std::vector<std::uint8_t> seen;
};

RecordParser::RecordParser(const FileSpout::Settings& settings)
    : settings_(settings),
      json_(std::make_unique<Json>()),
      values_(settings.fields.size() + (settings.tellsOrigin ? 2 : 0)) {
  for (const std::string& name : settings.fields) {
    fields_.push_back({name, wantedTypeOf(name, settings), settings.optional.contains(name)});
  }
}

RecordParser::~RecordParser() = default;

bool RecordParser::refuse(std::string problem) {
  problem_ = std::move(problem);
  return false;
}

bool RecordParser::refuseValue(const Field& field, const Value& value) {
  const char* wanted = describeWanted(field.wanted);
  return refuse(text::cat(text::quote(field.name), " must be ", wanted, ", but is ", value.toString(60)));
}

bool RecordParser::refuseFlaw(RecordReader::Flaw flaw) {
  using Flaw = RecordReader::Flaw;
  if (flaw == Flaw::Grown) {
    return refuse(
        "it has grown since it was emitted without its end; take back what was added to it, or start from an "
        "empty state. To read a file that is being written, follow it");
  }
  const std::string limit = text::cat("the limit of ", text::count(settings_.maxRecordBytes, "byte"));
  if (flaw == Flaw::TooLong) return refuse("the record is longer than " + limit);
  if (flaw == Flaw::OpenQuote) return refuse("a quote is not closed, within the file and " + limit);
  return refuse("a quote is not closed where its cell ends; write \"\" for one inside");
}

bool RecordParser::parse(const RecordReader::Record& record, const std::optional<CsvLayout>& layout,
                         const Value& file) {
  if (record.flaw != RecordReader::Flaw::None) [[unlikely]] {
    return refuseFlaw(record.flaw);
  }
  if (settings_.tellsOrigin) {
    values_[fields_.size()] = file;
    values_.back() = record.line;
  }
  if (settings_.format == FileFormat::JsonLines) return parseJsonLine(record.text);
  if (!simdjson::validate_utf8(record.text)) return refuse(kNotUtf8);
  return layout ? parseRow(record.text, *layout) : convertText(fields_[0], record.text, values_[0]);
}

bool RecordParser::parseJsonLine(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // Files have been joined.
  simdjson::dom::element root;
  if (const auto error = json_->parser.parse(line.data(), line.size(), false).get(root)) {
    if (error == simdjson::NUMBER_ERROR) {
      return refuse("it has a number that is malformed, or does not fit 64 bits");
    }
    if (error == simdjson::UTF8_ERROR) return refuse(kNotUtf8);
    return refuse(text::cat("it is not a whole JSON object on one line: ", simdjson::error_message(error)));
  }
  std::vector<std::uint8_t>& seen = json_->seen;
  seen.assign(fields_.size(), 0);
  try {
    if (simdjson::dom::object object; root.get(object) == simdjson::SUCCESS) {
      takeFields(object, fields_, values_, seen);
    } else if (simdjson::dom::array items; root.get(items) == simdjson::SUCCESS && isRow(items, fields_.size())) {
      std::size_t i = 0;
      for (const simdjson::dom::element item : items) {
        values_[i] = valueOf(item);
        ++i;
      }
      seen.assign(fields_.size(), 1);
    } else {
      return refuse(text::cat("it is neither a JSON object nor an array of ", text::count(fields_.size(), "value"),
                              ": each line must be one record"));
    }
  } catch (const Error& error) {
    return refuse(error.what());
  }
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (seen[i] == 0 && !fields_[i].isOptional) return refuse("it lacks the key " + text::quote(fields_[i].name));
    if (seen[i] == 0) values_[i] = {};
    if (values_[i].type() != fields_[i].wanted && !convert(fields_[i], values_[i])) return false;
  }
  return true;
}

bool RecordParser::convert(const Field& field, Value& value) {
  constexpr double kExactIntegers = 0x1p53;
  if (field.wanted == kAnyType || (value.isNull() && field.isOptional)) return true;
  if (value.is(Value::Type::String)) {
    return field.wanted == Value::Type::String || convertText(field, Value(value).asString(), value);
  }
  if (value.is(Value::Type::Long)) {
    if (field.wanted == Value::Type::Double) value = value.asDouble();
    if (field.wanted == Value::Type::String) value = std::to_string(value.asLong());
    return true;
  }
  if (!value.is(Value::Type::Double) || field.wanted == Value::Type::String) return refuseValue(field, value);
  if (field.wanted == Value::Type::Double) return true;
  const double number = value.asDouble();
  if (number != std::trunc(number) || std::abs(number) >= kExactIntegers) return refuseValue(field, value);
  value = static_cast<std::int64_t>(number);
  return true;
}

bool RecordParser::convertText(const Field& field, std::string_view written, Value& to) {
  if (field.wanted == kAnyType || field.wanted == Value::Type::String) {
    to = written;
    return true;
  }
  const std::string_view digits = trimmed(written);
  if (digits.empty() && field.isOptional) {
    to = {};
  } else if (field.wanted == Value::Type::Long) {
    const std::optional<std::int64_t> whole = numberIn<std::int64_t>(digits);
    if (!whole) return refuseValue(field, written);
    to = *whole;
  } else {
    const std::optional<double> real = numberIn<double>(digits);
    if (!real) return refuseValue(field, written);
    to = *real;
  }
  return true;
}

bool RecordParser::parseRow(std::string_view row, const CsvLayout& layout) {
  if (isHeader(row, layout)) return refuse("it is the header again; give joined files to the spout one by one");
  const std::vector<std::string_view>& cells = cells_.split(row, layout.separator, layout.isPadded);
  const auto isEmpty = [](std::string_view cell) { return trimmed(cell).empty(); };
  if (cells.size() < layout.width || !std::ranges::all_of(std::span(cells).subspan(layout.width), isEmpty)) {
    return refuse(text::cat("it has ", text::count(cells.size(), "cell"), " between its ",
                            text::quote({&layout.separator, 1}), " separators, but the table has ",
                            text::count(layout.width, "column")));
  }
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (layout.columns[i] == SIZE_MAX) {
      values_[i] = {};
    } else if (!convertText(fields_[i], cells[layout.columns[i]], values_[i])) {
      return false;
    }
  }
  return true;
}

}  // namespace teacup::connectors
