#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "open_file.hpp"

namespace teacup::connectors {

/// Copies a pipe into a temporary file as it is needed, so that each task can read it and can go back. What all of
/// them have checkpointed is given back to the disk. It outlives its tasks, and any thread may call it.
class PipeSpool {
 public:
  /// Only the first call counts. "-" is standard input.
  void open(const std::string& path, std::size_t tasks);
  const std::shared_ptr<const OpenFile>& file() const { return file_; }

  struct Extent {
    std::uint64_t size = 0;
    bool isWhole = false;
  };
  /// Takes what has come, unless the copy is already longer than `known`.
  Extent extendPast(std::uint64_t known, bool waits);
  /// Promises that the task will not go back before the offset.
  void release(int task, std::uint64_t offset);

 private:
  std::mutex mutex_;
  std::optional<OpenFile> pipe_;
  std::shared_ptr<const OpenFile> file_;
  Extent extent_;
  std::size_t tasks_ = 0;
  std::map<int, std::uint64_t> released_;
};

}  // namespace teacup::connectors
