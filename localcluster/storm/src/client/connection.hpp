#pragma once

#include <teacup/storm.hpp>

#include <Nimbus.h>

#include "client/tls_context.hpp"

namespace teacup::storm {

/// The connection was lost during a call, which Nimbus may or may not have carried out.
class Unanswered : public ConnectionError {
 public:
  using ConnectionError::ConnectionError;
};

/// Makes each call over a new connection to the Nimbus that then leads. Nimbus's exceptions become Teacup's.
class Connection {
 public:
  using Call = std::function<void(wire::NimbusClient&)>;

  Connection(const std::string& address, const Config& conf);

  /// Makes a call that may safely be repeated, and retries it a bounded number of times.
  void retrying(const Call& call);
  /// Makes a call that must not take effect twice. It is repeated only if Nimbus has turned it down and no longer
  /// leads. `prepare` may be repeated, and goes first to whichever Nimbus gets the call.
  void once(const Call& call, const Call& prepare = {});
  wire::Cluster cluster();
  /// Waits for the retry interval.
  void pause() const;

  /// Within a call, returns the name that the answering Nimbus gives itself.
  const std::string& leader() const { return leader_; }
  /// Within a call, gives Nimbus that much longer to answer. Without a value, there is no limit.
  void allowMore(std::optional<std::chrono::milliseconds> time);

 private:
  struct Address {
    std::string host;
    int port;
  };

  Address parse(const std::string& written, int defaultPort) const;
  void open(const Address& address);
  bool followSeed(const Address& seed, std::string& problem);
  bool leads();
  void findLeader();
  void attempt(const Call& call);

  std::vector<Address> seeds_;  // The last that led to the leader comes first.
  int retries_, timeoutMilliseconds_;
  std::chrono::milliseconds interval_;
  std::chrono::seconds leaderWait_;
  TlsContext tls_;  // This is null for plain text.

  std::string current_, leader_;
  wire::Cluster cluster_;  // This is the leader's latest answer.
  std::function<void(int milliseconds)> setTimeout_;
  std::unique_ptr<wire::NimbusClient> client_;
};

}  // namespace teacup::storm
