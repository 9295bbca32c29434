#pragma once

#include <concurrentqueue.h>

#include "tracing/task_report.hpp"
#include "transport/gate.hpp"
#include "transport/trace_ids.hpp"

namespace teacup {

class Mailbox;

/// A way into a mailbox's queue. The token keeps the order when a sender changes thread.
struct Producer {
  moodycamel::ProducerToken token;
  std::mutex mutex = {};
};

/// What one task has sent to all tasks of one component.
struct SentCounts {
  SingleWriterCount tuples;
  /// This counts those of them that were the runtime's own.
  SingleWriterCount systemTuples;
};

/// The way from one task to another, made on first use.
struct Edge {
  Edge(int sender, WorkSignal& senderSignal, BatchPool& batches, Mailbox& receiver);

  // Only the sender uses these.
  bool fits(std::size_t words) const {
    return room != 0 &&
           std::bit_cast<std::uintptr_t>(cursor) + words * sizeof *cursor <= std::bit_cast<std::uintptr_t>(end);
  }
  std::uint64_t* take(std::size_t words, std::uint32_t rows = 1) {
    room -= rows;
    std::uint64_t* record = cursor;
    cursor += words;
    return record;
  }
  std::uint64_t* cursor = nullptr;
  std::uint64_t* end = nullptr;
  std::uint32_t room = 0;  // The open batch may take this many more records.
  std::uint32_t recordLimit = 0;
  Batch* open = nullptr;
  std::size_t nextSize = BatchPool::kSmallest;
  std::size_t lastSize = 0;         // The last batch filled this many words.
  std::uint64_t sent = 0;           // This counts records.
  std::uint32_t systemRecords = 0;  // This counts those in the open batch.
  bool listed = false;
  bool chained = false;
  bool insideCycle = false;
  /// This says whether it is in its outbox's list of those that have met a full gate.
  bool held = false;
  /// This gate may hold the sender back. It is null if none may.
  Gate* gate = nullptr;
  SentCounts* counts = nullptr;  // This is null on an edge that carries acks.
  Mailbox& mailbox;
  Producer* producer = nullptr;
  Gate::Account account;
  /// A RunWriter sorts the rows of a run into these.
  std::vector<std::uint32_t> rowsOfRun;

  // Only the receiver uses these.
  alignas(64) int sourceTask;
  /// The edges to one mailbox are numbered in the order in which they were made.
  std::size_t ordinal = 0;
  std::uint64_t received = 0;
  BatchPool& pool;
  /// This is null unless the topology keeps explanations.
  std::unique_ptr<TraceIds> traceIds;
  Batch* head = nullptr;
  Batch* tail = nullptr;
};

}  // namespace teacup
