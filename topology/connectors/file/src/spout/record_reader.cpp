#include "spout/record_reader.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <algorithm>
#include <cstring>

#include "values/vector_scans.hpp"

namespace teacup::connectors {
namespace {

constexpr std::size_t kPiece = std::size_t{64} << 10;
constexpr std::size_t kNotYet = SIZE_MAX;

std::string_view whyNotText(std::string_view head) {
  using namespace std::string_view_literals;
  if (Decompressor::of(head.substr(0, Decompressor::kMarkBytes))) return "it is compressed; unpack it first";
  if (head.starts_with("\xFD\x37zXZ"sv) || (head.starts_with("BZh") && head.ends_with("1AY&"))) {
    return "it is compressed, but not by gzip or zstd; unpack it, or pipe it to standard input";
  }
  if (head.starts_with("PK\x03\x04") || head.starts_with("\xD0\xCF\x11\xE0")) {
    return "it is a workbook or an archive; save it as CSV";
  }
  return "";
}

}  // namespace

RecordReader::RecordReader(std::shared_ptr<InputFile> file, Position from, std::size_t maxRecordBytes,
                           std::optional<Dialect> dialect)
    : file_(std::move(file)),
      position_(std::move(from)),
      maxRecordBytes_(maxRecordBytes),
      separator_(dialect ? std::optional(dialect->separator) : std::nullopt),
      hasQuotes_(dialect && dialect->hasQuotes),
      readUpTo_(position_.offset) {}

[[gnu::noinline]] bool RecordReader::begin(bool isWhole) {
  const std::string head = file_->read(0, 8);
  const std::string name = text::quote(file_->name());
  const std::optional<TextEncoding> found = TextEncoding::of(head, isWhole, name);
  if (!found) return false;
  if (const std::string_view cause = whyNotText(head); found->markLength == 0 && !cause.empty()) {
    throw Error(text::cat("cannot read ", name, ": ", cause));
  }
  encoding_ = found;
  // A log that is emptied under a writer who keeps its offset starts with zeros. UTF-32 has them among its text.
  const std::size_t afterZeros = std::min(head.find_first_not_of('\0'), head.size());
  startsWithHole_ = afterZeros > 0 && head.find('\0', afterZeros) == std::string::npos;
  if (position_.offset == 0) {
    position_.head = head.substr(0, found->markLength);
    position_.tail = position_.head;
    position_.offset = found->markLength;
    readUpTo_ = found->markLength;
  }
  std::string_view before = position_.tail;
  if (found->kind != TextEncoding::Kind::Utf8 && before.ends_with('\0')) before.remove_suffix(1);
  startsInsideALine_ = position_.offset > found->markLength && !before.ends_with('\n') && !before.ends_with('\r') &&
                       !(startsWithHole_ && before.ends_with('\0'));
  if (found->kind == TextEncoding::Kind::Utf8) {
    buffer_ = position_.tail;
  } else {
    raw_ = position_.tail;
  }
  start_ = buffer_.size();
  end_ = buffer_.size();
  return true;
}

// Returns whether there is more text. Each piece is as large as what is kept, so a long record is scanned only a
// few times.
[[gnu::noinline]] bool RecordReader::fill(bool isWhole) {
  const bool isUtf8 = encoding_->kind == TextEncoding::Kind::Utf8;
  const std::size_t dropped = isUtf8 ? start_ - std::min(start_, Position::kSampleBytes) : start_;
  std::memmove(buffer_.data(), buffer_.data() + dropped, end_ - dropped);
  start_ -= dropped;
  end_ -= dropped;
  quotedUpTo_ -= std::min(quotedUpTo_, dropped);

  const std::size_t before = end_;
  const std::size_t piece = std::max(kPiece, end_ - start_);
  const std::string_view known = isUtf8 ? std::string_view(buffer_).substr(0, end_) : raw_;
  const std::string last(known.substr(known.size() - std::min(known.size(), Position::kSampleBytes)));
  const std::uint64_t from = readUpTo_;
  if (isUtf8) {
    if (buffer_.size() < end_ + piece + kPadding) buffer_.resize(end_ + piece + kPadding);
    end_ += file_->read(from, buffer_.data() + end_, piece);
    readUpTo_ += end_ - before;
  } else {
    const std::size_t kept = encoding_->rawLength({buffer_.data(), end_}) + Position::kSampleBytes;
    raw_.erase(0, raw_.size() - std::min(raw_.size(), kept));
    const std::string got = file_->read(from, piece);
    buffer_.resize(end_);
    const std::size_t taken = encoding_->decode(got, false, buffer_);
    if (taken == 0 && !got.empty() && isWhole) {
      throw Error(text::cat("cannot read ", text::quote(file_->name()), ": it ends inside a UTF-16 character"));
    }
    raw_.append(got, 0, taken);
    readUpTo_ += taken;
    end_ = buffer_.size();
    buffer_.resize(end_ + kPadding);
  }
  if (from < Position::kSampleBytes) {
    position_.head = file_->read(0, std::min<std::uint64_t>(readUpTo_, Position::kSampleBytes));
  }
  if (file_->read(from - last.size(), last.size()) == last) return end_ > before;
  end_ = before;
  if (!isUtf8) raw_.resize(raw_.size() - (readUpTo_ - from));
  readUpTo_ = from;
  if (from < Position::kSampleBytes) position_.head = last;
  throw Rewritten();
}

Position RecordReader::position() const {
  Position now = position_;
  if (!encoding_) return now;
  const std::size_t unread = encoding_->rawLength({buffer_.data() + start_, end_ - start_});
  const std::string_view read = encoding_->kind == TextEncoding::Kind::Utf8
                                    ? std::string_view(buffer_).substr(0, start_)
                                    : std::string_view(raw_).substr(0, raw_.size() - unread);
  now.offset = readUpTo_ - unread;
  now.tail = read.substr(read.size() - std::min(read.size(), Position::kSampleBytes));
  now.head.resize(std::min<std::uint64_t>(now.head.size(), now.offset));
  return now;
}

std::size_t RecordReader::endOfLine(std::size_t from) const {
  return from + scans::findLineEnd({buffer_.data() + from, end_ - from});
}

// Returns kNotYet if it takes more text to tell where the next line starts.
std::size_t RecordReader::afterLineEnd(std::size_t at, bool atEnd) const {
  if (at == end_) return atEnd ? at : kNotYet;
  if (buffer_[at] == '\n') return at + 1;
  if (at + 1 == end_) return atEnd ? end_ : kNotYet;
  return buffer_[at + 1] == '\n' ? at + 2 : at + 1;
}

bool RecordReader::isBlank(std::string_view record) const {
  return std::ranges::all_of(record, [this](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\x1A' || letter == separator_;  // DOS ends with 1A.
  });
}

[[gnu::flatten]] bool RecordReader::next(Record& record, bool isWhole) {
  if (!encoding_ && !begin(isWhole)) return false;
  bool atEnd = false;
  while (true) {
    while (startsWithHole_ && start_ < end_ && buffer_[start_] == '\0') ++start_;
    if (start_ < end_ && cut(record, atEnd) == Step::Found) {
      const bool isRest = startsInsideALine_;
      startsInsideALine_ = false;
      if (record.flaw == Flaw::None && isBlank(record.text)) continue;
      if (isRest) {
        record.flaw = Flaw::Grown;
        record.index = std::max<std::int64_t>(0, position_.records - 1);
      } else {
        record.index = position_.records;
        ++position_.records;
      }
      return true;
    }
    if (atEnd) return false;
    if (fill(isWhole)) continue;
    if (!isWhole) return false;
    file_->requireWhole();
    atEnd = true;
  }
}

RecordReader::Step RecordReader::cut(Record& record, bool atEnd) {
  const std::size_t firstEnd = endOfLine(start_);
  std::size_t end = firstEnd;
  std::int64_t innerLines = 0;
  Flaw flaw = end - start_ > maxRecordBytes_ ? Flaw::TooLong : Flaw::None;
  const bool isSkipped = position_.skipsLine;
  if (flaw == Flaw::None && !isSkipped && hasQuotes_ &&
      (startsInQuotes_ || std::memchr(buffer_.data() + start_, '"', end - start_) != nullptr)) {
    if (cutQuoted(end, innerLines, flaw, atEnd) == Step::NeedsMore) return Step::NeedsMore;
    if (flaw != Flaw::None) {  // The lines after the first may be good rows.
      end = firstEnd;
      innerLines = 0;
    }
  }
  const std::size_t after = afterLineEnd(end, atEnd);
  const bool isDropped = isSkipped || flaw == Flaw::TooLong;
  if (after == kNotYet && (!isDropped || end == start_)) return Step::NeedsMore;
  record = {.text = {buffer_.data() + start_, isSkipped ? 0 : end - start_},
            .line = position_.line,
            .index = 0,
            .flaw = isSkipped ? Flaw::None : flaw,
            .lacksEnd = after == end,
            .offset = encoding_->kind == TextEncoding::Kind::Utf8 ? readUpTo_ - (end_ - start_) : 0};
  startsInQuotes_ = false;
  position_.skipsLine = after == kNotYet;
  position_.line += after == kNotYet || after == end ? innerLines : innerLines + 1;
  start_ = after == kNotYet ? end : after;
  return Step::Found;
}

// A quote counts only at the start of a cell, but for spaces.
[[gnu::noinline]] RecordReader::Step RecordReader::cutQuoted(std::size_t& end, std::int64_t& innerLines, Flaw& flaw,
                                                             bool atEnd) {
  enum class In { Start, Plain, Quotes, Closed };
  In in = startsInQuotes_ ? In::Quotes : In::Start;
  std::size_t lastQuotedEnd = 0;
  std::int64_t linesBeforeIt = 0;
  for (end = start_; end < end_ && flaw == Flaw::None; ++end) {
    const char letter = buffer_[end];
    const bool endsLine = letter == '\n' || letter == '\r';
    if (endsLine && in != In::Quotes) return Step::Found;
    if (end - start_ >= maxRecordBytes_) {
      flaw = in == In::Quotes ? Flaw::OpenQuote : Flaw::TooLong;
    } else if (in == In::Quotes && endsLine) {
      if (end < quotedUpTo_) {  // From here on it would go as the scan that failed did.
        end = quotedUpTo_;
        innerLines = lineOfQuotedUpTo_ - position_.line;
      }
      if (buffer_[end] == '\r' || end == start_ || buffer_[end - 1] != '\r') {
        lastQuotedEnd = end;
        linesBeforeIt = innerLines;
        ++innerLines;
      }
    } else if (in == In::Quotes) {
      if (letter == '"') in = In::Closed;
    } else if (letter == *separator_) {
      in = In::Start;
    } else if (letter == '"' && (in == In::Start || (in == In::Closed && buffer_[end - 1] == '"'))) {
      in = In::Quotes;
    } else if (letter != ' ' && in == In::Closed) {
      flaw = Flaw::StrayQuote;
    } else if (letter != ' ') {
      in = In::Plain;
    }
  }
  if (flaw == Flaw::None && !atEnd) return Step::NeedsMore;
  if (flaw == Flaw::None && in == In::Quotes) flaw = Flaw::OpenQuote;
  if (flaw != Flaw::None && lastQuotedEnd > quotedUpTo_) {
    quotedUpTo_ = lastQuotedEnd;
    lineOfQuotedUpTo_ = position_.line + linesBeforeIt;
  }
  return Step::Found;
}

}  // namespace teacup::connectors
