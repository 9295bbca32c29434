#pragma once

#include "graph/layout.hpp"
#include "transport/tuple_record.hpp"

namespace teacup::record {

/// Reads records into tuples.
class Reader {
 public:
  explicit Reader(const TopologyLayout& layout) : layout_(layout) {}

  /// Reads records from `cursor` into `tuples`, whose values must own nothing, for as long as they are of one
  /// stream. Returns how many.
  std::size_t readRun(const std::uint64_t*& cursor, const std::uint64_t* end, int sourceTask,
                      std::span<const Tuple> tuples);
  /// Returns whether any value of the last run owns something.
  bool readShared() const { return readShared_; }
  /// Frees the values of records that nobody will execute. Returns their number.
  std::size_t discard(const std::uint64_t* from, const std::uint64_t* to);

 private:
  const TopologyLayout& layout_;
  bool readShared_ = false;
};

}  // namespace teacup::record
