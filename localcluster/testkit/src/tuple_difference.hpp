#pragma once

#include <teacup/testkit/complete_topology.hpp>

namespace teacup::testkit {

/// The tuples of two bags that have no partner in the other.
struct Unmatched {
  /// Returns a line for each kind that there is, or "".
  std::string describe() const;

  std::vector<Values> missing;
  std::vector<Values> extra;
};

Unmatched matchTuples(std::vector<Values> actual, std::vector<Values> expected, const SameTuple& isSame);

}  // namespace teacup::testkit
