#pragma once

#include <optional>

#include "server/http_server.hpp"

namespace teacup::ui {

/// An HTTP server that passes on only requests from its own origin. Beyond loopback it also demands a token.
class GuardedServer {
 public:
  /// Listens at once, or throws teacup::Error.
  GuardedServer(std::string host, int port);

  int port() const { return server_.port(); }
  std::string url() const;
  /// Several threads may call the handler at once. If it throws, the client gets the status 500.
  void start(HttpServer::Handler handler);
  /// Closes every connection, and waits for the handlers that are running.
  void shutDown() { server_.stop(); }

 private:
  Response answer(Request request, const HttpServer::Handler& handler) const;
  /// Returns nothing for a request that may pass.
  std::optional<Response> refusalOf(const Request& request) const;
  bool isOwnHost(const std::string& hostHeader) const;
  bool hasToken(const Request& request) const;
  std::string cookiePrefix() const;

  std::string host_;
  /// On loopback the token is empty.
  std::string token_;
  /// It comes last, so that its threads end before the members that they read.
  HttpServer server_;
};

}  // namespace teacup::ui
