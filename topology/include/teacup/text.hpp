#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// The pieces that Teacup's messages are made of.
namespace teacup::text {

/// Strings and numbers, one after another.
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

/// In double quotes, with quotes, control characters and invalid UTF-8 escaped.
std::string quote(std::string_view text);
/// With `separator` between each two.
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "[a, b]"
std::string list(const std::vector<std::string>& parts);
/// "1 tuple", "2 tuples"
std::string count(std::size_t number, std::string_view noun);
/// Aligned columns: the first to the left, the others to the right.
std::string table(const std::vector<std::vector<std::string>>& rows);
/// At most `limit` bytes and an ellipsis.
std::string shorten(std::string text, std::size_t limit);

/// The candidate within a typing slip of `word`, or "".
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);
/// `; did you mean "x"?`, or "".
std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates);

/// In the map's order.
template <class Map>
std::vector<std::string> keysOf(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

/// What takeCodePoint() gives for such a byte.
inline constexpr char32_t kInvalidCodePoint = 0xFFFFFFFF;
/// Takes one code point off the front of `text`, or one byte if that is not UTF-8.
char32_t takeCodePoint(std::string_view& text);
/// Whether all of it is valid.
bool isUtf8(std::string_view text);

}  // namespace teacup::text
