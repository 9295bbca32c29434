#include "spout/mended_file.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>

#include "state/guarantee.hpp"

namespace teacup::connectors {

std::optional<Position> positionInMendedFile(const Input& input, const FileSpout::Settings& settings,
                                             const Config& conf, TopologyContext& context) {
  const auto file = std::make_shared<const OpenFile>(input.path, O_RDONLY);
  const auto hasItsPositionInIt = [&](const std::pair<Value, Value>& entry) {
    if (!entry.first.is(Value::Type::Long)) return false;
    const Input other = Input::of(entry.first.asLong(), entry.second);
    return other.key == input.key && other.path == input.path &&  // A file that is begun anew gets a new key.
           (other.position.offset != 0 || !settings.follows) && other.position.isIn(*file);
  };
  if (std::ranges::none_of(stateOfSiblings(conf, context), hasItsPositionInIt)) return std::nullopt;

  const std::optional<CsvLayout> layout =
      settings.format == FileFormat::Csv ? CsvLayout::find(file, settings, true) : std::nullopt;
  RecordReader reader = readerAtFirstRecord(file, layout, settings.maxRecordBytes);
  const Position& before = input.position;
  RecordReader::Record record{};
  for (std::int64_t passed = reader.position().records; passed < before.records; ++passed) {
    if (!reader.next(record, true)) break;
  }
  if (reader.position().tail != before.tail) reader.next(record, true);  // It may have been past blank lines.
  Position now = reader.position();
  if (now.records == before.records && now.tail == before.tail) return now;
  throw Error(text::cat(
      text::quote(input.path), " was changed before line ", before.line,
      ", which one task had reached and another "
      "had not: put it back as it was, and give the spout an error stream; or start from an empty state"));
}

}  // namespace teacup::connectors
