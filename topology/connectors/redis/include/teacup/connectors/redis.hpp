#pragma once

#include <teacup/state/state_provider.hpp>

#include <chrono>

namespace teacup::connectors {

/// Where a topology's state is in Redis.
struct RedisSettings {
  /// Reads "redis://USER:PASSWORD@HOST:PORT/DATABASE?prefix=PREFIX", of which only the host is needed, or the
  /// JSON of Storm's provider. Throws teacup::Error.
  static RedisSettings parse(std::string_view setting);

  std::string host = "localhost";
  int port = 6379;
  int database = 0;
  /// Leave these empty if the server asks for none.
  std::string user = {};
  std::string password = {};
  /// The keys start with this. Through the config, it is by default "teacup:" and the topology's name.
  std::string prefix = {};
  /// The provider tries this long to reach a server that it has lost, before it fails the topology.
  std::chrono::milliseconds patience{30'000};
};

/// Each commit is one transaction. It is as durable as the server is: set `appendonly yes` and `appendfsync
/// always`.
std::shared_ptr<StateProvider> redisStateProvider(RedisSettings settings);

}  // namespace teacup::connectors
