#include "server/guarded_server.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <arpa/inet.h>
#include <fcntl.h>

#include <filesystem>
#include <random>

namespace teacup::ui {
namespace {

bool isLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (::inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

bool equalInConstantTime(std::string_view a, std::string_view b) {
  int difference = a.size() == b.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

}  // namespace

GuardedServer::GuardedServer(std::string host, int port) : host_(std::move(host)), proxy_(host_, port) {
  std::random_device entropy;
  while (!isLoopback(host_) && token_.size() < 32) token_ += "0123456789abcdef"[entropy() % 16];
  server_.set_default_headers(
      {{"Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"},
       {"Referrer-Policy", "same-origin"}});
  server_.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
    using Outcome = httplib::Server::HandlerResponse;
    return refuses(request, response) ? Outcome::Handled : Outcome::Unhandled;
  });
}

std::string GuardedServer::url() const {
  const std::string shown = host_.find(':') == std::string::npos ? host_ : '[' + host_ + ']';
  return text::cat("http://", shown, ":", port(), "/", token_.empty() ? "" : "?token=", token_);
}

// The socket is reached through a descriptor, so that its name can go at once, and nothing is left after a crash.
void GuardedServer::start() {
  std::string folder = std::filesystem::temp_directory_path() / "teacup-ui-XXXXXX";
  if (::mkdtemp(folder.data()) != nullptr) {
    const Descriptor opened(::open(folder.c_str(), O_PATH | O_CLOEXEC));
    const std::string path = text::cat("/proc/self/fd/", opened.get(), "/socket");  // Short, as a socket's must be.
    if (server_.set_address_family(AF_UNIX).bind_to_port(path, 80))
      socket_ = Descriptor(::open(path.c_str(), O_PATH | O_CLOEXEC));
  }
  const std::string cause = std::generic_category().message(errno);
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  if (!socket_) throw Error(text::cat("the dashboard cannot make its socket in ", folder, ": ", cause));
  thread_ = std::jthread([this] {
    server_.listen_after_bind();
    stopped_ = true;
  });
  proxy_.start(text::cat("/proc/self/fd/", socket_.get()));
}

void GuardedServer::shutDown() {
  proxy_.stop();
  if (!thread_.joinable()) return;
  while (!server_.is_running() && !stopped_) std::this_thread::yield();  // Before that, stop() does nothing.
  server_.stop();
  thread_.join();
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
  const std::string cookies = request.get_header_value("Cookie"), cookie = text::cat("teacup", port(), "=");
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
  if (token_.empty()) return false;
  if (!hasToken(request)) return refuse(401, "this needs the token from the address that the program printed\n");
  response.set_header("Set-Cookie",
                      text::cat("teacup", port(), "=", token_, "; HttpOnly; SameSite=Strict; Path=/"));
  return false;
}

}  // namespace teacup::ui
