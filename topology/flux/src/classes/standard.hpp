#pragma once

#include <teacup/flux/registry.hpp>

// The parts of Registry::standard(). A connector's is compiled only if the connector is built.
namespace teacup::flux {

void addStormClasses(Registry& registry);
void addFileClasses(Registry& registry);
void addSqliteClasses(Registry& registry);
void addKafkaClasses(Registry& registry);

/// The place of `name` among `names`, as a constant of a Java enum. Throws std::invalid_argument.
std::size_t placeOf(const std::string& name, const std::vector<std::string>& names);
/// A length in a unit that java.util.concurrent.TimeUnit names.
Duration durationOf(std::int64_t length, const std::string& unit);

}  // namespace teacup::flux
