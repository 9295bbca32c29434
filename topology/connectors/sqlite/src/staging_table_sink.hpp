#pragma once

#include <teacup/connectors/sqlite.hpp>

#include "state/staged_sink.hpp"

namespace teacup::connectors {

/// A sink writes its rows out when it has gathered this much.
inline constexpr std::size_t kGatheredRowBytes = std::size_t{1} << 20;

/// Returns the form that an SqliteSink has under exactly once.
std::unique_ptr<StagedSink> stagingTableSink(const SqliteSink::Settings& settings);

}  // namespace teacup::connectors
