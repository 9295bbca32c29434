#pragma once

#include <httplib.h>

#include "server/bounded_proxy.hpp"

namespace teacup::ui {

/// An HTTP server that takes one small request for each connection, within a time limit, from its own origin only.
class GuardedServer {
 public:
  /// Binds at once.
  GuardedServer(std::string host, int port);
  ~GuardedServer() { shutDown(); }

  /// Add the handlers before start().
  httplib::Server& routes() { return server_; }
  int port() const { return proxy_.port(); }
  std::string url() const;
  void start();
  void shutDown();

 private:
  /// Whether it has answered with a refusal.
  bool refuses(const httplib::Request& request, httplib::Response& response) const;
  bool isOwnHost(const std::string& authority) const;
  bool hasToken(const httplib::Request& request) const;

  std::string host_;
  std::string token_;  // "" on loopback.
  BoundedProxy proxy_;
  httplib::Server server_;
  Descriptor socket_;                 // The path of the server's.
  std::atomic<bool> stopped_{false};  // It orders nothing.
  std::jthread thread_;
};

}  // namespace teacup::ui
