#include "transport/record_reader.hpp"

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
  copyContent(ValueAccess::allocateLike(from, value), reinterpret_cast<const char*>(content), bytes,
              [content](std::size_t word) { __builtin_prefetch(prefetchAddress(content + word)); });
  return content + wordsFor(bytes);
}

/// Reads the records that have the header of the first. Given a constant shape, it compiles to a short loop.
[[gnu::always_inline]] inline ReadPlace readAlike(ReadPlace place, RecordShape shape) {
  const std::uint64_t header = *place.at;
  do {
    __builtin_prefetch(prefetchAddress(place.at));
    ++place.at;
    detail::TupleData& tuple = place.tuple->data();
    ++place.tuple;
    tuple.origin = place.origin;
    tuple.sourceTask = place.sourceTask;
    tuple.answer = detail::TupleData::Answer::None;
    tuple.treeCount = shape.trees;
    tuple.children = 0;
    if (shape.trees == 1) tuple.firstTree = {place.at[0], place.at[1]};
    if (shape.trees > 1) {
      tuple.allTrees.resize(shape.trees);
      std::memcpy(tuple.allTrees.data(), place.at, shape.trees * sizeof(detail::TreeEdge));
    }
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

std::size_t Reader::readRun(const std::uint64_t*& cursor, const std::uint64_t* end, int sourceTask,
                            std::span<const Tuple> tuples) {
  const std::uint64_t stream = *cursor & kStreamMask;
  ReadPlace place{cursor,    end, tuples.data(), tuples.data() + tuples.size(), &layout_.stream(stream).origin,
                  sourceTask};
  readShared_ = false;
  do {
    const RecordShape shape{place.origin->fields.size(), static_cast<std::uint32_t>(*place.at >> 32),
                            (*place.at & kHasShared) != 0};
    readShared_ |= shape.hasShared;
    place = readAlikeByShape(place, shape);
  } while (place.tuple != place.lastTuple && place.at != end && (*place.at & kStreamMask) == stream);
  cursor = place.at;
  return static_cast<std::size_t>(place.tuple - tuples.data());
}

std::size_t Reader::discard(const std::uint64_t* from, const std::uint64_t* to) {
  std::size_t count = 0;
  const Tuple tuple(new detail::TupleData);
  while (from != to) {
    count += readRun(from, to, 0, {&tuple, 1});
    ValueAccess::disown(tuple.data().values);
  }
  return count;
}

}  // namespace teacup::record
