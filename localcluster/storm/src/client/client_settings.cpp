#include "client/client_settings.hpp"

#include <teacup/text.hpp>

namespace teacup::storm::client {
namespace {

bool isGiven(const Value& value) { return !value.isNull() && value != Value(""); }

/// Returns whether the setting leaves Storm's plugin of that name in place.
bool isPlugin(const Value& value, std::string_view name) {
  if (!value.is(Value::Type::String)) return value.isNull();
  return value.asString().substr(value.asString().rfind('.') + 1) == name;
}

void checkTlsSettings(const Config& conf, std::vector<std::string>& problems) {
  const auto demand = [&](keys::Key key, bool met, std::string_view what) {
    if (!met && !conf.get(key).isNull()) problems.push_back(text::cat(key, " must be ", what));
  };
  demand(kUseTls, conf.get(kUseTls).is(Value::Type::Bool), "true or false");
  if (!usesTls(conf)) return;

  constexpr keys::Key kPlugin = "nimbus.thrift.tls.transport";
  demand(kPlugin, isPlugin(conf.get(kPlugin), "TlsTransportPlugin"),
         "Storm's TlsTransportPlugin: no other is supported");
  demand(kAuthRequired, conf.get(kAuthRequired).is(Value::Type::Bool), "true or false");
  const Value& port = conf.get(kTlsPort);
  demand(kTlsPort, port.is(Value::Type::Long) && port.asLong() >= 0 && port.asLong() <= 65535, "a port's number");
  for (const keys::Key key :
       {kTruststore, kTruststorePassword, kKeystore, kKeystorePassword, kKeyFile, kCertificateFile})
    demand(key, conf.get(key).is(Value::Type::String), "a string: put it in quotes");

  const auto has = [&](keys::Key key) { return !conf.get(key).isNull(); };
  if (!has(kTruststore)) problems.push_back(text::cat("TLS needs the certificates to trust: set ", kTruststore));
  if (presentsCertificate(conf) && !has(kKeystore) && !(has(kKeyFile) && has(kCertificateFile))) {
    problems.push_back(text::cat("TLS needs a client certificate: set ", kKeystore, ", or both ", kKeyFile, " and ",
                                 kCertificateFile, "; or set ", kAuthRequired, " to false"));
  }
}

}  // namespace

std::vector<std::string> findSecurityProblems(const Config& conf) {
  std::vector<std::string> problems;
  for (const keys::Key key : {"storm.thrift.transport", "nimbus.thrift.transport"}) {
    if (isPlugin(conf.get(key), "SimpleTransportPlugin")) continue;
    problems.push_back(
        text::cat(key, " is ", conf.get(key).toString(),
                  ", but only the default transport and TLS are supported, without SASL or Kerberos"));
  }
  if (isGiven(conf.get("java.security.auth.login.config")))
    problems.emplace_back("java.security.auth.login.config asks for a JAAS login, which is not supported");
  if (isGiven(conf.get("storm.doAsUser")))
    problems.emplace_back("storm.doAsUser asks to impersonate a user, which is not supported");
  checkTlsSettings(conf, problems);
  return problems;
}

}  // namespace teacup::storm::client
