#pragma once

#include <teacup/state/state_provider.hpp>

namespace teacup {

/// A state provider in an optional target. The symbol is weak here, and linking the target pulls its own in.
struct ProviderExtension {
  /// It does not connect. `setting` is `topology.state.provider.config`.
  std::shared_ptr<StateProvider> (*make)(const std::string& setting, const std::string& topology);
};

extern "C" [[gnu::weak]] const ProviderExtension* teacupRedisExtension();

}  // namespace teacup
