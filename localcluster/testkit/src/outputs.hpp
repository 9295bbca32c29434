#pragma once

#include "output_recorder.hpp"

namespace teacup::testkit {

/// Those that are given, or if there are none the default ones. Throws teacup::Error if one does not fit the
/// topology.
std::vector<Output> outputsToCompare(const StormTopology& topology, std::vector<Output> given);

/// How one run's output differs from the plain run's, or "".
std::string outputDifference(const Output& output, const std::vector<OutputRecorder::Entry>& actual,
                             const std::vector<OutputRecorder::Entry>& plain);

}  // namespace teacup::testkit
