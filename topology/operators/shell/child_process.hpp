#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "multilang/descriptor.hpp"

namespace teacup {

/// A child in a process group of its own, with its three standard streams. The group is killed with this object,
/// and the child also when the thread that started it ends, however that happens.
class ChildProcess {
 public:
  /// Throws teacup::Error if the program cannot be run.
  explicit ChildProcess(const std::vector<std::string>& command);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(0); }

  void write(std::string_view bytes) { unwritten_ += bytes; }
  /// Writes what it can, and returns what it can read, waiting up to `milliseconds` for either.
  std::string exchange(int milliseconds);
  bool hasClosedOutput() const { return !output_; }
  /// The last 2 KiB of its standard error.
  const std::string& errorTail() const { return errorTail_; }
  /// Closes its input, gives it up to `milliseconds` to exit, and kills its group. Returns how it ended.
  std::string stop(int milliseconds);

 private:
  pid_t pid_ = -1;
  Descriptor input_, output_, errors_;
  std::string unwritten_;
  std::size_t written_ = 0;
  std::string errorTail_;
};

}  // namespace teacup
