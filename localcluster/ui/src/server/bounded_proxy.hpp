#pragma once

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "descriptor.hpp"

namespace teacup::ui {

/// Takes connections, and passes one request of each on to a server at a Unix socket, once all of it has come
/// within a budget of bytes and of time. The HTTP library offers no such budget: some of its versions read a header
/// without end.
class BoundedProxy {
 public:
  static constexpr std::size_t kLargestHead = 16 << 10, kLargestBody = 16 << 10;

  /// Binds at once. Port 0 takes a free one.
  BoundedProxy(const std::string& host, int port);
  ~BoundedProxy() { stop(); }

  int port() const { return port_; }
  void start(const std::string& serverSocket);
  void stop();

 private:
  void serve(const Descriptor& client, const std::string& serverSocket) const;

  Descriptor listener_;
  int port_ = 0;
  std::atomic<bool> stopping_{false};  // It orders nothing.
  std::vector<std::jthread> threads_;
};

}  // namespace teacup::ui
