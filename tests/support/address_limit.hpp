#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace teacup::tests {

/// While it lives, the system refuses the process a stack of kHugeStackKib, but not what else a test needs.
class AddressLimit {
 public:
  static constexpr int kHugeStackKib = 1 << 20;

  AddressLimit() {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    ::getrlimit(RLIMIT_AS, &before_);
    const rlimit tight{pages * static_cast<rlim_t>(::sysconf(_SC_PAGESIZE)) + (rlim_t{768} << 20),
                       before_.rlim_max};
    ::setrlimit(RLIMIT_AS, &tight);
  }
  AddressLimit(const AddressLimit&) = delete;
  AddressLimit& operator=(const AddressLimit&) = delete;
  ~AddressLimit() { ::setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

}  // namespace teacup::tests
