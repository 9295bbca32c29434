#include "stores/writer_lock.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <system_error>

namespace teacup {

std::unique_ptr<WriterLock> WriterLock::tryToTake(const std::string& path) {
  const std::string lockPath = path + "-lock";
  while (true) {
    Descriptor descriptor(::open(lockPath.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    struct stat status {};
    if (!descriptor || ::flock(descriptor.get(), LOCK_EX | LOCK_NB) != 0 ||
        ::fstat(descriptor.get(), &status) != 0) {
      if (errno == EWOULDBLOCK) return nullptr;
      const std::string cause = std::generic_category().message(errno);
      throw Error(text::cat("state file ", text::quote(path), " cannot be used: ", cause));
    }
    // The last holder may have removed the file after it was opened here.
    if (status.st_nlink != 0) return std::make_unique<WriterLock>(lockPath, std::move(descriptor));
  }
}

}  // namespace teacup
