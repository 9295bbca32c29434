#pragma once

#include "tracing/journal.hpp"

// A History, put into words.
namespace teacup {

/// `message 7 of spout "lines"`
std::string describeMessage(const TopologyLayout& layout, int task, const Value& messageId);
/// What the tree that starts at `tuple` is waiting for.
std::string whyPending(const History& history, std::uint64_t tuple);
/// A line for the tuple and, indented, for each of its ancestors.
std::string lineageOf(const History& history, std::uint64_t tuple);
/// The whole tree that `tuple` is in, parents first, up to `limit` tuples.
std::vector<TupleRecord> treeAround(const History& history, std::uint64_t tuple, std::size_t limit);
std::vector<PendingTree> pendingTreesOf(const History& history, std::size_t limit);
/// With their texts, oldest first.
std::vector<TraceEvent> findEventsIn(const History& history, const EventQuery& query);
/// A sentence for each task that has timers of the user's.
std::vector<std::string> pendingTimersOf(const History& history, TimePoint now);

}  // namespace teacup
