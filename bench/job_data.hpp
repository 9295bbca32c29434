#pragma once

#include "bench/process.hpp"

namespace bench {

/// The input of one of the jobs in bench/jobs, in a folder.
struct JobData {
  /// "wordcount", "yahoo", "nexmark5" or "nexmark8".
  static const JobData& of(const std::string& job);
  explicit JobData(std::string_view name) : folder(name) { std::filesystem::create_directory(folder.path); }

  ScratchFile folder;
  /// Words, or events.
  std::size_t records = 0;
  /// For each block, the time up to which windows can close once it has been read. Empty for words.
  std::vector<std::int64_t> closedBy;
};

}  // namespace bench
