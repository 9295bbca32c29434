#pragma once

#include <teacup/config/config.hpp>

// What Apache Storm demands of the values of its topology.* keys. A value that Teacup itself refuses is left out.
namespace teacup::storm {

std::vector<std::string> findTopologySettingProblems(const Config& conf);

/// Storm reads few keys from a component's config, and ignores the others whatever their values.
std::vector<std::string> findComponentSettingProblems(const Config& conf);

}  // namespace teacup::storm
