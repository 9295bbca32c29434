#pragma once

#include <teacup/cluster/nimbus.hpp>
#include <teacup/errors.hpp>

namespace teacup::storm {

/// Nimbus could not be reached, or the connection to it was lost.
class ConnectionError : public Error {
 public:
  using Error::Error;
};

/// Apache Storm's Nimbus at "HOST:PORT", or with "" at the config's nimbus.seeds. It connects at its first call,
/// and serves one thread at a time. Storm's workers run this same program, so to submit, the program must use
/// teacup::run; `args` are what its body gets there.
std::unique_ptr<Nimbus> connect(const std::string& address, const ConfigLayers& layers = {},
                                const std::vector<std::string>& args = {});

/// What keeps a valid topology from running on Storm with the same meaning; empty if nothing does.
std::vector<std::string> findObstacles(const StormTopology& topology, const Config& conf);

}  // namespace teacup::storm
