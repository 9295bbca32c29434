#pragma once

#include <teacup/components/collectors.hpp>

#include "components/run_builder.hpp"
#include "values/value_access.hpp"

namespace teacup {

/// Gathers the records that a connector's spout reads in one call, and emits them as a run.
///
/// Runs grow with the number of records so far. So a short input, as a test has, goes a record at a time, and can
/// be interrupted between any two.
class SourceRuns {
 public:
  /// A spout whose tuples are tracked emits one at a time, so that it can be stopped at its limit of pending
  /// tuples.
  SourceRuns(SpoutOutputCollector& out, std::string stream, std::size_t width, bool isTracked)
      : out_(out), stream_(std::move(stream)), run_(width), mostRecords_(isTracked ? 1 : kMostRecords) {}

  /// Calls `read`, and emits what it has added. That happens even if it throws, since the spout's position has
  /// already passed those records.
  template <class Read>
  bool emitAfter(const Read& read) {
    bool result = false;
    try {
      result = read();
    } catch (...) {
      emit();
      throw;
    }
    emit();
    return result;
  }

  /// Takes the values out of `row`.
  template <class Row>
  void add(Row& row) {
    for (const Value& value : row) bytes_ += ValueAccess::heldBytes(value);
    run_.add(row);
    ++records_;
  }
  bool isFull() const {
    return run_.size() >= std::min(mostRecords_, records_ / kRecordsForEachStep) || bytes_ >= kMostBytes;
  }
  void emit() {
    bytes_ = 0;
    run_.flush([this](ColumnsView columns) { out_.emitRun(stream_, columns); });
  }

 private:
  static constexpr std::size_t kMostRecords = 256;
  static constexpr std::size_t kRecordsForEachStep = 64;
  static constexpr std::size_t kMostBytes = std::size_t{32} << 10;

  SpoutOutputCollector& out_;
  std::string stream_;
  RunBuilder run_;
  std::size_t mostRecords_;
  std::size_t records_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace teacup
