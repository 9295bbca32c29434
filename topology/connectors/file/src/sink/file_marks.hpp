#pragma once

#include "open_file.hpp"
#include "state/staged_sink.hpp"

namespace teacup::connectors {

/// The receipts and stamps of all the files that one sink writes, or has written with another number of tasks. Both
/// know a file by its length and its last bytes. A stamp is a hidden file beside the output.
class FileMarks {
 public:
  /// `path` is the one that the sink was given.
  FileMarks(const std::string& path, const OutputCheck& check);

  void checkStamps() const;
  /// The commit has brought the file to that length.
  StagedSink::Receipt receiptFor(const OpenFile& file, std::uint64_t length) const;
  void stamp(const StagedSink::Receipt& receipt, std::int64_t txid) const;
  bool verify(const StagedSink::Receipt& receipt) const;

 private:
  enum class Match { Same, Longer, Other, Gone };

  Match compare(const StagedSink::Receipt& receipt) const;
  std::string outputOf(const StagedSink::Receipt& receipt) const;
  bool isStampCurrent(const std::string& path) const;

  std::filesystem::path folder_;
  std::string name_;
  std::filesystem::path stampPrefix_;
  const OutputCheck& check_;
};

}  // namespace teacup::connectors
