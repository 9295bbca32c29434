#pragma once

#include <cstddef>
#include <cstdint>

namespace teacup {

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every compiler.
class Random {
 public:
  /// One seed always gives the same numbers.
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  /// Returns any 64-bit number.
  std::uint64_t next() {
    state_ += 0x9E3779B97F4A7C15;
    std::uint64_t z = state_;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }
  /// Returns a number in [0, bound), for a bound below 2^32.
  std::size_t below(std::size_t bound) { return (next() >> 32) * bound >> 32; }
  /// Returns a number in [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace teacup
