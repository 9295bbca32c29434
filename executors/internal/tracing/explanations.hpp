#pragma once

#include "tracing/journal.hpp"

// These put a History into words.
namespace teacup {

/// Returns a phrase such as `message 7 of spout "lines"`.
std::string describeMessage(const TopologyLayout& layout, int task, const Value& messageId);
/// Returns what the tree that starts at `tuple` is waiting for.
std::string whyPending(const History& history, std::uint64_t tuple);
/// Returns a line for the tuple and, indented, for each of its ancestors.
std::string lineageOf(const History& history, std::uint64_t tuple);
/// Returns `start` and all that is anchored to it, parents first, up to `limit` tuples.
std::vector<const TupleRecord*> descendantsOf(const History& history, std::uint64_t start, std::size_t limit);
/// Returns the whole tree that `tuple` is in, parents first, up to `limit` tuples.
std::vector<TupleRecord> treeAround(const History& history, std::uint64_t tuple, std::size_t limit);
std::vector<PendingTree> pendingTreesOf(const History& history, std::size_t limit);
/// Returns the events with their texts, oldest first.
std::vector<TraceEvent> findEventsIn(const History& history, const EventQuery& query);
/// Returns a sentence for each task that has timers of the user's.
std::vector<std::string> pendingTimersOf(const History& history, TimePoint now);

}  // namespace teacup
