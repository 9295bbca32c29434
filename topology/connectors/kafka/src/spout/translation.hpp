#pragma once

#include "record_values.hpp"

namespace teacup::connectors {

/// Returns the fields that the default translator can emit.
inline const Fields& recordFields() {
  static const Fields kFields{"topic", "partition", "offset", "key", "value", "timestamp", "headers"};
  return kFields;
}

/// Makes a record's tuple, by the user's translator or the default one.
class Translation {
 public:
  explicit Translation(const KafkaSpoutConfig::Settings& settings) : custom_(settings.translator) {
    for (const std::string& field : custom_ ? Fields() : settings.fields) {
      parts_.push_back(recordFields().fieldIndex(field));
    }
  }

  /// Returns null to pass the record over. The values are valid until the next call, and may be taken out.
  Values* of(const KafkaRecord& record) {
    if (custom_) {
      values_ = custom_(record);
      return values_ ? &*values_ : nullptr;
    }
    values_->clear();
    for (const std::size_t part : parts_) values_->push_back(partOf(record, part));
    return &*values_;
  }

 private:
  static Value partOf(const KafkaRecord& record, std::size_t part) {
    switch (part) {
      case 0: return record.topic;
      case 1: return record.partition;
      case 2: return record.offset;
      case 3: return textOrBytes(record.key);
      case 4: return textOrBytes(record.value);
      case 5: return record.timestamp;
      default: return listOfHeaders(record.headers);
    }
  }

  KafkaSpoutConfig::RecordTranslator custom_;
  std::vector<std::size_t> parts_;
  std::optional<Values> values_ = Values();
};

}  // namespace teacup::connectors
