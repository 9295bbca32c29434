#pragma once

#include <teacup/flux/registry.hpp>

// The parts of Registry::standard(). A connector's is compiled only if the connector is built.
namespace teacup::flux {

void addStormClasses(Registry& registry);
void addFileClasses(Registry& registry);
void addSqliteClasses(Registry& registry);
void addKafkaClasses(Registry& registry);

/// Returns the index of `name` among `names`, which are the constants of a Java enum. Any other name throws
/// UsageError.
std::size_t ordinalOf(const std::string& name, const std::vector<std::string>& names);
/// `unit` is a name from java.util.concurrent.TimeUnit.
Duration durationOf(std::int64_t length, const std::string& unit);

}  // namespace teacup::flux
