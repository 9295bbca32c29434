#pragma once

#include <teacup/groupings/grouping.hpp>

namespace teacup::testkit {

/// Tuples of one field, "key".
struct GroupingWorkload {
  /// Each sender goes round them. A string is copied for each emit, as a real source's would be.
  ValueList keys;
  ///@{
  /// Numbers of tasks.
  int senders = 1;
  int receivers = 4;
  ///@}
  /// Emits, over all senders.
  std::size_t tuples = 2'000'000;
  /// Whether each tuple is tracked.
  bool acking = false;
  /// Called by the first sender when it is half done.
  std::function<void()> atHalf = {};
  /// Called by the first sender when it is done.
  std::function<void()> atEnd = {};
};

/// What benchmarkGrouping() has measured.
struct GroupingResult {
  /// Emits a second.
  double tuplesPerSecond;
  /// The busiest receiver's tuples over the mean.
  double imbalance;
  /// One for each receiver of each tuple.
  std::uint64_t delivered;
};

/// The routing decision alone, for one sender on this thread. A direct grouping's sender goes round the receivers.
GroupingResult benchmarkRouting(const Grouping& grouping, const GroupingWorkload& workload);
/// Through a local cluster, from submission to completion. Throws teacup::Error unless every tuple arrived.
GroupingResult benchmarkGrouping(const Grouping& grouping, const GroupingWorkload& workload);

/// One key for each line that is not blank.
ValueList readKeys(const std::string& path);
/// On one line.
std::ostream& operator<<(std::ostream& out, const GroupingResult& result);

}  // namespace teacup::testkit
