#include "client/tls_transport.hpp"

#include <teacup/text.hpp>

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <thrift/transport/TVirtualTransport.h>

#include <array>

#include "client/client_settings.hpp"

namespace teacup::storm {
namespace {

using apache::thrift::transport::TTransport;
using apache::thrift::transport::TTransportException;

class TlsTransport final : public apache::thrift::transport::TVirtualTransport<TlsTransport> {
 public:
  TlsTransport(std::shared_ptr<TTransport> socket, const TlsContext& context, std::string host)
      : socket_(std::move(socket)), host_(std::move(host)), session_(SSL_new(context.get()), SSL_free) {
    if (!session_) throw std::bad_alloc();
    SSL_set_bio(session_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    demandHost();
    SSL_set_cert_cb(session_.get(), noteCertificateRequest, this);
    drive([&] { return SSL_connect(session_.get()); });
  }

  bool isOpen() const override { return socket_->isOpen(); }

  std::uint32_t read(std::uint8_t* bytes, std::uint32_t size) {
    const int got = drive([&] { return SSL_read(session_.get(), bytes, static_cast<int>(size)); });
    mayRefuseCertificate_ = false;
    return static_cast<std::uint32_t>(got);
  }
  void write(const std::uint8_t* bytes, std::uint32_t size) {
    if (size > 0) drive([&] { return SSL_write(session_.get(), bytes, static_cast<int>(size)); });
  }

 private:
  static int noteCertificateRequest(SSL* /*session*/, void* self) {
    static_cast<TlsTransport*>(self)->mayRefuseCertificate_ = true;
    return 1;
  }

  void demandHost() {
    X509_VERIFY_PARAM* demands = SSL_get0_param(session_.get());
    if (X509_VERIFY_PARAM_set1_ip_asc(demands, host_.c_str()) == 1) return;
    X509_VERIFY_PARAM_set_hostflags(demands, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (X509_VERIFY_PARAM_set1_host(demands, host_.data(), host_.size()) != 1 ||
        SSL_set_tlsext_host_name(session_.get(), host_.c_str()) != 1)
      throw TlsRefusal(text::quote(host_) + " is no host name");
  }

  /// Repeats a step of OpenSSL's until it succeeds, and carries bytes between its buffers and the socket.
  template <class Step>
  int drive(const Step& step) {
    try {
      while (true) {
        ERR_clear_error();
        const int result = step();
        const int state = SSL_get_error(session_.get(), result);
        if (state == SSL_ERROR_ZERO_RETURN) throw closed();
        if (state != SSL_ERROR_NONE && state != SSL_ERROR_WANT_READ) throw TlsRefusal(failure());
        send();
        if (state == SSL_ERROR_NONE) return result;
        receive();
      }
    } catch (const TlsRefusal&) {
      throw;
    } catch (const TTransportException& error) {
      throw TTransportException(error.getType(), error.what() + certificateHint());
    }
  }

  void send() {
    while (true) {
      const int size = BIO_read(SSL_get_wbio(session_.get()), buffer_.data(), kBufferSize);
      if (size <= 0) return;
      socket_->write(buffer_.data(), static_cast<std::uint32_t>(size));
    }
  }
  void receive() {
    const std::uint32_t size = socket_->read(buffer_.data(), kBufferSize);
    if (size == 0) throw closed();
    BIO_write(SSL_get_rbio(session_.get()), buffer_.data(), static_cast<int>(size));
  }

  static TTransportException closed() { return {TTransportException::END_OF_FILE, "the other side has closed it"}; }

  std::string failure() const {
    const std::string reason = takeTlsReason();
    const long verdict = SSL_get_verify_result(session_.get());
    if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH)
      return "its certificate is not for the host " + text::quote(host_);
    if (verdict != X509_V_OK)
      return text::cat("its certificate is not trusted by ", client::kTruststore, ": ",
                       X509_verify_cert_error_string(verdict));
    return reason + certificateHint();
  }

  /// A server that refuses a client often just hangs up.
  std::string certificateHint() const {
    if (!mayRefuseCertificate_) return "";
    if (SSL_get_certificate(session_.get()) != nullptr) return "; it may not trust the client certificate";
    return text::cat("; it asks for a client certificate, and none is sent while ", client::kAuthRequired,
                     " is false");
  }

  static constexpr int kBufferSize = 1 << 15;

  std::shared_ptr<TTransport> socket_;
  std::string host_;
  std::unique_ptr<SSL, decltype(&SSL_free)> session_;
  /// This holds from the server's request for a certificate until its first answer, as TLS 1.3 refuses a client
  /// after the handshake.
  bool mayRefuseCertificate_ = false;
  std::array<std::uint8_t, kBufferSize> buffer_{};
};

}  // namespace

std::shared_ptr<TTransport> startTls(std::shared_ptr<TTransport> socket, const TlsContext& context,
                                     const std::string& host) {
  return std::make_shared<TlsTransport>(std::move(socket), context, host);
}

}  // namespace teacup::storm
