#include "client/tls_context.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include <fstream>
#include <system_error>

#include "client/client_settings.hpp"

namespace teacup::storm {
namespace {

/// What a keystore, a truststore or a PEM file holds. The certificate of the key comes first.
struct KeyStore {
  std::shared_ptr<EVP_PKEY> key;
  std::vector<std::shared_ptr<X509>> certificates;
};

constexpr std::string_view kConversion =
    "keytool -importkeystore -srckeystore OLD -destkeystore NEW.p12 -deststoretype PKCS12";

Error storeError(keys::Key pathKey, std::string_view what) {
  ERR_clear_error();
  return Error{text::cat("the file of ", pathKey, " ", what)};
}

std::string readStoreFile(const Config& conf, keys::Key pathKey) {
  constexpr std::size_t kLargestStore = std::size_t{4} << 20;
  std::string content(kLargestStore, '\0');
  std::ifstream file(std::string(conf.get(pathKey).asString()), std::ios::binary);
  file.read(content.data(), kLargestStore);
  if (file.good()) throw storeError(pathKey, "is too large to be a store of keys");
  if (!file.eof()) throw storeError(pathKey, "cannot be read: " + std::generic_category().message(errno));
  content.resize(static_cast<std::size_t>(file.gcount()));
  return content;
}

std::shared_ptr<BIO> readerOf(const std::string& content) {
  return {BIO_new_mem_buf(content.data(), static_cast<int>(content.size())), BIO_free};
}

KeyStore parsePem(const std::string& content, std::string password, keys::Key pathKey, keys::Key passwordKey) {
  KeyStore store;
  const std::shared_ptr<BIO> reader = readerOf(content);
  // Without a password, not even an empty one, OpenSSL would ask for it at the terminal.
  while (X509* certificate = PEM_read_bio_X509_AUX(reader.get(), nullptr, nullptr, password.data()))
    store.certificates.emplace_back(certificate, X509_free);
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
    throw storeError(pathKey, "has a damaged certificate");
  if (content.find("PRIVATE KEY-----") != std::string::npos) {
    store.key = {PEM_read_bio_PrivateKey(readerOf(content).get(), nullptr, nullptr, password.data()),
                 EVP_PKEY_free};
    if (!store.key)
      throw storeError(pathKey, text::cat("has a key that is damaged, or needs another ", passwordKey));
  }
  ERR_clear_error();
  return store;
}

KeyStore parsePkcs12(const std::string& content, const std::string& password, keys::Key pathKey,
                     keys::Key passwordKey) {
  const std::shared_ptr<PKCS12> archive(d2i_PKCS12_bio(readerOf(content).get(), nullptr), PKCS12_free);
  if (!archive) throw storeError(pathKey, "is neither PKCS12 nor PEM");
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  if (PKCS12_parse(archive.get(), password.c_str(), &key, &own, &others) != 1) {
    if (ERR_GET_REASON(ERR_peek_last_error()) == PKCS12_R_MAC_VERIFY_FAILURE)
      throw storeError(pathKey, text::cat("does not open with ", passwordKey));
    throw storeError(pathKey, text::cat("cannot be decrypted (", takeTlsReason(),
                                        "); if its cipher is an old one, convert it with: ", kConversion));
  }
  KeyStore store{{key, EVP_PKEY_free}, {}};
  if (own != nullptr) store.certificates.emplace_back(own, X509_free);
  while (X509* other = sk_X509_shift(others)) store.certificates.emplace_back(other, X509_free);
  sk_X509_free(others);
  return store;
}

/// Its content decides its format: since Java 9, keytool writes PKCS12 even to a name that ends in ".jks".
KeyStore loadStore(const Config& conf, keys::Key pathKey, keys::Key passwordKey) {
  const std::string content = readStoreFile(conf, pathKey);
  const std::string password(conf.get(passwordKey, "").asString());
  if (content.starts_with("\xFE\xED\xFE\xED") || content.starts_with("\xCE\xCE\xCE\xCE"))
    throw storeError(pathKey, text::cat("is in Java's own format, JKS or JCEKS; convert it with: ", kConversion));
  return content.find("-----BEGIN ") != std::string::npos ? parsePem(content, password, pathKey, passwordKey)
                                                          : parsePkcs12(content, password, pathKey, passwordKey);
}

void addTrust(SSL_CTX* context, const Config& conf) {
  const KeyStore store = loadStore(conf, client::kTruststore, client::kTruststorePassword);
  if (store.certificates.empty()) throw storeError(client::kTruststore, "has no certificate");
  for (const std::shared_ptr<X509>& certificate : store.certificates)
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate.get());
  // As in Java, whatever the store holds is trusted, be it an intermediate or Nimbus's own certificate.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
}

void addIdentity(SSL_CTX* context, const Config& conf) {
  const bool apart = !conf.get(client::kKeyFile).isNull() && !conf.get(client::kCertificateFile).isNull();
  const keys::Key keyFile = apart ? client::kKeyFile : client::kKeystore;
  const keys::Key certificateFile = apart ? client::kCertificateFile : client::kKeystore;
  KeyStore store = loadStore(conf, keyFile, client::kKeystorePassword);
  if (apart) store.certificates = loadStore(conf, certificateFile, client::kKeystorePassword).certificates;
  if (!store.key) throw storeError(keyFile, "has no private key");
  if (store.certificates.empty()) throw storeError(certificateFile, "has no certificate");
  if (X509_check_private_key(store.certificates[0].get(), store.key.get()) != 1)
    throw storeError(keyFile, "has a key that is not that of the client's certificate");
  bool usable = SSL_CTX_use_certificate(context, store.certificates[0].get()) == 1 &&
                SSL_CTX_use_PrivateKey(context, store.key.get()) == 1;
  for (std::size_t i = 1; usable && i < store.certificates.size(); ++i)
    usable = SSL_CTX_add1_chain_cert(context, store.certificates[i].get()) == 1;
  if (!usable) throw storeError(certificateFile, "has a certificate that cannot be used: " + takeTlsReason());
}

}  // namespace

std::string takeTlsReason() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "OpenSSL gives no reason";
}

TlsContext makeTlsContext(const Config& conf) {
  ERR_clear_error();
  TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (!context || SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) != 1)
    throw Error("TLS cannot be set up: " + takeTlsReason());
  addTrust(context.get(), conf);
  if (client::presentsCertificate(conf)) addIdentity(context.get(), conf);
  return context;
}

}  // namespace teacup::storm
