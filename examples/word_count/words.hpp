#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace word_count {

inline bool isSpace(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

template <class Visit>
void forEachWord(std::string_view text, const Visit& visit) {
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    const char* start = at;
    while (at != end && !isSpace(*at)) ++at;
    if (at != start) visit(std::string_view(start, at));
    if (at != end) ++at;
  }
}

struct WordHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view word) const { return std::hash<std::string_view>()(word); }
};
using WordCounts = boost::unordered_flat_map<std::string, std::int64_t, WordHash, std::equal_to<>>;

/// Copies the word only if it is new.
inline std::int64_t& countOf(WordCounts& counts, std::string_view word) {
  const auto found = counts.find(word);
  return (found != counts.end() ? found : counts.emplace(std::string(word), 0).first)->second;
}

}  // namespace word_count
