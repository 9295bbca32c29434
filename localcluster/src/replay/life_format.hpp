#pragma once

#include <teacup/cluster/replay.hpp>

#include "formats/document.hpp"

// These functions write and read the life in a replay file. Its records' values are among the file's sources.
namespace teacup {

Value writeLife(const Life& life);
/// A record for which `sources` has no tuple gets no values.
Life readLife(const DocumentNode& steps, const MockedSources& sources);

}  // namespace teacup
