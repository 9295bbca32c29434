#pragma once

#include <set>

#include "job.hpp"
#include "output_recorder.hpp"

// These functions choose and name the outputs that a check of consistency compares.
namespace teacup::testkit {

/// Throws teacup::Error if the output does not fit the topology.
void checkOutput(const StormTopology& topology, const Output& output);
/// Returns the outputs that stand for all that the job puts out. `emitters` are the components that emit anything.
std::vector<Output> defaultOutputs(const Job& job, const std::set<std::string>& emitters);

/// Returns words such as `what "count" emits`.
std::string nameOf(const Output& output);
/// Returns words such as `what "count" emits, as a bag`.
std::string describeComparison(const Output& output);

}  // namespace teacup::testkit
