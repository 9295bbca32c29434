#pragma once

#include <optional>
#include <string>

namespace teacup {

void appendUtf8(std::string& text, char32_t point);

/// How a file holds its text, by its byte order mark.
struct TextEncoding {
  enum class Kind { Utf8, Utf16Little, Utf16Big };

  /// From a file's first bytes; empty if it takes more of them. Throws teacup::Error, with `name`, for UTF-32.
  static std::optional<TextEncoding> of(std::string_view head, bool isWhole, std::string_view name);

  /// Appends `raw` to `text` as UTF-8. Returns how many bytes it has taken, which leaves out a part of a character.
  std::size_t decode(std::string_view raw, bool atEnd, std::string& text) const;
  /// How many bytes of the file it took to make `text`.
  std::size_t rawLength(std::string_view text) const;

  Kind kind = Kind::Utf8;
  std::size_t markLength = 0;
};

}  // namespace teacup
