#include "sink/record_writer.hpp"

#include <teacup/values/json.hpp>

namespace teacup::connectors {
namespace {

void appendJson(const Value& value, std::string& text) {
  const auto isPlain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (value.is(Value::Type::Long)) {
    text += std::to_string(value.asLong());
  } else if (value.is(Value::Type::String) && std::ranges::all_of(value.asString(), isPlain)) {
    text.append(1, '"').append(value.asString()) += '"';
  } else {
    text += toJson(value);
  }
}

bool looksLikeFormula(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of(' ');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(cell[first]) != std::string_view::npos;
}

}  // namespace

void RecordWriter::append(const Tuple& input, std::string& text) {
  const std::span<const std::size_t> places = columns_.placesIn(input);
  for (std::size_t i = jsonKeys_.size(); settings_.format == FileFormat::JsonLines && i < places.size(); ++i)
    jsonKeys_.push_back((i == 0 ? "{" : ",") + toJson(columns_.names()[i]) + ":");
  std::string record;  // Nothing of it is kept if a value is refused.
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Value& value = input.getValue(places[i]);
    if (settings_.format == FileFormat::JsonLines) {
      appendJson(value, record += jsonKeys_[i]);
    } else if (settings_.format == FileFormat::Csv) {
      appendCell(value, i == 0 ? record : record += settings_.separator);
    } else {
      appendToLine(value, i == 0 ? record : record += '\t');
    }
  }
  if (settings_.format == FileFormat::Csv && record.find_first_not_of(settings_.separator) == std::string::npos)
    record.insert(0, "\"\"");  // Or it would be read as a blank row.
  text.append(record).append(settings_.format == FileFormat::JsonLines ? "}\n" : "\n");
}

std::string RecordWriter::header() const {
  std::string text;
  if (settings_.format != FileFormat::Csv) return text;
  for (const std::string& name : columns_.names())
    appendCell(name, text.empty() ? text : text += settings_.separator);
  return text + '\n';
}

void RecordWriter::appendCell(const Value& value, std::string& text) const {
  if (value.isNull()) return;
  const bool isText = value.is(Value::Type::String);
  std::string written;
  if (!isText) appendJson(value, written);
  const std::string_view cell = isText ? value.asString() : written;
  const bool isGuarded = isText && settings_.guardsFormulas && looksLikeFormula(cell);
  // A spreadsheet may split at any of the usual separators.
  const bool isQuoted =
      isGuarded || cell.starts_with(' ') || cell.ends_with(' ') || std::ranges::any_of(cell, [this](char letter) {
        return letter == settings_.separator || letter == '"' || letter == ',' || letter == ';' ||
               static_cast<unsigned char>(letter) < ' ';
      });
  if (!isQuoted) {
    text += cell;
    return;
  }
  text += isGuarded ? "\"'" : "\"";
  for (const char letter : cell) text.append(letter == '"' ? 2 : 1, letter);
  text += '"';
}

void RecordWriter::appendToLine(const Value& value, std::string& text) const {
  if (!value.is(Value::Type::String)) return appendJson(value, text);
  for (const char letter : value.asString()) {
    if (letter == '\n' || letter == '\r' || (letter == '\t' && columns_.names().size() > 1)) {
      text += letter == '\n' ? "\\n" : letter == '\r' ? "\\r" : "\\t";
    } else {
      text += letter;
    }
  }
}

}  // namespace teacup::connectors
