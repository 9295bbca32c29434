#pragma once

#include <thread>

#include "connection.hpp"

namespace teacup::connectors {

/// Makes its holder the one writer of a state in Redis. It is a key that expires unless a thread renews it, so the
/// lease of a holder that has died runs out.
class WriterLease {
 public:
  /// Returns null if a live holder has the lease. It waits for the lease of a dead one to run out.
  static std::unique_ptr<WriterLease> tryToTake(const RedisSettings& settings, RedisConnection& connection);

  WriterLease(RedisSettings settings, std::string holder);

  /// Returns whether another holder has taken the lease, as one may while this process is stopped.
  bool isLost(RedisConnection& connection) const;

 private:
  void keep(const std::stop_token& stop) const;

  RedisSettings settings_;
  std::string holder_;
  std::jthread keeper_;  // It gives the lease up when it is stopped.
};

}  // namespace teacup::connectors
