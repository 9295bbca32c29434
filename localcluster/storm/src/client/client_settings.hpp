#pragma once

#include <teacup/config/keys.hpp>

/// The settings that say how this program reaches Nimbus.
namespace teacup::storm::client {

inline constexpr keys::Key kUseTls = "nimbus.thrift.client.use.tls";
inline constexpr keys::Key kTlsPort = "nimbus.thrift.tls.port";
inline constexpr keys::Key kAuthRequired = "nimbus.thrift.tls.client.auth.required";
inline constexpr keys::Key kTruststore = "nimbus.thrift.tls.client.truststore.path";
inline constexpr keys::Key kTruststorePassword = "nimbus.thrift.tls.client.truststore.password";
inline constexpr keys::Key kKeystore = "nimbus.thrift.tls.client.keystore.path";
inline constexpr keys::Key kKeystorePassword = "nimbus.thrift.tls.client.keystore.password";
inline constexpr keys::Key kKeyFile = "nimbus.thrift.tls.client.key.path";
inline constexpr keys::Key kCertificateFile = "nimbus.thrift.tls.client.cert.path";
inline constexpr keys::Key kLeaderWait = "teacup.storm.leader.wait.secs";

inline bool usesTls(const Config& conf) { return conf.get(kUseTls) == Value(true); }
inline bool presentsCertificate(const Config& conf) { return conf.get(kAuthRequired) != Value(false); }

/// Security that the config asks for and this client lacks, and mistakes in its TLS settings. It reads no file, and
/// shows no value of those settings.
std::vector<std::string> findSecurityProblems(const Config& conf);

}  // namespace teacup::storm::client
