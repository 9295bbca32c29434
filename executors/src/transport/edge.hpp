#pragma once

#include <concurrentqueue.h>

#include "tracing/task_report.hpp"
#include "transport/gate.hpp"
#include "transport/trace_ids.hpp"

namespace teacup {

class Mailbox;

/// A way into a mailbox's queue. The token keeps the order when a sender changes thread.
struct Entrance {
  moodycamel::ProducerToken token;
  std::mutex mutex = {};
};

/// What one task has sent to all tasks of one component.
struct Link {
  SingleWriterCount tuples;
  /// Those of them that were the runtime's own.
  SingleWriterCount systemTuples;
};

/// The way from one task to another, made on first use.
struct Edge {
  Edge(int sender, WorkSignal& senderSignal, BatchPool& batches, Mailbox& receiver);

  // The sender's.
  bool fits(std::size_t words) const {
    return room != 0 &&
           std::bit_cast<std::uintptr_t>(cursor) + words * sizeof *cursor <= std::bit_cast<std::uintptr_t>(end);
  }
  std::uint64_t* take(std::size_t words) {
    prefetchToWrite(ahead(cursor));
    --room;
    return std::exchange(cursor, cursor + words);
  }
  std::uint64_t* cursor = nullptr;
  std::uint64_t* end = nullptr;
  std::uint32_t room = 0;  // In records.
  std::uint32_t recordLimit = 0;
  Batch* open = nullptr;
  std::size_t nextSize = BatchPool::kSmallest;
  std::uint64_t sent = 0;           // In records.
  std::uint32_t systemRecords = 0;  // In the open batch.
  bool listed = false;
  bool chained = false;
  bool insideCycle = false;
  /// Whether it is in its outbox's list of those that have met a full gate.
  bool held = false;
  /// The one that may hold the sender back, or null.
  Gate* gate = nullptr;
  Link* link = nullptr;  // Null on an edge that carries acks.
  Mailbox& mailbox;
  Entrance* entrance = nullptr;
  Gate::Account account;

  // The receiver's.
  alignas(64) int sourceTask;
  /// Among the edges to its mailbox, by age.
  std::size_t ordinal = 0;
  std::uint64_t received = 0;
  BatchPool& pool;
  /// Null unless the topology keeps explanations.
  std::unique_ptr<TraceIds> traceIds;
  Batch* head = nullptr;
  Batch* tail = nullptr;
};

}  // namespace teacup
