#pragma once

#include "model/activity.hpp"

namespace teacup::ui {

struct HotKeys {
  /// With their shares of the component's input, the hottest first. Only those that the samples can vouch for.
  std::vector<std::pair<std::string, double>> keys;
  /// Whether every tuple is among the samples.
  bool exact = false;
};

/// A key is the fields that a subscription groups by; without any, the first.
HotKeys hotKeysOf(const std::vector<SampledTuple>& samples, const ComponentTotals& totals,
                  const StormTopology& topology, const std::string& component);

}  // namespace teacup::ui
