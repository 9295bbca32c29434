#pragma once

#include "graph/layout.hpp"
#include "transport/tuple_record.hpp"

namespace teacup::record {

/// Reads records into tuples.
class Reader {
 public:
  explicit Reader(const TopologyLayout& layout) : layout_(layout) {}

  /// Returns the number of tuples in the record at `cursor`.
  static std::size_t rowsAt(const std::uint64_t* cursor);
  /// Reads records from `cursor` into `tuples`, whose values must own nothing, for as long as they are of one
  /// stream and fit. The first must fit. Returns the number of tuples.
  std::size_t readRun(const std::uint64_t*& cursor, const std::uint64_t* end, int sourceTask,
                      std::span<const Tuple> tuples);
  /// Reads records of one stream into the columns of `run`, whose values must own nothing. It stops at one that is
  /// in other trees, since a failure must not spread to those. A tuple of the runtime's own comes by itself.
  void readColumns(const std::uint64_t*& cursor, const std::uint64_t* end, int sourceTask, detail::TupleData& run);
  /// Returns whether any value of the last run owns something.
  bool readShared() const { return readShared_; }
  /// Frees the values of records that nobody will execute. Returns their number.
  std::size_t discard(const std::uint64_t* from, const std::uint64_t* to);

 private:
  const TopologyLayout& layout_;
  bool readShared_ = false;
};

}  // namespace teacup::record
