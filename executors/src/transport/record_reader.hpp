#pragma once

#include "graph/layout.hpp"
#include "transport/tuple_record.hpp"

namespace teacup::record {

/// Reads records into tuples.
class Reader {
 public:
  /// `traced` is whether the topology keeps explanations.
  Reader(const TopologyLayout& layout, bool traced) : layout_(layout), traced_(traced) {}

  /// Reads records from `cursor` into `tuples`, whose values must own nothing, for as long as they are of one stream.
  /// Returns how many.
  std::size_t readRun(const std::uint64_t*& cursor, const std::uint64_t* end, int sourceTask, std::span<const Tuple> tuples);
  /// Whether any value of the last run owns something.
  bool readShared() const { return readShared_; }
  /// Frees the values of records that nobody will execute, and passes each record's trace id to `lost`.
  void discard(const std::uint64_t* from, const std::uint64_t* to, const std::function<void(std::uint64_t)>& lost);

 private:
  const TopologyLayout& layout_;
  bool traced_;
  bool readShared_ = false;
};

}  // namespace teacup::record
