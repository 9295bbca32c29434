#include "server/guarded_server.hpp"

#include <teacup/text.hpp>

#include <arpa/inet.h>
#include <unistd.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/url/authority_view.hpp>

#include <array>
#include <random>

namespace teacup::ui {
namespace {

bool isLoopback(const std::string& host) {
  if (boost::iequals(host, "localhost") || host == "::1") return true;
  in_addr address{};
  if (::inet_pton(AF_INET, host.c_str(), &address) != 1) return false;
  return ntohl(address.s_addr) >> 24 == 127;
}

bool isNameOfThisMachine(const std::string& name) {
  std::array<char, 256> own{};
  if (::gethostname(own.data(), own.size() - 1) != 0) return false;
  return boost::iequals(name, own.data());
}

std::string randomToken() {
  constexpr std::size_t kDigits = 32;
  std::random_device entropy;
  std::string token;
  while (token.size() < kDigits) token += "0123456789abcdef"[entropy() % 16];
  return token;
}

bool equalInConstantTime(std::string_view a, std::string_view b) {
  int difference = a.size() == b.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

}  // namespace

GuardedServer::GuardedServer(std::string host, int port)
    : host_(std::move(host)), token_(isLoopback(host_) ? "" : randomToken()), server_(host_, port) {}

std::string GuardedServer::url() const {
  const std::string shown = host_.find(':') == std::string::npos ? host_ : '[' + host_ + ']';
  return text::cat("http://", shown, ":", port(), "/", token_.empty() ? "" : "?token=", token_);
}

void GuardedServer::start(HttpServer::Handler handler) {
  server_.start([this, handler = std::move(handler)](Request request) {
    Response response = answer(std::move(request), handler);
    response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'; base-uri 'none'";
    response.headers["X-Content-Type-Options"] = "nosniff";
    response.headers["Cache-Control"] = "no-store";
    response.headers["Referrer-Policy"] = "same-origin";
    return response;
  });
}

Response GuardedServer::answer(Request request, const HttpServer::Handler& handler) const {
  const std::optional<Response> refusal = refusalOf(request);
  if (refusal) return *refusal;
  Response response;
  try {
    response = handler(std::move(request));
  } catch (...) {
    response.status = 500;
  }
  if (!token_.empty()) {
    response.headers["Set-Cookie"] = text::cat(cookiePrefix(), token_, "; HttpOnly; SameSite=Strict; Path=/");
  }
  return response;
}

std::optional<Response> GuardedServer::refusalOf(const Request& request) const {
  const std::string host = textOf(request.headers, "host");
  if (!isOwnHost(host)) return Response{403, "text/plain", "foreign Host\n"};
  if (request.headers.contains("origin") && request.headers.at("origin") != "http://" + host) {
    return Response{403, "text/plain", "foreign Origin\n"};
  }
  if (!token_.empty() && !hasToken(request)) {
    return Response{401, "text/plain", "this needs the token from the address that the program printed\n"};
  }
  return std::nullopt;
}

// A foreign site can point its own name at this machine, but cannot make a browser send another name or an address.
bool GuardedServer::isOwnHost(const std::string& hostHeader) const {
  using boost::urls::host_type;
  const auto authority = boost::urls::parse_authority(hostHeader);
  if (!authority || authority->has_userinfo()) return false;
  const auto written = authority->encoded_host_address();
  const std::string name(written.data(), written.size());
  if (isLoopback(name) || boost::iequals(name, host_)) return true;
  if (token_.empty()) return false;
  const bool isAddress = authority->host_type() == host_type::ipv4 || authority->host_type() == host_type::ipv6;
  return isAddress || isNameOfThisMachine(name);
}

bool GuardedServer::hasToken(const Request& request) const {
  if (equalInConstantTime(textOf(request.query, "token"), token_)) return true;
  constexpr std::string_view kScheme = "Bearer ";
  const std::string authorization = textOf(request.headers, "authorization");
  const bool isBearer = boost::istarts_with(authorization, kScheme);
  if (isBearer && equalInConstantTime(authorization.substr(kScheme.size()), token_)) return true;
  const std::string cookies = textOf(request.headers, "cookie");
  const std::string prefix = cookiePrefix();
  const std::size_t start = cookies.find(prefix);
  if (start == std::string::npos) return false;
  return equalInConstantTime(cookies.substr(start + prefix.size(), token_.size()), token_);
}

// A browser sends a host's cookies to all of its ports, so the port is part of the name.
std::string GuardedServer::cookiePrefix() const { return text::cat("teacup", port(), "="); }

}  // namespace teacup::ui
