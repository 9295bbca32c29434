#pragma once

#include <teacup/values/value.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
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

/// A Value holds a short word in place, and hashes and compares it without a loop.
using WordCounts = boost::unordered_flat_map<teacup::Value, std::int64_t, std::hash<teacup::Value>>;

}  // namespace word_count
