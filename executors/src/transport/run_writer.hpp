#pragma once

#include "acking/ack_channel.hpp"
#include "routing/router.hpp"
#include "transport/tuple_record.hpp"

namespace teacup {

/// Writes a run into the open batches of its receivers, in as few records as fit.
class RunWriter {
 public:
  /// Joins one new record to its trees, and returns them.
  using Link = std::function<record::Trees()>;

  RunWriter(Outbox& outbox, AckChannel& acks) : outbox_(outbox), acks_(acks) {}

  void write(const RunRoute& route, const Link& link);

 private:
  using Rows = std::span<const std::uint32_t>;
  /// The first rows of a receiver's share, which go into one record.
  struct Fitting {
    std::uint32_t rows = 0;
    std::size_t valueWords = 0;
  };

  void sortByReceiver(std::span<const RowReceiver> receivers);
  void sortGroup(std::span<const RowReceiver> group);
  /// The caller must add a row.
  std::vector<std::uint32_t>& rowsFor(int task);
  /// Returns how many of the rows it has written, which is at least one.
  std::size_t writeRecord(Edge& edge, const RunRoute& route, Rows rows, record::Trees trees);
  Fitting fit(ColumnsView columns, Rows rows, std::size_t mostWords) const;

  Outbox& outbox_;
  AckChannel& acks_;
  /// These edges have rows of the run at hand.
  std::vector<Edge*> edges_;
  bool hasShared_ = false;
};

}  // namespace teacup
