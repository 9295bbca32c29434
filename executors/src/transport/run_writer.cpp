#include "transport/run_writer.hpp"

#include <ranges>

namespace teacup {
namespace {

/// Receivers are sorted in groups, with a bit for each.
constexpr std::size_t kReceiversInAGroup = 64;

std::uint64_t bitsOfTask(std::span<const RowReceiver> group, int task) {
  std::uint64_t bits = 0;
#pragma GCC unroll 8
  for (const RowReceiver& receiver : std::views::reverse(group)) bits = 2 * bits + (receiver.task == task ? 1 : 0);
  return bits;
}

bool hasSharedValues(ColumnsView columns) {
  for (std::size_t field = 0; field < columns.width(); ++field) {
    if (ValueAccess::isAnyShared(columns.column(field))) return true;
  }
  return false;
}

/// Given a constant for `mayBeShared`, it compiles to a short loop. Returns the memory of the references.
[[gnu::always_inline]] inline std::size_t writeColumns(std::uint64_t* to, ColumnsView columns,
                                                       std::span<const std::uint32_t> rows, bool mayBeShared) {
  std::size_t heldBytes = 0;
  for (std::size_t field = 0; field < columns.width(); ++field) {
    const std::span<const Value> column = columns.column(field);
    for (const std::uint32_t row : rows) {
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
  for (std::size_t first = 0; first < receivers.size(); first += kReceiversInAGroup) {
    sortGroup(receivers.subspan(first, std::min(kReceiversInAGroup, receivers.size() - first)));
  }
}

// To find each row's edge by itself takes a chain of loads, so the rows of a task are taken together for as long as
// a task has many.
void RunWriter::sortGroup(std::span<const RowReceiver> group) {
  constexpr int kManyRows = 6;
  std::uint64_t left = UINT64_MAX >> (kReceiversInAGroup - group.size());
  while (left != 0) {
    const int task = group[std::countr_zero(left)].task;
    const std::uint64_t own = bitsOfTask(group, task);
    const int count = std::popcount(own);
    if (count < kManyRows) break;
    std::vector<std::uint32_t>& rows = rowsFor(task);
    rows.resize(rows.size() + count);
    auto next = rows.end() - count;
    for (std::uint64_t bits = own; bits != 0; bits &= bits - 1) {
      *next = group[std::countr_zero(bits)].row;
      ++next;
    }
    left &= ~own;
  }
  for (; left != 0; left &= left - 1) {
    const RowReceiver& receiver = group[std::countr_zero(left)];
    rowsFor(receiver.task).push_back(receiver.row);
  }
}

inline std::vector<std::uint32_t>& RunWriter::rowsFor(int task) {
  Edge& edge = outbox_.edgeTo(task);
  if (edge.rowsOfRun.empty()) edges_.push_back(&edge);
  return edge.rowsOfRun;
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
      const std::size_t contentWords = record::contentWordsOf(ValueAccess::words(value));
      words += contentWords;
      if (contentWords == 0) heldBytes += ValueAccess::heldBytes(value);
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
