#include "transport/record_reader.hpp"

#include <teacup/random.hpp>

namespace teacup::record {
namespace {

/// What neighbours with one header have in common.
struct RecordShape {
  std::size_t width;
  std::uint32_t trees;
  bool hasShared;

  bool operator==(const RecordShape&) const = default;
};

/// A reader's place in a batch, and in the tuples that it fills.
struct ReadPlace {
  const std::uint64_t* at;
  const std::uint64_t* end;
  const Tuple* tuple;
  const Tuple* lastTuple;
  const detail::StreamOrigin* origin;
  int sourceTask;
};

[[gnu::always_inline]] inline const std::uint64_t* readValue(const std::uint64_t* from, bool mayBeShared,
                                                             Value& value) {
  const std::uint64_t* content = from + ValueAccess::kWords;
  if (!mayBeShared || !ValueAccess::isShared(from) || !isCopied(from)) {
    ValueAccess::adopt(from, value);
    return content;
  }
  const std::size_t bytes = from[1];
  copyContent(ValueAccess::allocateLike(from, value), reinterpret_cast<const char*>(content), bytes);
  return content + wordsFor(bytes);
}

const std::uint64_t* readColumn(const std::uint64_t* from, bool mayBeShared, std::span<Value> column) {
  if (!mayBeShared && column.size() > 1) {
    ValueAccess::adopt(from, column);
    return from + ValueAccess::kWords * column.size();
  }
  for (Value& value : column) {
    __builtin_prefetch(prefetchAddress(from));
    from = readValue(from, mayBeShared, value);
  }
  return from;
}

/// The parts of any record.
struct Parts {
  explicit Parts(const std::uint64_t* record)
      : treeCount(static_cast<std::uint32_t>(*record >> 32)),
        hasShared((*record & kHasShared) != 0),
        trees(record + 1),
        values(trees + std::size_t{2} * treeCount) {
    if ((*record & kHasSeveralRows) == 0) return;
    rows = *values & UINT32_MAX;
    ++values;
  }

  detail::TreeEdge tree(std::size_t place) const { return {trees[2 * place], trees[2 * place + 1]}; }
  bool hasTreesOf(const Parts& other) const {
    if (treeCount != other.treeCount) return false;
    for (std::size_t place = 0; place < treeCount; ++place) {
      if (tree(place).root != other.tree(place).root) return false;
    }
    return true;
  }
  const std::uint64_t* end(std::size_t width) const {
    if (rows > 1) return values + (values[-1] >> 32);
    if (!hasShared) return values + width * ValueAccess::kWords;
    const std::uint64_t* at = values;
    for (std::size_t field = 0; field < width; ++field) at += ValueAccess::kWords + contentWordsOf(at);
    return at;
  }

  std::uint32_t treeCount;
  bool hasShared;
  const std::uint64_t* trees;
  const std::uint64_t* values;
  std::size_t rows = 1;
};

[[gnu::always_inline]] inline void renew(detail::TupleData& tuple, const detail::StreamOrigin* origin,
                                         int sourceTask, std::uint32_t trees) {
  tuple.origin = origin;
  tuple.sourceTask = sourceTask;
  tuple.answer = detail::TupleData::Answer::None;
  tuple.rows = 1;
  tuple.treeCount = trees;
  tuple.children = 0;
  if (trees > 1) tuple.allTrees.resize(trees);
}

detail::TreeEdge& treeOf(detail::TupleData& tuple, std::size_t place) {
  return tuple.treeCount == 1 ? tuple.firstTree : tuple.allTrees[place];
}

/// Reads a record of several rows. Its edge in each tree is split into one for each tuple: all but the last are
/// random, and the last makes their XOR that of the record.
ReadPlace readRows(ReadPlace place, std::size_t width) {
  const Parts record(place.at);
  const std::span<const Tuple> tuples(place.tuple, record.rows);
  for (const Tuple& tuple : tuples) {
    renew(tuple.data(), place.origin, place.sourceTask, record.treeCount);
    ValueAccess::resize(tuple.data().values, width);
  }
  for (std::size_t tree = 0; tree < record.treeCount; ++tree) {
    detail::TreeEdge rest = record.tree(tree);
    Random ids(rest.id);
    for (const Tuple& tuple : tuples.first(tuples.size() - 1)) {
      const std::uint64_t id = ids.next();
      treeOf(tuple.data(), tree) = {rest.root, id};
      rest.id ^= id;
    }
    treeOf(tuples.back().data(), tree) = rest;
  }
  place.at = record.values;
  for (std::size_t field = 0; field < width; ++field) {
    for (const Tuple& tuple : tuples) {
      __builtin_prefetch(prefetchAddress(place.at));
      place.at = readValue(place.at, record.hasShared, tuple.data().values[field]);
    }
  }
  place.tuple += record.rows;
  return place;
}

/// Reads the records of one row that have the header of the first. Given a constant shape, it compiles to a short
/// loop.
[[gnu::always_inline]] inline ReadPlace readAlike(ReadPlace place, RecordShape shape) {
  const std::uint64_t header = *place.at;
  do {
    __builtin_prefetch(prefetchAddress(place.at));
    ++place.at;
    detail::TupleData& tuple = place.tuple->data();
    ++place.tuple;
    renew(tuple, place.origin, place.sourceTask, shape.trees);
    if (shape.trees == 1) tuple.firstTree = {place.at[0], place.at[1]};
    if (shape.trees > 1) std::memcpy(tuple.allTrees.data(), place.at, shape.trees * sizeof(detail::TreeEdge));
    place.at += 2 * shape.trees;
    for (Value& value : std::span(ValueAccess::resize(tuple.values, shape.width), shape.width)) {
      place.at = readValue(place.at, shape.hasShared, value);
    }
  } while (place.tuple != place.lastTuple && place.at != place.end && *place.at == header);
  return place;
}

/// Each of the common shapes gets a loop of its own.
ReadPlace readAlikeByShape(const ReadPlace& from, RecordShape shape) {
  constexpr RecordShape kSingle{.width = 1, .trees = 0, .hasShared = false};
  constexpr RecordShape kTrackedSingle{.width = 1, .trees = 1, .hasShared = false};
  constexpr RecordShape kPair{.width = 2, .trees = 0, .hasShared = false};
  constexpr RecordShape kTrackedPair{.width = 2, .trees = 1, .hasShared = false};
  if (shape == kSingle) return readAlike(from, kSingle);
  if (shape == kTrackedSingle) return readAlike(from, kTrackedSingle);
  if (shape == kPair) return readAlike(from, kPair);
  if (shape == kTrackedPair) return readAlike(from, kTrackedPair);
  return readAlike(from, shape);
}

}  // namespace

std::size_t Reader::rowsAt(const std::uint64_t* cursor) { return Parts(cursor).rows; }

std::size_t Reader::readRun(const std::uint64_t*& cursor, const std::uint64_t* end, int sourceTask,
                            std::span<const Tuple> tuples) {
  const std::uint64_t stream = *cursor & kStreamMask;
  ReadPlace place{cursor,    end, tuples.data(), tuples.data() + tuples.size(), &layout_.stream(stream).origin,
                  sourceTask};
  readShared_ = false;
  do {
    const RecordShape shape{place.origin->fields.size(), static_cast<std::uint32_t>(*place.at >> 32),
                            (*place.at & kHasShared) != 0};
    const std::size_t rows = rowsAt(place.at);
    if (std::cmp_greater(rows, place.lastTuple - place.tuple)) break;
    readShared_ |= shape.hasShared;
    place = rows > 1 ? readRows(place, shape.width) : readAlikeByShape(place, shape);
  } while (place.tuple != place.lastTuple && place.at != end && (*place.at & kStreamMask) == stream);
  cursor = place.at;
  return static_cast<std::size_t>(place.tuple - tuples.data());
}

void Reader::readColumns(const std::uint64_t*& cursor, const std::uint64_t* end, int sourceTask,
                         detail::TupleData& run) {
  constexpr std::size_t kEnoughRows = 1024;
  const std::uint64_t stream = *cursor & kStreamMask;
  const detail::StreamOrigin& origin = layout_.stream(stream).origin;
  const std::size_t width = origin.fields.size();

  const Parts first(cursor);
  renew(run, &origin, sourceTask, first.treeCount);
  for (std::size_t place = 0; place < first.treeCount; ++place) treeOf(run, place) = {first.tree(place).root, 0};

  // The first pass finds the end of the run, and so the length of its columns.
  const std::uint64_t* last = cursor;
  std::size_t rows = 0;
  readShared_ = false;
  do {
    __builtin_prefetch(prefetchAddress(last));
    const Parts record(last);
    if (!record.hasTreesOf(first)) break;
    for (std::size_t place = 0; place < record.treeCount; ++place) treeOf(run, place).id ^= record.tree(place).id;
    rows += record.rows;
    readShared_ |= record.hasShared;
    last = record.end(width);
  } while (last != end && (*last & kStreamMask) == stream && !origin.system && rows < kEnoughRows);
  run.rows = static_cast<std::uint16_t>(rows);

  Value* const columns = ValueAccess::resize(run.values, rows * width);
  std::size_t row = 0;
  while (cursor != last) {
    const Parts record(cursor);
    const std::uint64_t* at = record.values;
    for (std::size_t field = 0; field < width; ++field) {
      at = readColumn(at, record.hasShared, {columns + field * rows + row, record.rows});
    }
    row += record.rows;
    cursor = at;
  }
}

std::size_t Reader::discard(const std::uint64_t* from, const std::uint64_t* to) {
  std::size_t count = 0;
  const Tuple run(new detail::TupleData);
  while (from != to) {
    readColumns(from, to, 0, run.data());
    count += run.data().rows;
    ValueAccess::disown(run.data().values);
  }
  return count;
}

}  // namespace teacup::record
