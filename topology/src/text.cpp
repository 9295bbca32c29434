#include <teacup/text.hpp>

#include <boost/locale/utf.hpp>

#include <algorithm>
#include <numeric>

namespace teacup::text {
namespace {

// Counts the insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

char32_t takeNonAscii(std::string_view& text) {
  namespace utf = boost::locale::utf;
  const char* next = text.data();
  const utf::code_point point = utf::utf_traits<char>::decode(next, text.data() + text.size());
  if (point == utf::illegal || point == utf::incomplete) {
    // The decoder may have read on into a valid character, so only the first byte is dropped.
    text.remove_prefix(1);
    return kInvalidCodePoint;
  }
  text.remove_prefix(static_cast<std::size_t>(next - text.data()));
  return point;
}

}  // namespace

char32_t takeCodePoint(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead >= 0x80) return takeNonAscii(text);
  text.remove_prefix(1);
  return lead;
}

bool isUtf8(std::string_view text) {
  while (!text.empty()) {
    if (takeCodePoint(text) == kInvalidCodePoint) return false;
  }
  return true;
}

std::string quote(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string out = "\"";
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t point = takeCodePoint(text);
    const auto byte = static_cast<unsigned char>(before[0]);
    if (point == '"' || point == '\\') {
      out += {'\\', before[0]};
    } else if (point == '\n') {
      out += "\\n";
    } else if (point < 0x20 || point == 0x7F || point == kInvalidCodePoint) {
      out += {'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
    } else {
      out += before.substr(0, before.size() - text.size());
    }
  }
  return out + '"';
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string out;
  for (const std::string& part : parts) {
    if (&part != parts.data()) out += separator;
    out += part;
  }
  return out;
}

std::string list(const std::vector<std::string>& parts) { return "[" + join(parts, ", ") + "]"; }

std::string count(std::size_t number, std::string_view noun) {
  return cat(number, " ", noun, number == 1 ? "" : "s");
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  const auto widthOf = [](const std::string& cell) {
    return static_cast<std::size_t>(std::ranges::count_if(cell, [](char byte) { return (byte & 0xC0) != 0x80; }));
  };
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(row[i]));
  }
  std::string out;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - widthOf(row[i]), ' ');
      out += i == 0 ? row[i] + padding : cat("  ", padding, row[i]);
    }
    out += '\n';
  }
  return out;
}

std::string shorten(std::string text, std::size_t limit) {
  if (text.size() <= limit) return text;
  while (limit > 0 && (static_cast<unsigned char>(text[limit]) & 0xC0) == 0x80) --limit;
  text.resize(limit);
  return text + "…";
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t kLongestCompared = 200;
  std::string best;
  std::size_t bound = word.size() <= 4 ? 2 : 3;
  for (const std::string& candidate : candidates) {
    const auto [shorter, longer] = std::minmax({word.size(), candidate.size()});
    if (longer > kLongestCompared || longer - shorter >= bound) continue;
    if (const std::size_t distance = editDistance(word, candidate); distance < bound && distance < longer) {
      bound = distance;
      best = candidate;
    }
  }
  return best;
}

std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates) {
  const std::string match = nearest(word, candidates);
  return match.empty() ? "" : cat("; did you mean ", quote(match), "?");
}

}  // namespace teacup::text
