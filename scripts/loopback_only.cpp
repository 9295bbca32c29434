// Preloaded into the daemons of scripts/storm-cluster. Storm has no setting for the address that Nimbus and its
// workers listen on, and a Nimbus without authentication runs whatever it is sent, so "any address" becomes
// loopback here.
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int bind(int socket, const sockaddr* address, socklen_t length) noexcept {
  sockaddr_in narrowed{};
  if (address->sa_family == AF_INET) {
    narrowed = *reinterpret_cast<const sockaddr_in*>(address);
    if (narrowed.sin_addr.s_addr == htonl(INADDR_ANY)) narrowed.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address = reinterpret_cast<const sockaddr*>(&narrowed);
  }
  return static_cast<int>(syscall(SYS_bind, socket, address, length));
}
