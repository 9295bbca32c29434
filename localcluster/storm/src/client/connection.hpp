#pragma once

#include <teacup/storm.hpp>

#include <Nimbus.h>

namespace teacup::storm {

/// A connection to the leading Nimbus, made when it is needed. Nimbus's exceptions become Teacup's.
class Connection {
 public:
  using Call = std::function<void(wire::NimbusClient&)>;

  Connection(const std::string& address, const Config& conf);

  /// For a call that may safely be repeated: it is, over a new connection, a bounded number of times.
  void retrying(const Call& call);
  /// Connecting is retried, but the call is not: if the connection is lost, it may or may not have been carried
  /// out.
  void once(const Call& call);
  wire::Cluster cluster();
  /// Waits for the retry interval.
  void pause() const;

 private:
  struct Address {
    std::string host;
    int port;
  };

  static Address parse(const std::string& written, int defaultPort);
  void open(const Address& address, int timeoutMilliseconds);
  void findLeader();
  void attempt(const Call& call);

  std::vector<Address> seeds_;
  int retries_, timeoutMilliseconds_;
  std::chrono::milliseconds interval_;
  std::string current_;
  std::function<void(int milliseconds)> setTimeout_;
  std::unique_ptr<wire::NimbusClient> client_;
};

}  // namespace teacup::storm
