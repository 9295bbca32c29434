#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/structs.hpp>

#include <charconv>

namespace teacup::detail {

void throwOutOfRange(const Value& value, std::int64_t least, std::uint64_t most) {
  throw Error(text::cat("the value ", value.toString(80), " is not from ", least, " to ", most));
}

std::uint64_t largeNumberIn(const Value& digits) {
  const std::string_view written = digits.asString();
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(written.begin(), written.end(), number);
  if (error != std::errc() || end != written.end()) throwOutOfRange(digits, 0, UINT64_MAX);
  return number;
}

void throwInMember(std::string_view name, std::string_view member, const std::exception& cause) {
  throw Error(text::cat("in ", name, "::", member, ", ", cause.what()));
}

const ValueList& listOfLength(const Value& value, std::size_t length) {
  if (value.asList().size() != length) {
    throw Error(text::cat("the value ", value.toString(80), " is not a list of ", text::count(length, "item")));
  }
  return value.asList();
}

}  // namespace teacup::detail
