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
    text += '"';
    text += value.asString();
    text += '"';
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
  const bool isGuarded = isText && settings_.guardsFormulas && looksLikeFormula(cell);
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
  if (!value.is(Value::Type::String)) {
    appendJson(value, text);
    return;
  }
  for (const char letter : value.asString()) {
    if (letter == '\n') {
      text += "\\n";
    } else if (letter == '\r') {
      text += "\\r";
    } else if (letter == '\t' && columns_.names().size() > 1) {
      text += "\\t";
    } else {
      text += letter;
    }
  }
}

}  // namespace teacup::connectors
