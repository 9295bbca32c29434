#pragma once

#include <optional>
#include <string>

namespace teacup {

/// `point` must be a valid code point, which a surrogate is not.
void appendUtf8(std::string& text, char32_t point);

/// How a file holds its text, by its byte order mark.
struct TextEncoding {
  enum class Kind { Utf8, Utf16Little, Utf16Big };

  /// Tells the encoding from a file's first bytes, or returns nothing if it takes more of them. UTF-32 throws
  /// teacup::Error, with `name`.
  static std::optional<TextEncoding> of(std::string_view head, bool isWhole, std::string_view name);

  /// Appends `raw` to `text` as UTF-8, and returns how many bytes it has taken. A part of a character at the end is
  /// left for the next call, unless `atEnd`. Broken UTF-16 becomes U+FFFD.
  std::size_t decode(std::string_view raw, bool atEnd, std::string& text) const;
  /// Returns how many bytes of the file it took to make `text`.
  std::size_t rawLength(std::string_view text) const;

  Kind kind = Kind::Utf8;
  std::size_t markLength = 0;
};

}  // namespace teacup
