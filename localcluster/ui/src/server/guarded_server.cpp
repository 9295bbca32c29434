#include "server/guarded_server.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <arpa/inet.h>
#include <poll.h>

#include <random>
#include <utility>

namespace teacup::ui {
namespace {

using namespace std::chrono_literals;
constexpr std::size_t kLargestRequest = 32 << 10;

bool isLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (::inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

/// A connection with a budget of bytes in and of time. The library's own would read a header without end.
class BoundedStream final : public httplib::Stream {
 public:
  BoundedStream(socket_t socket, const std::atomic<bool>& stopping) : socket_(socket), stopping_(stopping) {}

  bool is_readable() const override { return awaits(POLLIN); }
  bool is_writable() const override { return awaits(POLLOUT); }
  ssize_t read(char* into, std::size_t size) override {
    if (taken_ == filled_) {
      const ssize_t got = filled_ < buffer_.size() && is_readable()
                              ? ::recv(socket_, &buffer_[filled_], buffer_.size() - filled_, MSG_DONTWAIT)
                              : -1;
      if (got <= 0) return got;
      filled_ += static_cast<std::size_t>(got);
    }
    const std::size_t count = buffer_.copy(into, std::min(size, filled_ - taken_), taken_);
    taken_ += count;
    return static_cast<ssize_t>(count);
  }
  ssize_t write(const char* from, std::size_t size) override {
    if (!std::exchange(answering_, true)) deadline_ = std::chrono::steady_clock::now() + 10s;
    for (std::size_t sent = 0; sent < size;) {
      const ssize_t more =
          is_writable() ? ::send(socket_, from + sent, size - sent, MSG_NOSIGNAL | MSG_DONTWAIT) : -1;
      if (more < 0) return -1;
      sent += static_cast<std::size_t>(more);
    }
    return static_cast<ssize_t>(size);
  }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }

  /// Closing with input unread would reset the connection, and could take the refusal with it.
  void finish() {
    ::shutdown(socket_, SHUT_WR);
    deadline_ = std::chrono::steady_clock::now() + 200ms;
    while (is_readable() && ::recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT) > 0) {
    }
    ::close(socket_);
  }

 private:
  bool awaits(short event) const {
    for (pollfd wanted{socket_, event, 0}; !stopping_ && std::chrono::steady_clock::now() < deadline_;) {
      if (::poll(&wanted, 1, 50) > 0) return true;
    }
    return false;
  }

  socket_t socket_;
  const std::atomic<bool>& stopping_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + 3s;
  std::string buffer_ = std::string(kLargestRequest, '\0');
  std::size_t filled_ = 0, taken_ = 0;
  bool answering_ = false;
};

bool equalInConstantTime(std::string_view a, std::string_view b) {
  int difference = a.size() == b.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

}  // namespace

GuardedServer::GuardedServer(std::string host, int port) : host_(std::move(host)), port_(port) {
  std::random_device entropy;
  while (!isLoopback(host_) && token_.size() < 32) token_ += "0123456789abcdef"[entropy() % 16];
  // The library's default, SO_REUSEPORT, would share a port in use without a word.
  set_socket_options([](socket_t socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  set_tcp_nodelay(true);
  set_default_headers({{"Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'"},
                       {"X-Content-Type-Options", "nosniff"},
                       {"Cache-Control", "no-store"},
                       {"Referrer-Policy", "same-origin"}});
  set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
    return refuses(request, response) ? HandlerResponse::Handled : HandlerResponse::Unhandled;
  });
  errno = 0;
  if (port == 0 ? (port_ = bind_to_any_port(host_)) < 0 : !bind_to_port(host_, port)) {
    throw Error(text::cat("the dashboard cannot listen on ", host_, " port ", port, ": ",
                          errno == 0 ? "no such address" : std::generic_category().message(errno)));
  }
  ::listen(svr_sock_, 128);  // The library's backlog of 5 is less than one page asks for at once.
}

std::string GuardedServer::url() const {
  const std::string shown = host_.find(':') == std::string::npos ? host_ : '[' + host_ + ']';
  return text::cat("http://", shown, ":", port_, "/", token_.empty() ? "" : "?token=", token_);
}

void GuardedServer::serve() {
  listen_after_bind();
  stopped_ = true;
}

void GuardedServer::shutDown() {
  stopping_ = true;
  while (!is_running() && !stopped_) std::this_thread::yield();  // Before that, stop() does nothing.
  stop();
}

bool GuardedServer::process_and_close_socket(socket_t socket) {
  BoundedStream stream(socket, stopping_);
  bool closed = false;
  const bool served = process_request(stream, /*close_connection=*/true, closed, [](httplib::Request& request) {
    if (!request.has_header("Content-Length")) request.set_header("Content-Length", "0");
    request.ranges.clear();
    request.headers.erase("Accept-Encoding");  // Compressing would take the time of the executors' cores.
  });
  stream.finish();
  return served;
}

// A foreign site can point its own name at this machine, but cannot make a browser send another name or an address.
bool GuardedServer::isOwnHost(const std::string& authority) const {
  const bool bracketed = authority.starts_with('[');
  const std::string name =
      bracketed ? authority.substr(1, authority.find(']') - 1) : authority.substr(0, authority.find(':'));
  if (isLoopback(name) || name == host_) return true;
  std::array<char, 256> own{};
  in6_addr address{};
  return !token_.empty() && (::inet_pton(bracketed ? AF_INET6 : AF_INET, name.c_str(), &address) == 1 ||
                             (::gethostname(own.data(), own.size() - 1) == 0 && name == own.data()));
}

bool GuardedServer::hasToken(const httplib::Request& request) const {
  const std::string cookies = request.get_header_value("Cookie"), cookie = text::cat("teacup", port_, "=");
  const std::size_t at = cookies.find(cookie);
  return equalInConstantTime(request.get_param_value("token"), token_) ||
         equalInConstantTime(request.get_header_value("Authorization"), "Bearer " + token_) ||
         (at != std::string::npos &&
          equalInConstantTime(cookies.substr(at + cookie.size(), token_.size()), token_));
}

bool GuardedServer::refuses(const httplib::Request& request, httplib::Response& response) const {
  const auto refuse = [&](int status, const char* reason) {
    response.status = status;
    response.set_content(reason, "text/plain");
    return true;
  };
  const std::string host = request.get_header_value("Host");
  if (!isOwnHost(host)) return refuse(403, "foreign Host\n");
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return refuse(403, "foreign Origin\n");
  if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
      std::strtoull(request.get_header_value("Content-Length").c_str(), nullptr, 10) > kLargestRequest / 2) {
    return refuse(413, "the request is too large\n");
  }
  if (token_.empty()) return false;
  if (!hasToken(request)) return refuse(401, "this needs the token from the address that the program printed\n");
  response.set_header("Set-Cookie", text::cat("teacup", port_, "=", token_, "; HttpOnly; SameSite=Strict; Path=/"));
  return false;
}

}  // namespace teacup::ui
