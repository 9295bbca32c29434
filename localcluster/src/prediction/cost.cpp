#include <teacup/cluster/cost.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <charconv>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>

#include "prediction/figures.hpp"

namespace teacup::prediction {
namespace {

std::optional<Seconds> parseTimeWithUnit(std::string_view written) {
  static const std::map<std::string_view, double> kUnits{{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6},
                                                         {"μs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  if (written == "0") return Seconds();
  double number = 0;
  const auto [end, error] = std::from_chars(written.data(), written.data() + written.size(), number);
  std::string_view unit = written.substr(static_cast<std::size_t>(end - written.data()));
  if (unit.starts_with(' ')) unit.remove_prefix(1);
  if (error != std::errc() || !kUnits.contains(unit)) return std::nullopt;
  return Seconds(number * kUnits.at(unit));
}

}  // namespace

Cost::Cost(Shape shape, Seconds first, Seconds second) : shape_(shape), first_(first), second_(second) {
  const bool isInRange = first.count() >= 0 && second.count() >= 0 && second.count() <= 60;
  if (!isInRange) throw UsageError("a cost must be from 0 to 60 s");
  if (second < first) throw UsageError("the second time of a cost must not be less than the first");
  if (shape == Shape::LogNormal && (first.count() == 0 || second > 1000 * first)) {
    throw UsageError(
        "the 99th percentile of a lognormal cost must be at most 1,000 times its median, which is not 0");
  }
}

Cost Cost::parse(std::string_view written) {
  const std::size_t colon = written.find(':');
  const std::string_view shape = colon == std::string_view::npos ? "" : written.substr(0, colon);
  const std::string_view times = written.substr(colon + 1);
  const std::size_t comma = times.find(',');
  const bool hasTwo = comma != std::string_view::npos;
  const std::optional<Seconds> first = parseTimeWithUnit(times.substr(0, comma));
  const std::optional<Seconds> second = parseTimeWithUnit(times.substr(comma + 1));
  if (first && second) {
    if (shape.empty() && !hasTwo) return *first;
    if (shape == "exponential" && !hasTwo) return exponential(*first);
    if (shape == "uniform" && hasTwo) return uniform(*first, *second);
    if (shape == "lognormal" && hasTwo) return logNormal(*first, *second);
  }
  throw UsageError(text::cat(text::quote(written),
                             " is no cost: write a time with its unit (ns, us, ms or s), as in 400us, or "
                             "exponential:MEAN, uniform:LEAST,MOST or lognormal:MEDIAN,99TH_PERCENTILE"));
}

double Cost::spreadOfLogarithm() const {
  constexpr double kPercentile99OfNormal = 2.326348;
  return std::log(second_ / first_) / kPercentile99OfNormal;
}

Seconds Cost::drawVarying(Random& random) const {
  if (shape_ == Shape::Uniform) return first_ + (second_ - first_) * random.fraction();
  const double exponential = -std::log(1 - random.fraction());
  if (shape_ == Shape::Exponential) return first_ * exponential;
  const double normal = std::sqrt(2 * exponential) * std::cos(2 * std::numbers::pi * random.fraction());
  return first_ * std::exp(spreadOfLogarithm() * normal);
}

Seconds Cost::mean() const {
  if (shape_ == Shape::LogNormal) return first_ * std::exp(std::pow(spreadOfLogarithm(), 2) / 2);
  return (first_ + second_) / 2;
}

std::string Cost::toString() const {
  constexpr std::array kShapes = {"", " (exponential)", " (uniform)", " (lognormal)"};
  return figures::time(mean()) + kShapes.at(static_cast<std::size_t>(shape_));
}

}  // namespace teacup::prediction
