#include "sink/record_writer.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <charconv>

#include "escapes.hpp"

namespace teacup::connectors {
namespace {

void appendJson(const Value& value, std::string& text) {
  const auto isPlain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (value.is(Value::Type::Long)) {
    text += std::to_string(value.asLong());
  } else if (value.is(Value::Type::String) && std::ranges::all_of(value.asString(), isPlain)) {
    text += '"';
    text += value.asString();
    text += '"';
  } else {
    text += toJson(value);
  }
}

bool isSignedNumber(std::string_view cell) {
  if (cell.size() < 2 || (cell[0] != '+' && cell[0] != '-') ||
      (std::isdigit(static_cast<unsigned char>(cell[1])) == 0 && cell[1] != '.'))
    return false;
  std::string digits(cell.substr(1));
  std::ranges::replace(digits, ',', '.');  // Many countries write a decimal comma.
  double number = 0;
  return std::from_chars(digits.data(), digits.data() + digits.size(), number).ptr == digits.data() + digits.size();
}

/// `passedOver` are the characters that a spreadsheet may drop from the start of a cell.
bool looksLikeFormula(std::string_view cell, std::string_view passedOver) {
  const std::size_t first = cell.find_first_not_of(passedOver);
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(cell[first]) != std::string_view::npos &&
         !isSignedNumber(cell.substr(first));
}

}  // namespace

void RecordWriter::append(const Tuple& input, std::string& text) {
  const std::span<const std::size_t> places = columns_.placesIn(input);
  if (settings_.format == FileFormat::JsonLines) {
    for (std::size_t i = jsonKeys_.size(); i < places.size(); ++i) {
      jsonKeys_.push_back((i == 0 ? "{" : ",") + toJson(columns_.names()[i]) + ":");
    }
  }
  std::string record;  // Nothing of it is kept if a value is refused.
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Value& value = input.getValue(places[i]);
    if (settings_.format == FileFormat::JsonLines) {
      record += jsonKeys_[i];
      appendJson(value, record);
    } else if (settings_.format == FileFormat::Csv) {
      if (i > 0) record += settings_.separator;
      appendCell(value, record);
    } else {
      if (i > 0) record += '\t';
      appendToLine(value, record);
    }
  }
  if (settings_.format == FileFormat::Csv && record.find_first_not_of(settings_.separator) == std::string::npos) {
    if (!hasQuotes()) throw Error("a row whose cells are all empty needs withQuotes");
    record.insert(0, "\"\"");  // Otherwise it would be read as a blank row.
  }
  text.append(record).append(settings_.format == FileFormat::JsonLines ? "}\n" : "\n");
}

std::string RecordWriter::header() const {
  std::string text;
  if (settings_.format != FileFormat::Csv) return text;
  for (const std::string& name : columns_.names()) {
    if (!text.empty()) text += settings_.separator;
    appendCell(name, text);
  }
  return text + '\n';
}

void RecordWriter::appendCell(const Value& value, std::string& text) const {
  if (value.isNull()) return;
  const bool isText = value.is(Value::Type::String);
  std::string written;
  if (!isText) appendJson(value, written);
  const std::string_view cell = isText ? value.asString() : written;
  const bool isGuarded = isText && settings_.guardsFormulas && looksLikeFormula(cell, hasQuotes() ? " " : " \"");
  if (!hasQuotes()) {
    if (cell.find_first_of(std::string{settings_.separator, '\n', '\r'}) != std::string_view::npos) {
      throw Error(text::cat(value.toString(80), " holds a separator or a line end, so it needs withQuotes"));
    }
    text.append(isGuarded ? "'" : "").append(cell);
    return;
  }
  // A spreadsheet may split at any of the usual separators.
  const auto needsQuotes = [this](char letter) {
    return letter == settings_.separator || letter == '"' || letter == ',' || letter == ';' ||
           static_cast<unsigned char>(letter) < ' ';
  };
  const bool isQuoted =
      isGuarded || cell.starts_with(' ') || cell.ends_with(' ') || std::ranges::any_of(cell, needsQuotes);
  if (!isQuoted) {
    text += cell;
    return;
  }
  text += isGuarded ? "\"'" : "\"";
  for (const char letter : cell) text.append(letter == '"' ? 2 : 1, letter);
  text += '"';
}

void RecordWriter::appendToLine(const Value& value, std::string& text) const {
  const bool isText = value.is(Value::Type::String);
  std::string written;
  if (!isText) appendJson(value, written);
  const std::string_view plain = isText ? value.asString() : written;
  if (settings_.hasEscapes) {
    appendEscaped(plain, text);
    return;
  }
  if (plain.find_first_of(columns_.names().size() > 1 ? "\n\r\t" : "\n\r") != std::string_view::npos) {
    throw Error(text::cat(value.toString(80),
                          " holds a line end or a tab between values: call withEscapes, or write ",
                          "CSV or JSON Lines"));
  }
  text += plain;
}

}  // namespace teacup::connectors
