#pragma once

#include <filesystem>

#include "bench/support.hpp"

namespace bench {

/// A path for a file or a folder, which is removed with this.
struct ScratchFile {
  explicit ScratchFile(std::string_view name);
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile();
  std::string path;
};

/// A program whose standard output goes to a file.
class Process {
 public:
  Process(std::vector<std::string> command, const std::string& output);
  /// Throws unless it succeeds. Returns the most megabytes that it was seen to hold.
  double await();

 private:
  std::string name_;
  int id_ = 0;
};

}  // namespace bench
