#pragma once

#include <teacup/shell/shell_components.hpp>

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "descriptor.hpp"

namespace teacup {

/// A child in a process group of its own, with its three standard streams. The group is killed with this object,
/// and the child also when the thread that started it ends, however that happens.
class ChildProcess {
 public:
  using LineSink = std::function<void(std::string_view)>;

  /// `onErrorLine` gets each line of its standard error. Throws teacup::Error if the program cannot be run.
  ChildProcess(const detail::ChildLaunch& launch, LineSink onErrorLine);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(0); }

  void write(std::string_view bytes) { unwritten_ += bytes; }
  /// Writes what it can, and returns what it can read, waiting up to `milliseconds` for either.
  std::string exchange(int milliseconds);
  bool hasClosedOutput() const { return !output_; }
  /// Returns whether the child is known to have read all its input, and to do nothing until there is more.
  bool awaitsInput() const;
  /// Returns the last 2 KiB of its standard error.
  const std::string& errorTail() const { return errorTail_; }
  /// Closes its input, gives it up to `milliseconds` to exit, and kills its group. Returns how it ended.
  std::string stop(int milliseconds);

 private:
  void writeInput();
  void readErrors();
  void reportErrorLine();

  pid_t pid_ = -1;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  Descriptor inputsOtherEnd_;  // While a pipe has a reader, writing to it raises no SIGPIPE.
  LineSink onErrorLine_;
  std::string unwritten_;
  std::size_t written_ = 0;
  std::string errorTail_;
  std::string errorLine_;
};

}  // namespace teacup
