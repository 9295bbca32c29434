#pragma once

#include <teacup/values/value.hpp>

namespace teacup {

/// Types a scalar by YAML 1.1, as Storm's reader, SnakeYAML, does. `tag` is "?" for unquoted text without one, and
/// "!" for quoted. Throws teacup::Error for a number that does not fit, and for text that is not what its tag says.
Value yamlScalar(const std::string& scalar, const std::string& tag);

}  // namespace teacup
