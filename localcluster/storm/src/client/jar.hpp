#pragma once

#include <teacup/config/config.hpp>

#include <span>

namespace teacup::storm {

/// The classes of the bridge's Java side. The span is empty in a build without a JDK.
std::span<const unsigned char> bridgeJar();

/// A jar with the bridge's classes, this program, the shared libraries that it has loaded, its arguments, and the
/// files that teacup.storm.libraries and teacup.storm.resources name.
std::string packJar(const std::vector<std::string>& args, const Config& conf);

}  // namespace teacup::storm
