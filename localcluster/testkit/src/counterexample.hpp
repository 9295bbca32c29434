#pragma once

#include "trial.hpp"

// What a search makes of a run that has gone wrong.
namespace teacup::testkit {

/// How two runs of one schedule differ, or "".
std::string divergence(const TrialResult& first, const TrialResult& second);
Counterexample notDeterministic(std::uint64_t seed, int tried, const std::string& how);
/// Shrinks it, and writes its replay file.
Counterexample shrunkFailure(const Test& test, TrialResult failing, int tried, const ExploreOptions& options);

/// The replay file that is to run in place of a search, or "".
std::string fileToReplay(const ExploreOptions& options);
std::optional<Counterexample> replayOnce(const Test& test, const std::string& file);

}  // namespace teacup::testkit
