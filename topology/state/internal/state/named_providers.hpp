#pragma once

#include <teacup/config/config.hpp>
#include <teacup/state/state_provider.hpp>

namespace teacup {

/// The provider that the config names, not yet opened; or null for the one in memory. Throws teacup::Error.
std::shared_ptr<StateProvider> providerNamedIn(const Config& conf);
/// What that would throw, or "".
std::string problemWithProvider(const Config& conf);

}  // namespace teacup
