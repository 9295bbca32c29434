#pragma once

#include "model/activity.hpp"

namespace teacup::ui {

struct HotKeys {
  /// Each key comes with its share of the component's input, and the hottest is first. A key is listed only if the
  /// samples can vouch for it.
  std::vector<std::pair<std::string, double>> keys;
  /// This is true if every tuple is among the samples.
  bool exact = false;
};

/// A key is the fields that a subscription groups by. If it groups by none, the key is the first field.
HotKeys hotKeysOf(const std::vector<SampledTuple>& samples, const ComponentTotals& totals,
                  const StormTopology& topology, const std::string& component);

}  // namespace teacup::ui
