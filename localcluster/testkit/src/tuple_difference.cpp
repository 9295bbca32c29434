#include "tuple_difference.hpp"

#include <teacup/text.hpp>

#include <cmath>

namespace teacup::testkit {
namespace {

std::string listTuples(std::string_view heading, const std::vector<Values>& tuples) {
  constexpr std::size_t kShown = 20;
  if (tuples.empty()) return "";
  std::string lines = text::cat(heading, " (", tuples.size(), "):");
  for (std::size_t i = 0; i < std::min(kShown, tuples.size()); ++i) lines += " " + tuples[i].toString(200);
  return lines + (tuples.size() > kShown ? " …\n" : "\n");
}

bool isClose(const Value& a, const Value& b, const Tolerance& tolerance) {
  if (a == b) return true;
  if (a.type() != b.type()) return false;
  if (a.is(Value::Type::Double)) {
    const double distance = std::abs(a.asDouble() - b.asDouble());
    const double greater = std::max(std::abs(a.asDouble()), std::abs(b.asDouble()));
    return std::isfinite(distance) && distance <= std::max(tolerance.absolute, tolerance.relative * greater);
  }
  if (a.is(Value::Type::List)) {
    return std::ranges::equal(a.asList(), b.asList(),
                              [&](const Value& x, const Value& y) { return isClose(x, y, tolerance); });
  }
  return a.is(Value::Type::Map) && std::ranges::equal(a.asMap(), b.asMap(), [&](const auto& x, const auto& y) {
           return x.first == y.first && isClose(x.second, y.second, tolerance);
         });
}

}  // namespace

bool Tolerance::operator()(const Values& a, const Values& b) const {
  return std::ranges::equal(a, b, [this](const Value& x, const Value& y) { return isClose(x, y, *this); });
}

std::string Unmatched::describe() const { return listTuples("missing", missing) + listTuples("extra", extra); }

// Both bags are sorted, so a tuple's partner is mostly at about the same place.
Unmatched matchTuples(std::vector<Values> actual, std::vector<Values> expected, const SameTuple& isSame) {
  constexpr std::size_t kFurthestPartner = 1000;
  std::sort(actual.begin(), actual.end());
  std::sort(expected.begin(), expected.end());
  std::vector<Values> wanted;
  std::vector<Values> offered;
  std::set_difference(expected.begin(), expected.end(), actual.begin(), actual.end(), std::back_inserter(wanted));
  std::set_difference(actual.begin(), actual.end(), expected.begin(), expected.end(), std::back_inserter(offered));

  Unmatched unmatched;
  std::vector<bool> isTaken(offered.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::size_t end = std::min(offered.size(), i + kFurthestPartner);
    std::size_t partner = i - std::min(i, kFurthestPartner);
    while (partner < end && (isTaken[partner] || !isSame(offered[partner], wanted[i]))) ++partner;
    if (partner < end) {
      isTaken[partner] = true;
    } else {
      unmatched.missing.push_back(wanted[i]);
    }
  }
  for (std::size_t i = 0; i < offered.size(); ++i) {
    if (!isTaken[i]) unmatched.extra.push_back(offered[i]);
  }
  return unmatched;
}

std::string tupleDifference(const std::vector<Values>& actual, const std::vector<Values>& expected, bool ordered,
                            const SameTuple& isSame) {
  std::string difference = matchTuples(actual, expected, isSame).describe();
  if (!difference.empty() || !ordered) return difference;
  const auto [got, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin(), std::cref(isSame));
  if (got == actual.end()) return "";
  return text::cat("the order differs at index ", got - actual.begin(), ": ", got->toString(200), " instead of ",
                   wanted->toString(200), "\n");
}

}  // namespace teacup::testkit
