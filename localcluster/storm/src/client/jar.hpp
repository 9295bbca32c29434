#pragma once

#include <teacup/config/config.hpp>

namespace teacup::storm {

/// A jar with the bridge's classes, this program, the shared libraries that it has loaded, its arguments, and the
/// files that teacup.storm.libraries and teacup.storm.resources name.
std::string packJar(const std::vector<std::string>& args, const Config& conf);

}  // namespace teacup::storm
