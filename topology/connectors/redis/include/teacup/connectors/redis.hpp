#pragma once

#include <teacup/state/state_provider.hpp>

#include <chrono>

namespace teacup::connectors {

/// Where a topology's state is in Redis.
struct RedisSettings {
  /// From "redis://USER:PASSWORD@HOST:PORT/DATABASE?prefix=PREFIX", of which only the host is needed, or from the
  /// JSON of Storm's provider. Throws teacup::Error.
  static RedisSettings parse(std::string_view setting);

  ///@{
  /// The server.
  std::string host = "localhost";
  int port = 6379;
  int database = 0;
  ///@}
  ///@{
  /// "" for none.
  std::string user = {}, password = {};
  ///@}
  /// What its keys start with. Through the config, that is by default "teacup:" and the topology's name.
  std::string prefix = {};
  /// How long it tries to reach a server that it has lost, before it fails the topology.
  std::chrono::milliseconds patience{30'000};
};

/// Each commit is one transaction. It is as durable as the server is: set `appendonly yes` and `appendfsync
/// always`.
std::shared_ptr<StateProvider> redisStateProvider(RedisSettings settings);

}  // namespace teacup::connectors
