// Beast's headers are slow to compile, so only this file includes them.
#include "server/http_server.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <sys/socket.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include <list>
#include <thread>

namespace teacup::ui {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace urls = boost::urls;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::string_view kEndOfHead = "\r\n\r\n";
constexpr std::size_t kLargestHead = (16 << 10) + kEndOfHead.size();
constexpr std::size_t kLargestBody = 16 << 10;
/// Routes are matched by std::regex, which needs stack in proportion to the length of the path.
constexpr std::size_t kLongestTarget = 8 << 10;
/// This leaves most of the usual 1,024 file descriptors to the topology.
constexpr std::size_t kMostConnections = 256;
constexpr std::size_t kHandlerThreads = 8;

constexpr std::chrono::seconds kTimeToRead{3};
constexpr std::chrono::seconds kTimeToWrite{10};
constexpr std::chrono::milliseconds kTimeToLinger{200};
constexpr std::chrono::milliseconds kPauseInAccepting{50};

NamedTexts parametersOf(const urls::url_view_base& url) {
  urls::encoding_opts options;
  options.space_as_plus = true;
  NamedTexts parameters;
  for (const auto& parameter : url.encoded_params()) {
    parameters.emplace(parameter.key.decode(options), parameter.value.decode(options));
  }
  return parameters;
}

/// A body that is no valid form has no fields. It is not refused, because curl declares even JSON to be a form.
NamedTexts formOf(const Request& request) {
  if (!textOf(request.headers, "content-type").starts_with("application/x-www-form-urlencoded")) return {};
  const auto encoded = urls::make_pct_string_view(request.body);
  if (!encoded) return {};
  urls::url url;
  url.set_encoded_query(*encoded);
  return parametersOf(url);
}

/// Reads one request, has it handled, and writes the response. The connection lives as long as one of those steps
/// is pending. Except for the handler, everything runs on the socket's thread.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, asio::thread_pool& handlerThreads, const HttpServer::Handler& handler)
      : socket_(std::move(socket)),
        deadline_(socket_.get_executor()),
        handlerThreads_(handlerThreads),
        handler_(handler) {}

  /// The head is collected before Beast sees it, because the limit of some Beast versions does not count the lines
  /// that they have already parsed.
  void start() {
    beginPhase(Phase::Reading, kTimeToRead);
    asio::async_read_until(socket_, asio::dynamic_buffer(input_, kLargestHead), kEndOfHead,
                           std::bind_front(&Connection::onHead, shared_from_this()));
  }

  bool waitsForClient() const { return phase_ != Phase::Handling; }

  void close() {
    error_code ignored;
    socket_.close(ignored);
  }

 private:
  enum class Phase { Reading, Handling, Writing, Lingering };

  void beginPhase(Phase phase, std::chrono::milliseconds allowed) {
    phase_ = phase;
    deadline_.expires_after(allowed);
    deadline_.async_wait([weak = weak_from_this(), phase](const error_code& error) {
      const std::shared_ptr<Connection> self = weak.lock();
      if (!error && self && self->phase_ == phase) self->onDeadline();
    });
  }

  void onDeadline() {
    if (phase_ == Phase::Reading) {
      // The read then fails at the end of the input, and the client can still be sent its refusal.
      error_code ignored;
      socket_.shutdown(tcp::socket::shutdown_receive, ignored);
    } else {
      close();
    }
  }

  void onHead(const error_code& error, std::size_t headSize) {
    const http::status verdict = error ? http::status::bad_request : parseHead(headSize);
    if (verdict != http::status::ok) {
      refuse(verdict);
      return;
    }
    input_.erase(0, headSize);
    const std::size_t arrived = std::min(input_.size(), bodySize_);
    input_.resize(bodySize_);
    asio::async_read(socket_, asio::buffer(input_) + arrived,
                     std::bind_front(&Connection::onBody, shared_from_this()));
  }

  /// Fills in the request and returns `ok`, or returns the status to refuse the request with.
  http::status parseHead(std::size_t headSize) {
    http::request_parser<http::string_body> parser;
    parser.header_limit(kLargestHead);
    parser.body_limit(kLargestBody);
    error_code error;
    parser.put(asio::buffer(input_, headSize), error);
    if (error == http::error::body_limit) return http::status::payload_too_large;
    if (error || !parser.is_header_done()) return http::status::bad_request;

    const auto& head = parser.get();
    // The size of an encoded body is not known in advance.
    if (head.count(http::field::transfer_encoding) > 0 || head.count(http::field::content_encoding) > 0) {
      return http::status::payload_too_large;
    }
    if (head.count(http::field::host) > 1) return http::status::bad_request;
    if (head.target().size() > kLongestTarget) return http::status::uri_too_long;
    const auto target = urls::parse_origin_form(head.target());
    if (!target || head.method() == http::verb::unknown) return http::status::bad_request;

    bodySize_ = parser.content_length().value_or(0);
    omitsBody_ = head.method() == http::verb::head;
    request_.method = omitsBody_ ? "GET" : std::string(head.method_string());
    request_.path = target->path();
    request_.query = parametersOf(*target);
    for (const auto& field : head) {
      const std::string name(field.name_string());
      request_.headers.emplace(boost::to_lower_copy(name, std::locale::classic()), std::string(field.value()));
    }
    return http::status::ok;
  }

  void onBody(const error_code& error, std::size_t /*size*/) {
    if (error) {
      refuse(http::status::bad_request);
      return;
    }
    request_.body = std::move(input_);
    request_.form = formOf(request_);
    // This phase has no deadline, because a kill answers only when its topology has drained.
    phase_ = Phase::Handling;
    asio::post(handlerThreads_, [self = shared_from_this(), socketThread = socket_.get_executor()]() mutable {
      Response response = self->handler_(std::move(self->request_));
      // The pointer moves along, so that the connection is never destroyed on a handler's thread.
      asio::post(socketThread, std::bind_front(&Connection::respond, std::move(self), std::move(response)));
    });
  }

  void refuse(http::status status) { respond({.status = static_cast<int>(status)}); }

  void respond(Response response) {
    output_.result(static_cast<unsigned>(response.status));
    for (const auto& [name, value] : response.headers) output_.set(name, value);
    if (!response.contentType.empty()) output_.set(http::field::content_type, response.contentType);
    output_.keep_alive(false);
    output_.content_length(response.body.size());
    if (!omitsBody_) output_.body() = std::move(response.body);
    beginPhase(Phase::Writing, kTimeToWrite);
    http::async_write(socket_, output_, std::bind_front(&Connection::onWritten, shared_from_this()));
  }

  /// Closing with input unread would reset the connection, and the client could lose its response.
  void onWritten(const error_code& error, std::size_t /*size*/) {
    if (error) return;
    error_code ignored;
    socket_.shutdown(tcp::socket::shutdown_send, ignored);
    beginPhase(Phase::Lingering, kTimeToLinger);
    discardInput();
  }

  void discardInput() {
    input_.resize(kLargestBody);
    socket_.async_read_some(asio::buffer(input_),
                            [self = shared_from_this()](const error_code& error, std::size_t) {
                              if (!error) self->discardInput();
                            });
  }

  tcp::socket socket_;
  asio::steady_timer deadline_;
  asio::thread_pool& handlerThreads_;
  const HttpServer::Handler& handler_;
  Phase phase_ = Phase::Reading;
  std::string input_;
  std::size_t bodySize_ = 0;
  bool omitsBody_ = false;
  Request request_;
  http::response<http::string_body> output_;
};

}  // namespace

/// Accepts connections and owns the threads. It opens its sockets through system calls, because Asio's own would be
/// inherited by the child processes of shell components.
class HttpServer::Listener {
 public:
  Listener(const std::string& host, int port) {
    std::string cause = "no such address";
    for (const auto& address : resolve(host, port)) {
      const error_code error = listenOn(address.endpoint());
      if (!error) return;
      cause = error.message();
    }
    throw Error(text::cat("the dashboard cannot listen on ", host, " port ", port, ": ", cause));
  }

  int port() const { return endpoint_.port(); }

  void start(Handler handler) {
    handler_ = std::move(handler);
    awaitClient();
    socketThread_ = std::jthread([this] { context_.run(); });
  }

  void stop() {
    context_.stop();
    if (socketThread_.joinable()) socketThread_.join();
    handlerThreads_.stop();
    error_code ignored;
    acceptor_.close(ignored);
    for (const std::weak_ptr<Connection>& weak : connections_) {
      const std::shared_ptr<Connection> connection = weak.lock();
      if (connection) connection->close();
    }
    handlerThreads_.join();
  }

 private:
  tcp::resolver::results_type resolve(const std::string& host, int port) {
    if (host.empty() || port < 0 || port > UINT16_MAX) return {};
    error_code ignored;
    return tcp::resolver(context_).resolve(host, std::to_string(port), tcp::resolver::numeric_service, ignored);
  }

  error_code listenOn(const tcp::endpoint& endpoint) {
    const int descriptor = ::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) return {errno, boost::system::system_category()};
    try {
      tcp::acceptor acceptor(context_, endpoint.protocol(), descriptor);
      acceptor.native_non_blocking(true);
      acceptor.set_option(tcp::acceptor::reuse_address(true));
      acceptor.set_option(tcp::no_delay(true));
      acceptor.bind(endpoint);
      acceptor.listen();
      endpoint_ = acceptor.local_endpoint();
      acceptor_ = std::move(acceptor);
      return {};
    } catch (const boost::system::system_error& failure) {
      return failure.code();
    }
  }

  void awaitClient() {
    acceptor_.async_wait(tcp::acceptor::wait_read, [this](const error_code&) {
      if (makeRoom() && acceptClient()) {
        awaitClient();
      } else {
        // The client is still in the backlog, so trying again at once would spin.
        pause_.expires_after(kPauseInAccepting);
        pause_.async_wait([this](const error_code&) { awaitClient(); });
      }
    });
  }

  /// At the limit, this closes the oldest connection that waits for its client. It returns false if there is none.
  bool makeRoom() {
    connections_.remove_if([](const std::weak_ptr<Connection>& connection) { return connection.expired(); });
    if (connections_.size() < kMostConnections) return true;
    const auto oldest = std::ranges::find_if(connections_, [](const std::weak_ptr<Connection>& connection) {
      return connection.lock()->waitsForClient();
    });
    if (oldest == connections_.end()) return false;
    oldest->lock()->close();
    connections_.erase(oldest);
    return true;
  }

  /// Returns false if the system lacks the means for another connection.
  bool acceptClient() {
    const int descriptor = ::accept4(acceptor_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
    if (descriptor < 0) return errno == EAGAIN || errno == ECONNABORTED;
    tcp::socket socket(context_);
    error_code error;
    socket.assign(endpoint_.protocol(), descriptor, error);
    if (error) {
      ::close(descriptor);
      return false;
    }
    const auto connection = std::make_shared<Connection>(std::move(socket), handlerThreads_, handler_);
    connections_.push_back(connection);
    connection->start();
    return true;
  }

  Handler handler_;
  asio::io_context context_;
  tcp::acceptor acceptor_{context_};
  tcp::endpoint endpoint_;
  asio::steady_timer pause_{context_};
  /// The oldest connection comes first.
  std::list<std::weak_ptr<Connection>> connections_;
  /// Its queue may hold connections, so it must be destroyed before the context of their sockets.
  asio::thread_pool handlerThreads_{kHandlerThreads};
  std::jthread socketThread_;
};

HttpServer::HttpServer(const std::string& host, int port) : listener_(std::make_unique<Listener>(host, port)) {}
HttpServer::~HttpServer() { stop(); }

int HttpServer::port() const { return listener_->port(); }
void HttpServer::start(Handler handler) { listener_->start(std::move(handler)); }
void HttpServer::stop() { listener_->stop(); }

}  // namespace teacup::ui
