#pragma once

#include <map>
#include <string>

namespace teacup::flux {

using Properties = std::map<std::string, std::string>;

/// Reads a file as Java's Properties.load does, but in UTF-8. A mistake throws teacup::Error with the file and the
/// line.
Properties loadProperties(const std::string& path);

}  // namespace teacup::flux
