#include "spout/record_parser.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <simdjson.h>

#include <charconv>
#include <cmath>
#include <unordered_map>

#include "escapes.hpp"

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
  if (a.size() >= 2 && a.size() < 4) return agree(0, std::uint16_t()) && agree(a.size() - 2, std::uint16_t());
  return a == b;
}

}  // namespace

/// Finds a field's place by its name.
class FieldIndex {
 public:
  static constexpr std::size_t kNone = SIZE_MAX;

  explicit FieldIndex(const Fields& fields) : names_(fields.begin(), fields.end()) {
    constexpr std::size_t kFew = 8;
    if (names_.size() <= kFew) return;
    for (std::size_t place = 0; place < names_.size(); ++place) places_.emplace(names_[place], place);
  }

  std::size_t placeOf(std::string_view key) const {
    if (!places_.empty()) return placeAmongMany(key);
    for (std::size_t place = 0; place < names_.size(); ++place) {
      if (isSameKey(key, names_[place])) return place;
    }
    return kNone;
  }

 private:
  [[gnu::noinline]] std::size_t placeAmongMany(std::string_view key) const {
    const auto found = places_.find(key);
    return found != places_.end() ? found->second : kNone;
  }

  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, std::size_t> places_;
};

namespace {

// This is flattened, since simdjson's iterators are many small calls.
[[gnu::flatten]] void takeFields(simdjson::dom::object object, const FieldIndex& fields, ValueList& values,
                                 std::vector<std::uint8_t>& seen) {
  for (auto entry = object.begin(), end = object.end(); entry != end; ++entry) {
    const std::size_t place = fields.placeOf(entry.key());
    if (place == FieldIndex::kNone) continue;
    const simdjson::dom::element element = entry.value();
    if (element.is_string()) {
      values[place] = element.get_string().value_unsafe();
    } else if (element.type() == simdjson::dom::element_type::INT64) {
      values[place] = element.get_int64().value_unsafe();
    } else {
      values[place] = valueOf(element);
    }
    seen[place] = 1;
  }
}

/// Returns an object with only those entries that the spout reads, or nothing if the line is no whole object. The
/// others are skipped, and so may hold what is valid JSON but fits no value, such as 2^64 or half of a character.
std::optional<std::string> wantedEntriesOf(std::string_view line, const FieldIndex& fields) {
  simdjson::ondemand::parser parser;
  const simdjson::padded_string padded(line);
  std::vector<std::string> entries;
  try {
    simdjson::ondemand::document document = parser.iterate(padded);
    const std::string_view whole = document.raw_json();
    if (trimmed(whole) != trimmed(line)) return std::nullopt;
    document.rewind();
    for (simdjson::ondemand::field entry : document.get_object()) {
      std::string_view key;
      if (entry.unescaped_key().get(key) != simdjson::SUCCESS || fields.placeOf(key) == FieldIndex::kNone) continue;
      entries.push_back(text::cat(toJson(Value(key)), ":", simdjson::to_json_string(entry.value()).value()));
    }
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
  return text::cat("{", text::join(entries, ","), "}");
}

bool mayBeOfAValue(simdjson::error_code error) {
#if SIMDJSON_HAS_BIGINT_ERROR
  if (error == simdjson::BIGINT_ERROR) return true;
#endif
  return error == simdjson::STRING_ERROR || error == simdjson::NUMBER_ERROR;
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
      layout.header.find(row.substr(0, row.find(layout.dialect.separator))) == std::string::npos) {
    return false;
  }
  CsvCells own;
  CsvCells known;
  return std::ranges::is_permutation(own.split(row, layout.dialect, true),
                                     known.split(layout.header, layout.dialect, true));
}

template <class Number>
std::optional<Number> numberIn(std::string_view written) {
  if (written.starts_with('+') && !written.starts_with("+-")) written.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), number);
  if (error != std::errc() || end != written.data() + written.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

const char* describeWanted(Value::Type type) {
  if (type == Value::Type::Long) return "a whole number of 64 bits, in plain digits";
  if (type == Value::Type::Double) return "a number, with a point and no groups of digits";
  return "text";
}

}  // namespace

struct RecordParser::Json {
  explicit Json(const Fields& names) : fields(names) {}

  FieldIndex fields;
  simdjson::dom::parser parser;
  std::vector<std::uint8_t> seen;
};

RecordParser::RecordParser(const FileSpout::Settings& settings)
    : settings_(settings),
      json_(std::make_unique<Json>(settings.fields)),
      values_(settings.fields.size() + (settings.tellsOrigin ? 2 : 0)) {
  for (const std::string& name : settings.fields) fields_.push_back({name, kAnyType, false});
  const auto fieldNamed = [this](const std::string& name) -> Field& {
    return fields_[json_->fields.placeOf(name)];
  };
  for (const std::string& name : settings.texts) fieldNamed(name).wanted = Value::Type::String;
  for (const std::string& name : settings.numbers) fieldNamed(name).wanted = Value::Type::Double;
  for (const std::string& name : settings.integers) fieldNamed(name).wanted = Value::Type::Long;
  for (const std::string& name : settings.optional) fieldNamed(name).isOptional = true;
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
        "empty state. To read a file that is being written, call following or leavingUnfinishedLine");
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
  if (layout) return parseRow(record.text, *layout);
  if (settings_.hasEscapes) return convertText(fields_[0], withoutEscapes(record.text), values_[0]);
  return convertText(fields_[0], record.text, values_[0]);
}

bool RecordParser::parseJsonLine(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // Files have been joined.
  simdjson::dom::element root;
  simdjson::error_code error = json_->parser.parse(line.data(), line.size(), false).get(root);
  if (mayBeOfAValue(error)) {
    const std::optional<std::string> wanted = wantedEntriesOf(line, json_->fields);
    if (wanted) error = json_->parser.parse(*wanted).get(root);
  }
  if (error != simdjson::SUCCESS) {
    if (error == simdjson::STRING_ERROR) return refuse("it has text with a wrong escape, or half of a character");
    if (mayBeOfAValue(error)) {
      return refuse("it has a number that is malformed, or does not fit 64 bits");
    }
    if (error == simdjson::UTF8_ERROR) return refuse(kNotUtf8);
    return refuse(text::cat("it is not a whole JSON object on one line: ", simdjson::error_message(error)));
  }
  std::vector<std::uint8_t>& seen = json_->seen;
  seen.assign(fields_.size(), 0);
  try {
    if (simdjson::dom::object object; root.get(object) == simdjson::SUCCESS) {
      takeFields(object, json_->fields, values_, seen);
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
    const bool isAsWanted = fields_[i].wanted == kAnyType || values_[i].is(fields_[i].wanted);
    if (!isAsWanted && !convert(fields_[i], values_[i])) return false;
  }
  return true;
}

bool RecordParser::convert(const Field& field, Value& value) {
  constexpr double kExactIntegers = 0x1p53;
  if (value.isNull() && field.isOptional) return true;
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
  const std::vector<std::string_view>& cells = cells_.split(row, layout.dialect, layout.isPadded);
  const auto isEmpty = [](std::string_view cell) { return trimmed(cell).empty(); };
  if (cells.size() < layout.width || !std::ranges::all_of(std::span(cells).subspan(layout.width), isEmpty)) {
    return refuse(text::cat("it has ", text::count(cells.size(), "cell"), " between its ",
                            text::quote({&layout.dialect.separator, 1}), " separators, but the table has ",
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
