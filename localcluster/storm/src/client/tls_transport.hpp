#pragma once

#include <thrift/transport/TTransport.h>

#include "client/tls_context.hpp"

namespace teacup::storm {

/// One side has refused the other, so that waiting does not help.
class TlsRefusal : public apache::thrift::transport::TTransportException {
 public:
  using TTransportException::TTransportException;
};

/// TLS over an open socket, with a peer whose certificate is trusted and names `host`. All bytes go through the
/// socket, so its timeouts hold, and a lost peer raises no SIGPIPE.
std::shared_ptr<apache::thrift::transport::TTransport> startTls(
    std::shared_ptr<apache::thrift::transport::TTransport> socket, const TlsContext& context,
    const std::string& host);

}  // namespace teacup::storm
