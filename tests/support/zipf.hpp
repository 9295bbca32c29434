#pragma once

#include <teacup/random.hpp>
#include <teacup/text.hpp>
#include <teacup/values/value.hpp>

#include <algorithm>
#include <cmath>

namespace teacup::tests {

/// Draws keys such as "k7". The chance of the key of rank r is in proportion to 1 / r^exponent.
inline ValueList zipfKeys(std::size_t count, std::size_t distinct, double exponent, std::uint64_t seed = 0) {
  std::vector<double> upTo;
  double total = 0;
  for (std::size_t rank = 1; rank <= distinct; ++rank) {
    total += std::pow(rank, -exponent);
    upTo.push_back(total);
  }
  Random random(seed);
  ValueList keys;
  while (keys.size() < count) {
    keys.emplace_back(text::cat("k", std::ranges::lower_bound(upTo, random.fraction() * total) - upTo.begin()));
  }
  return keys;
}

}  // namespace teacup::tests
