#include "properties.hpp"

#include <teacup/errors.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>

#include <algorithm>
#include <charconv>

#include "formats/text_encoding.hpp"

namespace teacup::flux {
namespace {

constexpr std::string_view kBlanks = " \t\f";

std::string_view withoutIndent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(kBlanks), line.size()));
}

std::string_view takeLine(std::string_view& rest) {
  const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
  const std::string_view line = rest.substr(0, end);
  rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end, 2) == "\r\n" ? 2 : 1)));
  return withoutIndent(line);
}

bool isContinued(std::string_view line) { return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1; }

std::string unescaped(std::string_view written, const std::string& where) {
  std::string plain;
  // A row of \u escapes is collected as UTF-16, since two of them may make one character.
  std::string units;
  const auto endUnits = [&] {
    TextEncoding{TextEncoding::Kind::Utf16Big}.decode(units, true, plain);
    units.clear();
  };
  for (std::size_t at = 0; at < written.size(); ++at) {
    if (written.substr(at, 2) == "\\u") {
      const std::string_view digits = written.substr(at + 2, 4);
      unsigned unit = 0;
      if (std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data() != 4) {
        throw Error(where + ": \\u must have four hexadecimal digits; write \\\\ for a backslash");
      }
      units += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
      at += 5;
      continue;
    }
    endUnits();
    if (written[at] != '\\') {
      plain += written[at];
    } else if (at + 1 < written.size()) {
      ++at;
      const std::size_t known = std::string_view("tnrf").find(written[at]);
      plain += known == std::string_view::npos ? written[at] : "\t\n\r\f"[known];
    }
  }
  endUnits();
  return plain;
}

}  // namespace

Properties loadProperties(const std::string& path) {
  const std::string content = readTextFile(path, std::size_t{1} << 20);
  Properties properties;
  int number = 0;
  for (std::string_view rest = content; !rest.empty();) {
    ++number;
    const std::string where = text::cat(path, ":", number);
    std::string_view part = takeLine(rest);
    if (part.empty() || part[0] == '#' || part[0] == '!') continue;
    std::string line;
    while (isContinued(part)) {
      line += part.substr(0, part.size() - 1);
      part = takeLine(rest);
      ++number;
    }
    line += part;
    if (!text::isUtf8(line) || line.find('\0') != std::string::npos) {
      throw Error(where + ": it is not UTF-8; save the file as UTF-8");
    }
    std::size_t end = 0;
    while (end < line.size() && line[end] != '=' && line[end] != ':' &&
           kBlanks.find(line[end]) == std::string_view::npos) {
      end += line[end] == '\\' ? 2 : 1;
    }
    std::string_view value = withoutIndent(std::string_view(line).substr(std::min(end, line.size())));
    if (value.starts_with('=') || value.starts_with(':')) value = withoutIndent(value.substr(1));
    properties[unescaped(line.substr(0, end), where)] = unescaped(value, where);
  }
  return properties;
}

}  // namespace teacup::flux
