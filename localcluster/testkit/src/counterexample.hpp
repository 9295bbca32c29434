#pragma once

#include "trial.hpp"

// These functions turn a run that has gone wrong into a report.
namespace teacup::testkit {

/// Says how two runs of one schedule differ. Returns "" if they do not.
std::string divergence(const TrialResult& first, const TrialResult& second);
Counterexample notDeterministic(std::uint64_t seed, int tried, const std::string& how);
/// Shrinks the run, and writes its replay file.
Counterexample shrunkFailure(const Test& test, TrialResult failing, int tried, const ExploreOptions& options);

/// Reports a run that has failed after the real clock or another thread has woken a fiber.
Counterexample unrepeatableFailure(TrialResult failing, int tried);
/// Reports a run that has followed a replay file.
Counterexample replayedFailure(TrialResult failing, const std::string& file);

}  // namespace teacup::testkit
