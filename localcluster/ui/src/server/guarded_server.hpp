#pragma once

#include <httplib.h>

#include <atomic>

namespace teacup::ui {

/// An HTTP server that takes one small request for each connection, within a time limit, from its own origin only.
class GuardedServer : public httplib::Server {
 public:
  /// Binds at once.
  GuardedServer(std::string host, int port);

  int port() const { return port_; }
  std::string url() const;
  /// Until shutDown().
  void serve();
  void shutDown();

 private:
  bool process_and_close_socket(socket_t socket) override;
  /// Whether it has answered with a refusal.
  bool refuses(const httplib::Request& request, httplib::Response& response) const;
  bool isOwnHost(const std::string& authority) const;
  bool hasToken(const httplib::Request& request) const;

  std::string host_;
  int port_;
  std::string token_;  // "" on loopback.
  // These order nothing.
  std::atomic<bool> stopping_{false}, stopped_{false};
};

}  // namespace teacup::ui
