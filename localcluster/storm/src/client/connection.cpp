#include "client/connection.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/runtime/clock.hpp>
#include <teacup/text.hpp>

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include <charconv>

// Thrift declares it for a map's key, and leaves it to be defined.
bool teacup::wire::Source::operator<(const Source& other) const {
  return std::tie(component, stream) < std::tie(other.component, other.stream);
}

namespace teacup::storm {

namespace thrift = apache::thrift;

Connection::Address Connection::parse(const std::string& written, int defaultPort) {
  const std::size_t colon = written.ends_with(']') ? std::string::npos : written.rfind(':');
  Address address{written.substr(0, colon), defaultPort};
  if (colon != std::string::npos) {
    const auto [end, error] =
        std::from_chars(written.data() + colon + 1, written.data() + written.size(), address.port);
    if (error != std::errc() || *end != '\0') address.port = 0;
  }
  std::erase_if(address.host, [](char byte) { return byte == '[' || byte == ']'; });
  if (address.host.empty() || address.port < 1 || address.port > 65535)
    throw Error(text::cat("Nimbus's address must be HOST:PORT, not ", text::quote(written)));
  return address;
}

Connection::Connection(const std::string& address, const Config& conf) {
  for (const keys::Key key : {keys::kNimbusSeeds, keys::kNimbusPort, keys::kNimbusRetries,
                              keys::kNimbusRetryInterval, keys::kNimbusTimeout}) {
    if (const std::string problem = keys::problemWith(key, conf.get(key)); !problem.empty()) throw Error(problem);
  }
  const auto number = [&](keys::Key key) { return static_cast<int>(keys::setting(conf, key).asLong()); };
  retries_ = number(keys::kNimbusRetries);
  timeoutMilliseconds_ = number(keys::kNimbusTimeout);
  interval_ = std::chrono::milliseconds(number(keys::kNimbusRetryInterval));
  const Value seeds = address.empty() ? conf.get(keys::kNimbusSeeds, ValueList()) : Value::list({address});
  for (const Value& seed : seeds.asList())
    seeds_.push_back(parse(std::string(seed.asString()), number(keys::kNimbusPort)));
  if (seeds_.empty()) throw Error("no Nimbus is named: give HOST:PORT, or set nimbus.seeds");
  const Value transport = conf.get("storm.thrift.transport", "SimpleTransportPlugin");
  if (!transport.is(Value::Type::String) || !transport.asString().ends_with("SimpleTransportPlugin")) {
    throw Error(text::cat("storm.thrift.transport is ", transport.toString(),
                          ", but only the default transport, without authentication, is supported"));
  }
  TEACUP_THRIFT_OUTPUT.setOutputFunction([](const char*) {});  // It would print each error that it also throws.
}

void Connection::open(const Address& address, int timeoutMilliseconds) {
  current_ = text::cat(address.host, ":", address.port);
  const auto socket = std::make_shared<thrift::transport::TSocket>(address.host, address.port);
  setTimeout_ = [socket](int milliseconds) {
    socket->setConnTimeout(milliseconds);
    socket->setRecvTimeout(milliseconds);
    socket->setSendTimeout(milliseconds);
  };
  setTimeout_(timeoutMilliseconds);
  socket->open();
  client_ = std::make_unique<wire::NimbusClient>(std::make_shared<thrift::protocol::TBinaryProtocol>(
      std::make_shared<thrift::transport::TFramedTransport>(socket)));
}

void Connection::findLeader() {
  constexpr int kLongestGreeting = 4000;
  std::vector<std::string> problems;
  for (const Address& seed : seeds_) {
    std::string_view stage = "cannot reach Nimbus at ";
    try {
      open(seed, std::min(timeoutMilliseconds_, kLongestGreeting));
      stage = "something listens, but does not answer as Nimbus does, at ";
      wire::Cluster cluster;
      client_->getClusterInfo(cluster);
      setTimeout_(timeoutMilliseconds_);
      // A lone Nimbus may know itself by a name that only the seed's address reaches, as through a tunnel.
      if (cluster.nimbuses.size() <= 1) return;
      stage = "cannot reach the leading Nimbus at ";
      const auto leader = std::ranges::find_if(cluster.nimbuses, &wire::Master::leads);
      if (leader != cluster.nimbuses.end()) return open({leader->host, leader->port}, timeoutMilliseconds_);
      problems.push_back("no Nimbus leads the cluster of " + current_);
    } catch (const wire::Forbidden&) {
      throw;
    } catch (const thrift::TException& error) {
      problems.push_back(text::cat(stage, current_, " (", error.what(), ")"));
    }
    client_.reset();
  }
  throw ConnectionError(text::join(problems, "; "));
}

void Connection::attempt(const Call& call) {
  try {
    if (!client_) findLeader();
    call(*client_);
  } catch (const wire::NameInUse& error) {
    throw AlreadyAliveException(error.message + ": it already exists on cluster");
  } catch (const wire::NoSuchTopology& error) {
    throw NotAliveException(error.message + ": it does not exist on cluster");
  } catch (const wire::BadTopology& error) {
    throw InvalidTopologyException("Nimbus refuses the topology: " + error.message);
  } catch (const wire::Forbidden& error) {
    throw Error("Nimbus does not authorize this: " + error.message);
  } catch (const thrift::TApplicationException& error) {
    throw Error(text::cat("Nimbus at ", current_, " has failed (", error.what(), "): its log has the cause"));
  } catch (const thrift::TException& error) {
    client_.reset();
    throw ConnectionError(text::cat("the connection to Nimbus at ", current_, " was lost (", error.what(), ")"));
  }
}

void Connection::pause() const { teacup::sleep(interval_); }

void Connection::retrying(const Call& call) {
  for (int tries = 1;; ++tries) {
    try {
      return attempt(call);
    } catch (const ConnectionError& error) {
      if (tries > retries_)
        throw ConnectionError(
            text::cat(error.what(), ", after ", text::count(static_cast<std::size_t>(tries), "attempt")));
    }
    pause();
  }
}

void Connection::once(const Call& call) {
  retrying([](wire::NimbusClient&) {});
  attempt(call);
}

wire::Cluster Connection::cluster() {
  wire::Cluster cluster;
  retrying([&](wire::NimbusClient& nimbus) { nimbus.getClusterInfo(cluster); });
  return cluster;
}

}  // namespace teacup::storm
