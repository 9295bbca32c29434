#include "formats/yaml_scalars.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

namespace teacup {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kDigitsOrUnderscores = "0123456789_";

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}
bool consistsOf(std::string_view word, std::string_view letters) {
  return !word.empty() && word.find_first_not_of(letters) == std::string_view::npos;
}
bool startsWithDigit(std::string_view word) { return consistsOf(word.substr(0, 1), kDigits); }
std::string withoutUnderscores(std::string_view word) {
  std::string digits(word);
  std::erase(digits, '_');
  return digits;
}
/// Takes a sign off the front of `word`, and returns whether it was a minus.
bool takeSign(std::string_view& word) {
  const bool negative = word.starts_with('-');
  if (negative || word.starts_with('+')) word.remove_prefix(1);
  return negative;
}

/// Takes ":30:59" off the end of `word`, and returns those digits to base 60.
std::optional<std::vector<int>> takeSixtieths(std::string_view& word) {
  std::vector<int> places;
  for (std::size_t colon = word.rfind(':'); colon != std::string_view::npos; colon = word.rfind(':')) {
    const std::string_view place = word.substr(colon + 1);
    if (!consistsOf(place, kDigits) || place.size() > 2 || (place.size() == 2 && place[0] > '5')) {
      return std::nullopt;
    }
    places.push_back(std::stoi(std::string(place)));
    word = word.substr(0, colon);
  }
  std::ranges::reverse(places);
  return places;
}

std::optional<Value> asYamlBool(std::string_view word) {
  if (isAmong(word, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"})) return true;
  if (isAmong(word, {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"})) return false;
  return std::nullopt;
}

/// Takes "0x", "0b" or an octal number's "0" off the front of `word`, and returns the base.
int takeBase(std::string_view& word) {
  if (word.starts_with("0x")) {
    word.remove_prefix(2);
    return 16;
  }
  if (word.starts_with("0b")) {
    word.remove_prefix(2);
    return 2;
  }
  if (word.starts_with('0') && word.size() > 1) {
    word.remove_prefix(1);
    return 8;
  }
  return 10;
}

std::optional<Value> asYamlInteger(const std::string& scalar) {
  std::string_view word = scalar;
  const bool negative = takeSign(word);
  const std::optional<std::vector<int>> sixtieths = takeSixtieths(word);
  if (!sixtieths || !startsWithDigit(word) || (word[0] == '0' && !sixtieths->empty())) return std::nullopt;
  const int base = takeBase(word);
  const std::string digits = withoutUnderscores(word);
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, base);
  if (digits.empty() || end != digits.data() + digits.size()) return std::nullopt;
  bool fits = error == std::errc();
  for (const int place : *sixtieths) {
    if (__builtin_mul_overflow(magnitude, 60, &magnitude)) fits = false;
    if (__builtin_add_overflow(magnitude, place, &magnitude)) fits = false;
  }
  if (!fits || magnitude > std::uint64_t{INT64_MAX} + (negative ? 1 : 0)) {
    throw Error(text::shorten(scalar, 80) + " does not fit a 64-bit signed integer");
  }
  return static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
}

std::optional<Value> asYamlReal(std::string_view word) {
  if (isAmong(word, {".nan", ".NaN", ".NAN"})) return std::nan("");
  const double sign = takeSign(word) ? -1 : 1;
  if (isAmong(word, {".inf", ".Inf", ".INF"})) return sign * HUGE_VAL;
  const std::size_t e = std::min(word.find_first_of("eE"), word.size());
  const std::size_t point = std::min(word.find('.'), e);
  std::string_view whole = word.substr(0, point);
  std::string_view exponent = word.substr(std::min(e + 1, word.size()));
  const std::string_view fraction = word.substr(point, e - point);
  const bool shrinks = takeSign(exponent);
  const std::optional<std::vector<int>> sixtieths = takeSixtieths(whole);
  if (!sixtieths || point == word.size()) return std::nullopt;
  if (fraction.size() > 1 && !consistsOf(fraction.substr(1), kDigitsOrUnderscores)) return std::nullopt;
  if (e != word.size() && (!consistsOf(exponent, kDigits) || !sixtieths->empty())) return std::nullopt;
  if (whole.empty() && !sixtieths->empty()) return std::nullopt;
  if (!whole.empty() && (!startsWithDigit(whole) || !consistsOf(whole, kDigitsOrUnderscores))) return std::nullopt;

  const auto decimal = [shrinks](std::string_view written) -> std::optional<double> {
    const std::string digits = withoutUnderscores(written);
    double real = 0;
    const std::errc error = std::from_chars(digits.data(), digits.data() + digits.size(), real).ec;
    if (error == std::errc::invalid_argument) return std::nullopt;
    if (error == std::errc()) return real;
    return shrinks ? 0 : HUGE_VAL;
  };
  std::optional<double> real = decimal(sixtieths->empty() ? word : whole);
  if (!real) return std::nullopt;
  for (const int place : *sixtieths) *real = *real * 60 + place;
  return sign * (*real + (sixtieths->empty() ? 0 : decimal(fraction).value_or(0)));
}

}  // namespace

Value yamlScalar(const std::string& scalar, const std::string& tag) {
  if (tag == "?") {
    if (std::optional<Value> flag = asYamlBool(scalar)) return *flag;
    if (std::optional<Value> integer = asYamlInteger(scalar)) return *integer;
    return asYamlReal(scalar).value_or(scalar);
  }
  constexpr std::string_view kStandard = "tag:yaml.org,2002:";
  const std::string type = tag.starts_with(kStandard) ? tag.substr(kStandard.size()) : "";
  if (type == "null") return {};
  std::optional<Value> typed = scalar;
  if (type == "bool") typed = asYamlBool(scalar);
  if (type == "int") typed = asYamlInteger(scalar);
  if (type == "float") {
    typed = asYamlReal(scalar);
    if (!typed) typed = asYamlReal(scalar + '.');
  }
  if (!typed) throw Error(text::cat(text::quote(text::shorten(scalar, 80)), " is no !!", type));
  return *typed;
}

}  // namespace teacup
