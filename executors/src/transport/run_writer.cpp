#include "transport/run_writer.hpp"

namespace teacup {
namespace {

bool hasSharedValues(ColumnsView columns) {
  bool hasShared = false;
  for (std::size_t field = 0; field < columns.width(); ++field) {
    for (const Value& value : columns.column(field)) hasShared |= ValueAccess::isShared(value);
  }
  return hasShared;
}

/// Given a constant for `mayBeShared`, it compiles to a short loop. Returns the memory of the references.
[[gnu::always_inline]] inline std::size_t writeColumns(std::uint64_t* to, ColumnsView columns,
                                                       std::span<const std::uint32_t> rows, bool mayBeShared) {
  std::size_t heldBytes = 0;
  for (std::size_t field = 0; field < columns.width(); ++field) {
    const std::span<const Value> column = columns.column(field);
    for (const std::uint32_t row : rows) {
      prefetchToWrite(prefetchAddress(to));
      to = record::writeValue(to, column[row], mayBeShared, heldBytes);
    }
  }
  return heldBytes;
}

}  // namespace

void RunWriter::write(const RunRoute& route, const Link& link) {
  sortByReceiver(route.receivers);
  hasShared_ = hasSharedValues(route.columns);
  for (Edge* edge : edges_) {
    Rows left = edge->rowsOfRun;
    while (!left.empty()) left = left.subspan(writeRecord(*edge, route, left, link()));
  }
}

void RunWriter::sortByReceiver(std::span<const RowReceiver> receivers) {
  for (Edge* edge : edges_) edge->rowsOfRun.clear();
  edges_.clear();
  for (const RowReceiver& receiver : receivers) {
    Edge& edge = outbox_.edgeTo(receiver.task);
    if (edge.rowsOfRun.empty()) edges_.push_back(&edge);
    edge.rowsOfRun.push_back(receiver.row);
  }
}

RunWriter::Fitting RunWriter::fit(ColumnsView columns, Rows rows, std::size_t mostWords) const {
  const std::size_t wordsInPlace = ValueAccess::kWords * columns.width();
  if (!hasShared_) {
    const std::size_t count = std::min(rows.size(), mostWords / wordsInPlace);
    return {static_cast<std::uint32_t>(count), count * wordsInPlace};
  }
  Fitting fitting;
  std::size_t heldBytes = 0;
  for (const std::uint32_t row : rows) {
    std::size_t words = wordsInPlace;
    for (std::size_t field = 0; field < columns.width(); ++field) {
      const Value& value = columns.column(field)[row];
      if (!ValueAccess::isShared(value)) continue;
      if (record::isCopied(ValueAccess::words(value))) {
        words += record::wordsFor(ValueAccess::heldBytes(value));
      } else {
        heldBytes += ValueAccess::heldBytes(value);
      }
    }
    if (fitting.valueWords + words > mostWords) break;
    fitting.valueWords += words;
    ++fitting.rows;
    if (heldBytes >= Outbox::kMostHeldBytes) break;
  }
  return fitting;
}

std::size_t RunWriter::writeRecord(Edge& edge, const RunRoute& route, Rows rows, record::Trees trees) {
  const std::size_t headWords = 1 + 2 * trees.size();
  const std::size_t wordsBeforeValues = headWords + 1;
  outbox_.makeRoom(edge, wordsBeforeValues + fit(route.columns, rows.first(1), SIZE_MAX).valueWords);
  const std::size_t mostRows = std::min({rows.size(), std::size_t{edge.room}, record::kMostRows});
  const auto freeWords = static_cast<std::size_t>(edge.end - edge.cursor);
  const Fitting fitting = fit(route.columns, rows.first(mostRows), freeWords - wordsBeforeValues);
  const Rows written = rows.first(fitting.rows);
  const bool hasSeveralRows = fitting.rows > 1;

  std::uint64_t* place =
      edge.take((hasSeveralRows ? wordsBeforeValues : headWords) + fitting.valueWords, fitting.rows);
  if (route.stream.origin.system) edge.systemRecords += fitting.rows;
  acks_.noteRecord(edge, place, trees);
  if (edge.traceIds) {
    for (const std::uint32_t row : written) edge.traceIds->push(route.traceIds[row]);
  }

  std::uint64_t header = route.stream.index;
  if (hasShared_) header |= record::kHasShared;
  if (hasSeveralRows) header |= record::kHasSeveralRows;
  place = record::writeHead(place, header, trees);
  if (hasSeveralRows) {
    *place = fitting.valueWords << 32 | fitting.rows;
    ++place;
  }
  const std::size_t heldBytes = hasShared_ ? writeColumns(place, route.columns, written, true)
                                           : writeColumns(place, route.columns, written, false);
  if (heldBytes != 0) outbox_.addHeldBytes(edge, heldBytes);
  return fitting.rows;
}

}  // namespace teacup
