#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// The pieces that Teacup's messages are made of.
namespace teacup::text {

/// Concatenates strings and numbers.
template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string out;
  const auto append = [&out]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
      out += std::to_string(part);
    } else {
      out += part;
    }
  };
  (append(parts), ...);
  return out;
}

/// Puts the text in double quotes, and escapes quotes, control characters and invalid UTF-8.
std::string quote(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// Returns text such as "[a, b]".
std::string list(const std::vector<std::string>& parts);
/// Returns text such as "1 tuple" or "2 tuples".
std::string count(std::size_t number, std::string_view noun);
/// Aligns the first column to the left, and the others to the right.
std::string table(const std::vector<std::vector<std::string>>& rows);
/// Cuts a longer text to at most `limit` bytes, between two characters, and adds an ellipsis.
std::string shorten(std::string text, std::size_t limit);

/// Returns the candidate that is within a typing slip of `word`, or "".
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);
/// Returns `; did you mean "x"?` for the nearest candidate, or "".
std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates);

/// Returns the keys in the map's order.
template <class Map>
std::vector<std::string> keysOf(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

/// takeCodePoint() returns this for a byte that starts no valid character.
inline constexpr char32_t kInvalidCodePoint = 0xFFFFFFFF;
/// Takes one code point off the front of `text`, which must not be empty, or one byte if that is not UTF-8.
char32_t takeCodePoint(std::string_view& text);
bool isUtf8(std::string_view text);

}  // namespace teacup::text
