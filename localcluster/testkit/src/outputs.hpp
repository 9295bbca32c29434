#pragma once

#include <set>

#include "output_recorder.hpp"

namespace teacup::testkit {

/// Returns the outputs that are given, or if there are none the default ones. Throws teacup::Error if one does not
/// fit the topology.
std::vector<Output> outputsToCompare(const StormTopology& topology, std::vector<Output> given);
/// Completes the defaults with what each bolt receives that has neither state nor emits to show for it.
void addSilentSinks(const StormTopology& topology, const std::set<std::string>& emitters,
                    std::vector<Output>& outputs);

/// Says how one run's output differs from the plain run's. Returns "" if it does not.
std::string outputDifference(const Output& output, const std::vector<OutputRecorder::Entry>& actual,
                             const std::vector<OutputRecorder::Entry>& plain);

}  // namespace teacup::testkit
