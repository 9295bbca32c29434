#pragma once

#include <teacup/values/value.hpp>

namespace teacup {

/// A scalar as Storm's reader, SnakeYAML, types it by YAML 1.1. `tag` is "?" for unquoted text without one, and "!"
/// for quoted. Throws teacup::Error for a number that does not fit, and for text that is not what its tag says.
Value yamlScalar(const std::string& scalar, const std::string& tag);

}  // namespace teacup
