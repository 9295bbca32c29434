#pragma once

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace teacup::tests {

/// A port on the loopback interface that never answers. It gives a test an address that is nobody else's.
class SilentServer {
 public:
  SilentServer() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in local{};
    local.sin_family = AF_INET;
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* generic = reinterpret_cast<sockaddr*>(&local);
    socklen_t length = sizeof local;
    if (::bind(socket_, generic, length) != 0) throw Error("cannot bind a socket");
    if (::listen(socket_, SOMAXCONN) != 0) throw Error("cannot listen on a socket");
    ::getsockname(socket_, generic, &length);
    address_ = text::cat("127.0.0.1:", ntohs(local.sin_port));
  }
  SilentServer(const SilentServer&) = delete;
  SilentServer& operator=(const SilentServer&) = delete;
  ~SilentServer() { ::close(socket_); }

  const std::string& address() const { return address_; }
  bool wasContacted() const {
    pollfd waiting{socket_, POLLIN, 0};
    return ::poll(&waiting, 1, 0) > 0;
  }

 private:
  int socket_;
  std::string address_;
};

}  // namespace teacup::tests
