#pragma once

#include <teacup/config/config.hpp>

#include <openssl/ssl.h>

#include <memory>

namespace teacup::storm {

using TlsContext = std::shared_ptr<SSL_CTX>;

/// Reads the truststore and the client's certificate, for a config that has no security problems. An error names
/// the setting at fault, but never its value.
TlsContext makeTlsContext(const Config& conf);

/// Takes OpenSSL's reason for its latest failure on this thread.
std::string takeTlsReason();

}  // namespace teacup::storm
