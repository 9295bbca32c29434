#include "formats/text_encoding.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

namespace teacup {

void appendUtf8(std::string& text, char32_t point) {
  const int extra = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((extra == 0 ? 0 : 0xFF80U >> extra) | point >> 6 * extra);
  for (int i = extra - 1; i >= 0; --i) text += static_cast<char>(0x80 | (point >> 6 * i & 0x3F));
}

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
  return TextEncoding();
}

std::size_t TextEncoding::decode(std::string_view raw, bool atEnd, std::string& text) const {
  if (kind == Kind::Utf8) {
    text += raw;
    return raw.size();
  }
  const std::size_t high = kind == Kind::Utf16Little ? 1 : 0;
  const auto unitAt = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(raw[at + high]) * 256U + static_cast<unsigned char>(raw[at + 1 - high]);
  };
  std::size_t at = 0;
  for (; at + 2 <= raw.size(); at += 2) {
    char32_t point = unitAt(at);
    if ((point & 0xFC00) == 0xD800) {
      if (at + 4 > raw.size()) break;
      if ((unitAt(at + 2) & 0xFC00) == 0xDC00) {
        at += 2;
        point = 0x10000 + ((point & 0x3FF) << 10 | (unitAt(at) & 0x3FF));
      }
    }
    appendUtf8(text, point >= 0xD800 && point < 0xE000 ? 0xFFFD : point);
  }
  if (!atEnd || at == raw.size()) return at;
  appendUtf8(text, 0xFFFD);
  return raw.size();
}

std::size_t TextEncoding::rawLength(std::string_view text) const {
  if (kind == Kind::Utf8) return text.size();
  std::size_t length = 0;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    length += byte >= 0xF0 ? 4 : (byte & 0xC0) == 0x80 ? 0 : 2;
  }
  return length;
}

}  // namespace teacup
