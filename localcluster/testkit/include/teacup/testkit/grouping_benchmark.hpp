#pragma once

#include <teacup/groupings/grouping.hpp>

namespace teacup::testkit {

/// The tuples of a workload have one field, "key".
struct GroupingWorkload {
  /// Each sender goes round them. A string is copied for each emit, as a real source's would be.
  ValueList keys;
  ///@{
  /// These are numbers of tasks.
  int senders = 1;
  int receivers = 4;
  ///@}
  /// All senders together emit this many tuples.
  std::size_t tuples = 2'000'000;
  /// If it is set, each tuple is tracked.
  bool acking = false;
  /// The first sender calls it when it is half done.
  std::function<void()> atHalf = {};
  /// The first sender calls it when it is done.
  std::function<void()> atEnd = {};
};

struct GroupingResult {
  /// It counts emits, and not deliveries.
  double tuplesPerSecond;
  /// This is the busiest receiver's tuples over the mean.
  double imbalance;
  /// A tuple counts once for each of its receivers.
  std::uint64_t delivered;
};

/// Measures the routing decision alone, for one sender on this thread. A direct grouping's sender goes round the
/// receivers.
GroupingResult benchmarkRouting(const Grouping& grouping, const GroupingWorkload& workload);
/// Measures a run in a local cluster, from submission to completion. Throws teacup::Error unless every tuple
/// arrived.
GroupingResult benchmarkGrouping(const Grouping& grouping, const GroupingWorkload& workload);

/// Returns one key for each line that is not blank.
ValueList readKeys(const std::string& path);
/// Prints the result on one line.
std::ostream& operator<<(std::ostream& out, const GroupingResult& result);

}  // namespace teacup::testkit
