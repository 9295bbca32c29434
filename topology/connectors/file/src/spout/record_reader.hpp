#pragma once

#include <memory>

#include "formats/text_encoding.hpp"
#include "spout/position.hpp"

namespace teacup::connectors {

/// Cuts a file into records: lines, which end in LF, CRLF or CR; or rows of CSV, whose quotes may hold those.
/// Blank ones are passed over. It holds one piece of the file at a time, and at most one record more.
class RecordReader {
 public:
  /// A record may be read this far past its end, as simdjson does.
  static constexpr std::size_t kPadding = 64;

  /// What has `Grown` is the rest of the record before the start, and has its index.
  enum class Flaw { None, TooLong, OpenQuote, StrayQuote, Grown };
  struct Record {
    /// Valid until the next call. Of a flawed record, the first line or a part of it.
    std::string_view text;
    std::int64_t line;
    /// From 0.
    std::int64_t index;
    Flaw flaw;
  };
  /// Thrown when the bytes that it has read are no longer the file's.
  struct Rewritten : std::exception {};

  /// With a separator, the records are CSV.
  RecordReader(std::shared_ptr<const OpenFile> file, Position from, std::size_t maxRecordBytes,
               std::optional<char> separator);

  /// False at the file's present end. Unless the file `isWhole`, a last line without its end is left for later.
  bool next(Record& record, bool isWhole);
  /// After the last record that it has given.
  Position position() const;

 private:
  enum class Step { Found, NeedsMore };

  bool begin(bool isWhole);
  bool fill(bool isWhole);
  std::size_t endOfLine(std::size_t from);
  std::size_t afterLineEnd(std::size_t at, bool atEnd) const;
  Step cut(Record& record, bool atEnd);
  Step cutQuoted(std::size_t& end, std::int64_t& innerLines, Flaw& flaw, bool atEnd);
  bool isBlank(std::string_view record) const;

  std::shared_ptr<const OpenFile> file_;
  Position position_;  // Its offset and its tail are those of the start.
  std::size_t maxRecordBytes_;
  std::optional<char> separator_;
  std::optional<TextEncoding> encoding_;
  std::uint64_t readUpTo_;
  bool startsInsideALine_ = false;
  /// The bytes from a little before the text up to readUpTo_: for UTF-8 in buffer_, and otherwise in raw_.
  std::string buffer_, raw_;
  std::size_t start_ = 0, end_ = 0;      // Of the text in buffer_ that no record has taken.
  std::size_t nextCr_ = 0, nextLf_ = 0;  // Where each was last found, or end_.
  /// A line's end that lay inside quotes which were never closed, and that line's number.
  std::size_t quotedUpTo_ = 0;
  std::int64_t lineOfQuotedUpTo_ = 0;
};

}  // namespace teacup::connectors
