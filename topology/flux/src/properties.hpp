#pragma once

#include <map>
#include <string>

namespace teacup::flux {

using Properties = std::map<std::string, std::string>;

/// As Java's Properties.load reads them, but in UTF-8. A mistake throws teacup::Error with the file and the line.
Properties loadProperties(const std::string& path);

}  // namespace teacup::flux
