#include "server/bounded_proxy.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <memory>

namespace teacup::ui {
namespace {

using namespace std::chrono_literals;

/// A socket whose calls give up at a deadline, or when the proxy stops.
class TimedSocket {
 public:
  TimedSocket(const Descriptor& socket, const std::atomic<bool>& stopping)
      : socket_(socket.get()), stopping_(stopping) {}

  void allow(std::chrono::milliseconds time) { deadline_ = std::chrono::steady_clock::now() + time; }
  /// False at the end of the input, too.
  bool appendTo(std::string& text) const {
    std::array<char, 16384> piece;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const ssize_t got = awaits(POLLIN) ? ::recv(socket_, piece.data(), piece.size(), MSG_DONTWAIT) : -1;
    if (got > 0) text.append(piece.data(), static_cast<std::size_t>(got));
    return got > 0;
  }
  bool send(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t sent =
          awaits(POLLOUT) ? ::send(socket_, text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT) : -1;
      if (sent < 0) return false;
      text.remove_prefix(static_cast<std::size_t>(sent));
    }
    return true;
  }

 private:
  bool awaits(short event) const {
    for (pollfd wanted{socket_, event, 0}; !stopping_ && std::chrono::steady_clock::now() < deadline_;) {
      if (::poll(&wanted, 1, 50) > 0) return true;
    }
    return false;
  }

  int socket_;
  const std::atomic<bool>& stopping_;
  std::chrono::steady_clock::time_point deadline_;
};

struct Refusal {
  std::string_view status;
};

/// The request as it is passed on, without the headers that would have the server do more than answer once, in
/// plain.
std::string readRequest(const TimedSocket& client) {
  constexpr std::string_view kBad = "400 Bad Request", kTooLarge = "413 Payload Too Large";
  std::string input;
  std::size_t headEnd = 0;
  while ((headEnd = input.find("\r\n\r\n")) == std::string::npos) {
    if (input.size() > BoundedProxy::kLargestHead || !client.appendTo(input)) throw Refusal{kBad};
  }
  if (headEnd > BoundedProxy::kLargestHead) throw Refusal{kBad};
  std::string request;
  std::size_t length = 0;
  for (std::size_t at = 0; at <= headEnd;) {
    const std::string line = input.substr(at, input.find('\n', at) + 1 - at);
    at += line.size();
    const auto is = [&](std::string_view name) {
      return ::strncasecmp(line.c_str(), name.data(), name.size()) == 0;
    };
    if (!line.ends_with("\r\n")) throw Refusal{kBad};
    if (is("Transfer-Encoding") || is("Content-Encoding")) throw Refusal{kTooLarge};
    if (is("Content-Length:")) {
      length = std::strtoull(line.c_str() + line.find(':') + 1, nullptr, 10);
    } else if (!is("Range:") && !is("Accept-Encoding:") && !is("Connection:") && !is("Expect:")) {
      request += line;
    }
  }
  if (length > BoundedProxy::kLargestBody) throw Refusal{kTooLarge};
  input.erase(0, headEnd + 4);
  while (input.size() < length) {
    if (!client.appendTo(input)) throw Refusal{kBad};
  }
  return text::cat(request, "Connection: close\r\nContent-Length: ", length, "\r\n\r\n", input.substr(0, length));
}

Descriptor connectTo(const std::string& path) {
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw Refusal{"503 Service Unavailable"};
  return socket;
}

}  // namespace

BoundedProxy::BoundedProxy(const std::string& host, int port) {
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_socktype = SOCK_STREAM;
  std::string cause = "no such address";
  if (port < 0 || port > UINT16_MAX ||
      ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found) != 0)
    found = nullptr;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, ::freeaddrinfo);
  for (; found != nullptr; found = found->ai_next) {
    constexpr int kOn = 1;
    listener_ = Descriptor(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    ::setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof kOn);
    ::setsockopt(listener_.get(), IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof kOn);
    sockaddr_in6 bound{};  // Both families have their port in the same place.
    socklen_t size = sizeof bound;
    if (::bind(listener_.get(), found->ai_addr, found->ai_addrlen) == 0 &&
        ::listen(listener_.get(), SOMAXCONN) == 0 &&
        ::getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&bound), &size) == 0) {
      port_ = ntohs(bound.sin6_port);
      return;
    }
    cause = std::generic_category().message(errno);
  }
  throw Error(text::cat("the dashboard cannot listen on ", host, " port ", port, ": ", cause));
}

void BoundedProxy::start(const std::string& serverSocket) {
  constexpr std::size_t kConnections = 8;
  while (threads_.size() < kConnections) {
    threads_.emplace_back([this, serverSocket] {
      for (pollfd wanted{listener_.get(), POLLIN, 0}; !stopping_; ::poll(&wanted, 1, -1)) {
        if (const Descriptor client{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)})
          serve(client, serverSocket);
      }
    });
  }
}

void BoundedProxy::stop() {
  stopping_ = true;
  ::shutdown(listener_.get(), SHUT_RDWR);  // It ends their polls.
  threads_.clear();
}

void BoundedProxy::serve(const Descriptor& clientSocket, const std::string& serverSocket) const {
  TimedSocket client(clientSocket, stopping_);
  std::string response;
  try {
    client.allow(3s);
    const std::string request = readRequest(client);
    const Descriptor connection = connectTo(serverSocket);
    TimedSocket server(connection, stopping_);
    server.allow(24h);  // A kill answers when it has drained.
    for (bool more = server.send(request); more;) more = server.appendTo(response);
  } catch (const Refusal& refusal) {
    response = text::cat("HTTP/1.1 ", refusal.status, "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
  }
  client.allow(10s);
  client.send(response);
  // Closing with input unread would reset the connection, and could take a refusal with it.
  ::shutdown(clientSocket.get(), SHUT_WR);
  client.allow(200ms);
  for (std::string unread; client.appendTo(unread);) unread.clear();
}

}  // namespace teacup::ui
