#pragma once

#include "trial.hpp"

namespace teacup::testkit {

/// Returns the replay file that is to run in place of a search, or "".
std::string fileToReplay(const ExploreOptions& options);

/// Runs the file's schedule. If that passes, the failure may only have moved. It then searches up to
/// `options.schedules` other schedules, from the file's inputs and faults.
std::optional<Counterexample> replayFile(const Test& test, const std::string& file, const ExploreOptions& options,
                                         Reach& reach);

}  // namespace teacup::testkit
