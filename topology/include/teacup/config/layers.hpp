#pragma once

#include <teacup/config/config.hpp>

namespace teacup {

/// The layers of a config that stand outside a program. Later ones win: the defaults, the file, the builder's
/// config, the config passed to submit, the command line.
struct ConfigLayers {
  Config file = {};
  Config commandLine = {};
  /// describe() gives the file's layer this name.
  std::string fileName = "config file";

  /// Merges all five layers or, without the defaults, the four that somebody has set.
  Config merge(const Config& builder, const Config& submitted, bool withDefaults = true) const;
  /// Returns a line for each key, with its value and the layer that it came from.
  std::string describe(const Config& builder, const Config& submitted) const;
  /// Adds "key=value" to the command line. The value is JSON if it parses, and otherwise a string.
  void addSetting(std::string_view setting);
};

/// Reads storm.yaml, or JSON if the name ends in ".json". A mistake throws teacup::Error with the file and line.
Config loadConfig(const std::string& path);

}  // namespace teacup
