#pragma once

#include <functional>
#include <memory>

#include "server/messages.hpp"

namespace teacup::ui {

/// An HTTP server that answers one small request on each connection, within limits of size and time.
///
/// One thread reads and writes all connections asynchronously, so a slow client keeps no other client waiting.
/// A request that has arrived in full goes to a pool of other threads, so a slow handler does not stop the reading.
class HttpServer {
 public:
  /// Several threads may call a handler at once. It must not throw.
  using Handler = std::function<Response(Request)>;

  /// Listens at once, or throws teacup::Error. Port 0 takes a free port.
  HttpServer(const std::string& host, int port);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const;
  /// Begins to accept connections. Call it only once.
  void start(Handler handler);
  /// Closes the port and every connection, and then waits for the handlers that are running.
  void stop();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace teacup::ui
