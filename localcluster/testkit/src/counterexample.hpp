#pragma once

#include "trial.hpp"

// What a search makes of a run that has gone wrong.
namespace teacup::testkit {

/// How two runs of one schedule differ, or "".
std::string divergence(const TrialResult& first, const TrialResult& second);
Counterexample notDeterministic(std::uint64_t seed, int tried, const std::string& how);
/// Shrinks it, and writes its replay file.
Counterexample shrunkFailure(const Test& test, TrialResult failing, int tried, const ExploreOptions& options);

/// For a run that has failed after the real clock or another thread has woken a fiber.
Counterexample unrepeatableFailure(TrialResult failing, int tried);
/// For a run that has followed a replay file.
Counterexample replayedFailure(TrialResult failing, const std::string& file);

}  // namespace teacup::testkit
