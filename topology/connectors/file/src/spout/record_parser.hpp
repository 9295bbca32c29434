#pragma once

#include "spout/csv_layout.hpp"

namespace teacup::connectors {

/// Makes a tuple's values of a record.
class RecordParser {
 public:
  /// `settings` must outlive it.
  explicit RecordParser(const FileSpout::Settings& settings);
  ~RecordParser();

  /// Returns false for a bad record, and problem() then says what is wrong with it.
  bool parse(const RecordReader::Record& record, const std::optional<CsvLayout>& layout, const Value& file);
  /// The caller may take the values out.
  ValueList& values() { return values_; }
  const std::string& problem() const { return problem_; }

 private:
  struct Field {
    std::string name;
    Value::Type wanted;
    bool isOptional;
  };
  struct Json;

  bool parseJsonLine(std::string_view line);
  bool parseRow(std::string_view row, const CsvLayout& layout);
  bool convertText(const Field& field, std::string_view written, Value& to);
  bool convert(const Field& field, Value& value);
  bool refuse(std::string problem);
  bool refuseFlaw(RecordReader::Flaw flaw);
  bool refuseValue(const Field& field, const Value& value);

  const FileSpout::Settings& settings_;
  std::vector<Field> fields_;
  std::unique_ptr<Json> json_;
  CsvCells cells_;
  ValueList values_;
  std::string problem_;
};

}  // namespace teacup::connectors
