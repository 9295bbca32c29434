#pragma once

#include <memory>
#include <string>

#include "descriptor.hpp"

namespace teacup {

/// Makes its holder the one writer of a file, while others may still read it. The lock is on a second file, which
/// exists only while it is held: closing any descriptor of a database would drop SQLite's own locks on it.
class WriterLock {
 public:
  /// Returns null if someone else holds the lock. Throws teacup::Error if the system refuses it.
  static std::unique_ptr<WriterLock> tryToTake(const std::string& path);

  WriterLock(std::string path, Descriptor descriptor)
      : path_(std::move(path)), descriptor_(std::move(descriptor)) {}
  ~WriterLock() { ::unlink(path_.c_str()); }

 private:
  std::string path_;
  Descriptor descriptor_;
};

}  // namespace teacup
