#pragma once

#include <teacup/random.hpp>

#include <chrono>
#include <string>
#include <string_view>

namespace teacup::prediction {

/// A prediction's lengths of time have fractions of a nanosecond.
using Seconds = std::chrono::duration<double>;

/// Says how long one tuple takes: always the same time, or one that is drawn from a distribution. Each time must be
/// from 0 to a minute; any other throws UsageError.
class Cost {
 public:
  /// This costs nothing.
  Cost() = default;
  /// Each tuple takes this long.
  template <class Rep, class Period>
  Cost(std::chrono::duration<Rep, Period> each) : Cost(Shape::Fixed, each, each) {}
  /// Most tuples are quick, and one in a hundred takes 4.6 times the mean.
  static Cost exponential(Seconds mean) { return {Shape::Exponential, mean, mean}; }
  /// Any time between the two is as likely as any other.
  static Cost uniform(Seconds least, Seconds most) { return {Shape::Uniform, least, most}; }
  /// The times have a long tail, as those of a remote call do.
  static Cost logNormal(Seconds median, Seconds percentile99) { return {Shape::LogNormal, median, percentile99}; }
  /// Reads "400us", "exponential:400us", "uniform:100us,700us" or "lognormal:1ms,20ms". The units are ns, us, µs,
  /// ms and s.
  static Cost parse(std::string_view written);

  /// Returns the time of one tuple.
  Seconds draw(Random& random) const { return shape_ == Shape::Fixed ? first_ : drawVarying(random); }
  /// Returns the mean of what draw() returns.
  Seconds mean() const;
  /// Returns text such as "400 µs", or "1 ms (exponential)", which gives the mean.
  std::string toString() const;

 private:
  enum class Shape { Fixed, Exponential, Uniform, LogNormal };

  Cost(Shape shape, Seconds first, Seconds second);
  Seconds drawVarying(Random& random) const;
  double spreadOfLogarithm() const;

  Shape shape_ = Shape::Fixed;
  Seconds first_{};
  Seconds second_{};
};

/// The time from a tuple's arrival at its spout until the last bolt is done with it.
struct Latency {
  /// Half of the tuples take no longer.
  Seconds median;
  /// One tuple in a hundred takes longer.
  Seconds percentile99;
};

}  // namespace teacup::prediction
