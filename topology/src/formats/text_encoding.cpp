#include "formats/text_encoding.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <boost/locale/utf.hpp>

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <iterator>
#include <system_error>

namespace teacup {
namespace {

using Utf8Traits = boost::locale::utf::utf_traits<char>;

constexpr char32_t kReplacementCharacter = 0xFFFD;
constexpr std::size_t kUtf16UnitBytes = 2;

/// Owns one of iconv's converters from UTF-16 to UTF-8.
class Utf16Converter {
 public:
  explicit Utf16Converter(bool isLittleEndian)
      : converter_(::iconv_open("UTF-8", isLittleEndian ? "UTF-16LE" : "UTF-16BE")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw Error("cannot read UTF-16, since iconv has no converter for it: " +
                  std::generic_category().message(errno));
    }
  }
  Utf16Converter(const Utf16Converter&) = delete;
  Utf16Converter& operator=(const Utf16Converter&) = delete;
  ~Utf16Converter() { ::iconv_close(converter_); }

  /// Takes bytes off the front of `raw` and appends them to `text`, until no whole character is left.
  void convert(std::string_view& raw, std::string& text) {
    while (!raw.empty()) {
      const int error = convertPiece(raw, text);
      if (error == EILSEQ) {
        // This is half of a surrogate pair. It gives one character, so that rawLength() stays exact.
        appendUtf8(text, kReplacementCharacter);
        raw.remove_prefix(kUtf16UnitBytes);
      } else if (error != E2BIG) {
        return;
      }
    }
  }

 private:
  /// Returns iconv's reason for stopping early, or 0.
  int convertPiece(std::string_view& raw, std::string& text) {
    char piece[4096];
    char* in = const_cast<char*>(raw.data());  // iconv only reads it.
    std::size_t inLeft = raw.size();
    char* out = piece;
    std::size_t outLeft = sizeof piece;
    const std::size_t result = ::iconv(converter_, &in, &inLeft, &out, &outLeft);
    const int error = result == static_cast<std::size_t>(-1) ? errno : 0;
    raw = {in, inLeft};
    text.append(piece, out);
    return error;
  }

  iconv_t converter_;
};

}  // namespace

void appendUtf8(std::string& text, char32_t point) { Utf8Traits::encode(point, std::back_inserter(text)); }

std::optional<TextEncoding> TextEncoding::of(std::string_view head, bool isWhole, std::string_view name) {
  constexpr std::pair<std::string_view, Kind> kMarks[] = {
      {"\xEF\xBB\xBF", Kind::Utf8}, {"\xFF\xFE", Kind::Utf16Little}, {"\xFE\xFF", Kind::Utf16Big}};
  using namespace std::string_view_literals;
  for (const std::string_view mark : {"\xFF\xFE\0\0"sv, "\0\0\xFE\xFF"sv}) {
    if (head.starts_with(mark)) throw Error(text::cat("cannot read ", name, ": it is UTF-32; save it as UTF-8"));
    if (!isWhole && mark.starts_with(head)) return std::nullopt;
  }
  for (const auto& [mark, kind] : kMarks) {
    if (head.starts_with(mark)) return TextEncoding{kind, mark.size()};
    if (!isWhole && mark.starts_with(head)) return std::nullopt;
  }
  const auto isAsciiUnit = [&](std::size_t at) { return (head[at] == 0) != (head[at + 1] == 0); };
  if (head.size() >= 2 * kUtf16UnitBytes && isAsciiUnit(0) && isAsciiUnit(kUtf16UnitBytes)) {
    throw Error(
        text::cat("cannot read ", name, ": it seems to be UTF-16 without a byte order mark; save it as UTF-8"));
  }
  return TextEncoding();
}

std::size_t TextEncoding::decode(std::string_view raw, bool atEnd, std::string& text) const {
  if (kind == Kind::Utf8) {
    text += raw;
    return raw.size();
  }
  if (raw.empty()) return 0;
  std::string_view rest = raw;
  Utf16Converter(kind == Kind::Utf16Little).convert(rest, text);
  if (!atEnd || rest.empty()) return raw.size() - rest.size();
  appendUtf8(text, kReplacementCharacter);
  return raw.size();
}

std::size_t TextEncoding::rawLength(std::string_view text) const {
  if (kind == Kind::Utf8) return text.size();
  std::size_t length = 0;
  for (const char byte : text) {
    if (Utf8Traits::is_trail(byte)) continue;
    // The characters that take four bytes in UTF-8 are those that take a surrogate pair in UTF-16.
    const bool isPair = Utf8Traits::trail_length(byte) == 3;
    length += isPair ? 2 * kUtf16UnitBytes : kUtf16UnitBytes;
  }
  return length;
}

}  // namespace teacup
