#pragma once

#include <memory>

#include "formats/text_encoding.hpp"
#include "spout/position.hpp"

namespace teacup::connectors {

/// How the rows of a table are written.
struct Dialect {
  char separator = ',';
  bool hasQuotes = true;
};

/// Cuts a file into records: lines, which end in LF, CRLF or CR; or rows of CSV, whose quotes may hold those.
/// Blank ones are passed over. It holds one piece of the file at a time, and at most one record more.
class RecordReader {
 public:
  /// A record may be read this far past its end, as simdjson does.
  static constexpr std::size_t kPadding = 64;

  /// What has `Grown` is the rest of the record before the start, and has its index.
  enum class Flaw { None, TooLong, OpenQuote, StrayQuote, Grown };
  struct Record {
    /// The text is valid until the next call. A flawed record has only its first line here, or a part of that.
    std::string_view text;
    std::int64_t line;
    /// Records are counted from 0.
    std::int64_t index;
    Flaw flaw;
    /// It is the file's last, and no line end follows it.
    bool lacksEnd;
    /// In UTF-16 this is always 0.
    std::uint64_t offset;
  };
  /// The reader throws this when the bytes that it has read are no longer the file's.
  struct Rewritten : std::exception {};

  /// With a dialect, the records are rows.
  RecordReader(std::shared_ptr<InputFile> file, Position from, std::size_t maxRecordBytes,
               std::optional<Dialect> dialect);

  /// Returns false at the file's present end. Unless the file `isWhole`, a last line without its end is left for
  /// later.
  bool next(Record& record, bool isWhole);
  /// Returns the position after the last record that next() has given.
  Position position() const;
  /// Has the first record begin inside quotes.
  void startInQuotes() { startsInQuotes_ = true; }

 private:
  enum class Step { Found, NeedsMore };

  bool begin(bool isWhole);
  bool fill(bool isWhole);
  std::size_t endOfLine(std::size_t from) const;
  std::size_t afterLineEnd(std::size_t at, bool atEnd) const;
  Step cut(Record& record, bool atEnd);
  Step cutQuoted(std::size_t& end, std::int64_t& innerLines, Flaw& flaw, bool atEnd);
  bool isBlank(std::string_view record) const;

  std::shared_ptr<InputFile> file_;
  Position position_;  // Its offset and its tail are those of the start.
  std::size_t maxRecordBytes_;
  std::optional<char> separator_;
  bool hasQuotes_;
  bool startsInQuotes_ = false;
  bool startsWithHole_ = false;
  std::optional<TextEncoding> encoding_;
  std::uint64_t readUpTo_;
  bool startsInsideALine_ = false;
  /// The bytes from a little before the text up to readUpTo_ are kept: for UTF-8 in buffer_, and otherwise in raw_.
  std::string buffer_;
  std::string raw_;
  /// No record has taken the text between these two places in buffer_.
  std::size_t start_ = 0, end_ = 0;
  /// These are a line's end that lay inside quotes which were never closed, and that line's number.
  std::size_t quotedUpTo_ = 0;
  std::int64_t lineOfQuotedUpTo_ = 0;
};

}  // namespace teacup::connectors
