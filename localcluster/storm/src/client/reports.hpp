#pragma once

#include <teacup/storm.hpp>

#include <nimbus_types.h>

// What Nimbus reports, in Teacup's types.
namespace teacup::storm {

TopologySummary summaryOf(const wire::Listing& listing);
/// Storm counts by executor, so each executor's counts stand with its first task.
TopologyInfo infoOf(const wire::Listing& listing, const wire::Details& details);

}  // namespace teacup::storm
