#pragma once

#include "open_file.hpp"

namespace teacup::connectors {

/// A place between two records of a file, with enough of the content to know the file again.
struct Position {
  static constexpr std::size_t kSampleBytes = 1024;

  std::uint64_t offset = 0;
  /// The line of this number starts at the offset.
  std::int64_t line = 1;
  /// So many records come before the offset. That decides whose turn the next is.
  std::int64_t records = 0;
  /// The offset is inside a line that was refused for its length.
  bool skipsLine = false;
  /// These are the file's first bytes, and those just before the offset.
  std::string head = {};
  std::string tail = {};

  bool isIn(const OpenFile& file) const {
    return file.read(0, head.size()) == head && file.read(offset - tail.size(), tail.size()) == tail;
  }
};

}  // namespace teacup::connectors
