#pragma once

#include "graph/layout.hpp"
#include "transport/batch.hpp"
#include "values/value_access.hpp"

/// A tuple in a batch: a header word, its trace id if it has one, two words for each tree, and three for each
/// value. Strings and bytes of up to kLongestCopied follow their value: memory that one core takes and another
/// frees costs more than a copy. Any other shared value goes as a reference.
namespace teacup::record {

using Trees = std::span<const detail::TreeEdge>;

// The header: the number of trees in its upper half, and below these bits the stream.
inline constexpr std::uint64_t kTraced = std::uint64_t{1} << 31;
inline constexpr std::uint64_t kHasShared = std::uint64_t{1} << 30;
inline constexpr std::uint64_t kStreamMask = kHasShared - 1;
inline constexpr std::size_t kLongestCopied = 4096;

/// A tuple's values, measured once for all its receivers.
struct Payload {
  const Value* values;
  std::size_t count;
  /// The stream, and kHasShared.
  std::uint64_t header;
  std::size_t words;
  /// Of the values that go as references.
  std::size_t heldBytes;

  bool hasShared() const { return (header & kHasShared) != 0; }
};

/// Of a shared value.
inline bool isCopied(const std::uint64_t* value) {
  return (value[2] >> 56 & 0x7F) <= static_cast<std::uint64_t>(Value::Type::Binary) && value[1] <= kLongestCopied;
}
inline std::size_t wordsFor(std::size_t bytes) { return (bytes + 7) / 8; }

[[gnu::always_inline]] inline Payload measure(std::uint32_t stream, ValuesView values) {
  Payload payload{values.data(), values.size(), stream, ValueAccess::kWords * values.size(), 0};
  for (const Value& value : values) {
    if (!ValueAccess::isShared(value)) [[likely]]
      continue;
    payload.header |= kHasShared;
    if (isCopied(ValueAccess::words(value))) {
      payload.words += wordsFor(ValueAccess::heldBytes(value));
    } else {
      payload.heldBytes += ValueAccess::heldBytes(value);
    }
  }
  return payload;
}

inline std::size_t sizeOf(const Payload& payload, std::uint64_t traceId, std::size_t trees) {
  return 1 + (traceId != 0 ? 1 : 0) + 2 * trees + payload.words;
}

/// What a shared value needs beyond its own words, which end at `to`. Returns the end of that.
[[gnu::noinline]] inline std::uint64_t* writeShared(const Value& value, std::uint64_t* to) {
  if (!isCopied(ValueAccess::words(value))) {
    ValueAccess::addReference(value);
    return to;
  }
  const std::string_view bytes = ValueAccess::rawBytes(value);
  std::memcpy(to, bytes.data(), bytes.size());
  std::uint64_t* end = to + wordsFor(bytes.size());
  for (; to < end; to += 8) prefetchToWrite(ahead(to));
  return end;
}

/// Returns the place of the first tree.
[[gnu::always_inline]] inline std::uint64_t* write(std::uint64_t* to, const Payload& payload, std::uint64_t traceId,
                                                   Trees trees) {
  *to++ = payload.header | (traceId != 0 ? kTraced : 0) | trees.size() << 32;
  if (traceId != 0) [[unlikely]]
    *to++ = traceId;
  std::uint64_t* firstTree = to;
  for (const detail::TreeEdge& tree : trees) {
    *to++ = tree.root;
    *to++ = tree.id;
  }
  for (const Value& value : std::span(payload.values, payload.count)) {
    ValueAccess::copyWords(value, to);
    to += ValueAccess::kWords;
    if (ValueAccess::isShared(value)) [[unlikely]]
      to = writeShared(value, to);
  }
  return firstTree;
}

/// Reads records into tuples.
class Reader {
 public:
  explicit Reader(const TopologyLayout& layout) : layout_(layout) {}

  /// Reads records from `cursor` into `tuples`, whose values must own nothing, for as long as they are of one
  /// stream. Returns how many.
  std::size_t readRun(const std::uint64_t*& cursor, const std::uint64_t* end, int sourceTask,
                      std::span<const Tuple> tuples) {
    const std::uint64_t* at = cursor;
    const std::uint64_t stream = *at & kStreamMask;
    const detail::StreamOrigin& origin = layout_.stream(stream).origin;
    const std::size_t width = origin.fields.size();
    std::uint64_t allHeaders = 0;
    std::size_t count = 0;
    do {
      __builtin_prefetch(ahead(at));
      detail::TupleData& tuple = tuples[count].data();
      tuple.origin = &origin;
      tuple.sourceTask = sourceTask;
      allHeaders |= *at;
      at = read(at, width, tuple);
    } while (++count != tuples.size() && at != end && (*at & kStreamMask) == stream);
    cursor = at;
    readShared_ = (allHeaders & kHasShared) != 0;
    return count;
  }
  /// Whether any value of the last run owns something.
  bool readShared() const { return readShared_; }

  /// Frees the values of records that nobody will execute, and passes each record's trace id to `lost`.
  template <class Lost>
  void discard(const std::uint64_t* from, const std::uint64_t* to, const Lost& lost) {
    for (detail::TupleData tuple; from != to; tuple.values.clear()) {
      from = read(from, layout_.stream(*from & kStreamMask).origin.fields.size(), tuple);
      lost(tuple.id);
    }
  }

 private:
  [[gnu::always_inline]] static const std::uint64_t* read(const std::uint64_t* from, std::size_t width,
                                                          detail::TupleData& tuple) {
    const std::uint64_t header = *from++;
    tuple.answer = detail::TupleData::Answer::None;
    tuple.children = 0;
    tuple.id = (header & kTraced) != 0 ? *from++ : 0;
    const auto trees = static_cast<std::uint32_t>(header >> 32);
    tuple.treeCount = trees;
    if (trees == 1) {
      tuple.firstTree = {from[0], from[1]};
      from += 2;
    } else if (trees > 1) [[unlikely]] {
      from = readTrees(from, tuple);
    }
    for (Value& value : std::span(ValueAccess::resize(tuple.values, width), width)) {
      if (ValueAccess::isShared(from) && isCopied(from)) [[unlikely]] {
        from = readCopied(from, value);
      } else {
        ValueAccess::adopt(std::exchange(from, from + ValueAccess::kWords), value);
      }
    }
    return from;
  }
  [[gnu::noinline]] static const std::uint64_t* readTrees(const std::uint64_t* from, detail::TupleData& tuple) {
    tuple.allTrees.clear();
    for (std::uint32_t i = 0; i < tuple.treeCount; ++i, from += 2) tuple.allTrees.push_back({from[0], from[1]});
    return from;
  }
  [[gnu::noinline]] static const std::uint64_t* readCopied(const std::uint64_t* from, Value& value) {
    const std::uint64_t *bytes = from + ValueAccess::kWords, *end = bytes + wordsFor(from[1]);
    for (const std::uint64_t* line = bytes; line < end; line += 8) __builtin_prefetch(ahead(line));
    ValueAccess::copyBytes(from, bytes, value);
    return end;
  }

  const TopologyLayout& layout_;
  bool readShared_ = false;
};

}  // namespace teacup::record
