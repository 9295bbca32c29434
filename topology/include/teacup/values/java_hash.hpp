#pragma once

#include <teacup/values/values.hpp>

namespace teacup {

/// Returns hashCode() of the Java object that Storm would hold: a string as UTF-16, an integer as Long, bytes by
/// content.
std::int32_t javaHashCode(const Value& value);

/// Returns Arrays.deepHashCode(key), which Storm's fields grouping takes modulo the number of tasks.
std::int32_t javaHashCode(ValuesView key);

}  // namespace teacup
