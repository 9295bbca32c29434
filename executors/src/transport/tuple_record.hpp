#pragma once

#include "transport/batch.hpp"
#include "values/value_access.hpp"

/// A record is a run of tuples in a batch, which are on one stream and in the same trees. It has:
/// - a header word;
/// - two words for each tree, whose edge stands for all of the tuples;
/// - unless it is a run of one, a word with its numbers of tuples and of the words that follow;
/// - one column after another, with three words for each value.
///
/// Strings and bytes of up to 4 KiB follow their value: memory that one core takes and another frees costs more
/// than a copy. Any other shared value goes as a reference.
namespace teacup::record {

using Trees = std::span<const detail::TreeEdge>;

// The header has the number of trees in its upper half, then these two bits, and then the stream.
inline constexpr std::uint64_t kHasShared = std::uint64_t{1} << 31;
inline constexpr std::uint64_t kHasSeveralRows = std::uint64_t{1} << 30;
inline constexpr std::uint64_t kStreamMask = kHasSeveralRows - 1;
/// A bolt that reads tuples needs one for each row of a record at once.
inline constexpr std::size_t kMostRows = 128;

/// A tuple's values, measured once for all its receivers.
struct Payload {
  const Value* first;
  std::size_t count;
  /// This holds the stream, and kHasShared.
  std::uint64_t header;
  std::size_t words;

  std::span<const Value> values() const { return {first, count}; }
  bool hasShared() const { return (header & kHasShared) != 0; }
};

/// Returns whether a shared value's content is copied into the batch.
inline bool isCopied(const std::uint64_t* value) {
  return (value[2] >> 56 & 0x7F) <= static_cast<std::uint64_t>(Value::Type::Binary) &&
         value[1] <= BlockCache::kLargest;
}
inline std::size_t wordsFor(std::size_t bytes) { return (bytes + 7) / 8; }
/// Returns how many words follow any value in a batch.
inline std::size_t contentWordsOf(const std::uint64_t* value) {
  return ValueAccess::isShared(value) && isCopied(value) ? wordsFor(value[1]) : 0;
}

/// Copies in whole steps, for which both a value and a batch have room.
[[gnu::always_inline]] inline void copyContent(char* to, const char* from, std::size_t bytes) {
  static_assert(BlockCache::kStep <= Batch::kSlackBytes);
  for (std::size_t at = 0; at < bytes; at += BlockCache::kStep) {
    __builtin_prefetch(prefetchAddress(from + at));
    std::memcpy(to + at, from + at, BlockCache::kStep);
  }
}

[[gnu::always_inline]] inline Payload measure(std::uint32_t stream, std::span<const Value> values) {
  Payload payload{values.data(), values.size(), stream, ValueAccess::kWords * values.size()};
  for (const Value& value : values) {
    if (!ValueAccess::isShared(value)) [[likely]] {
      continue;
    }
    payload.header |= kHasShared;
    payload.words += contentWordsOf(ValueAccess::words(value));
  }
  return payload;
}

inline std::size_t sizeOf(Payload payload, std::size_t trees) { return 1 + 2 * trees + payload.words; }

/// Returns the place of the edge id of a record's first tree.
inline std::uint64_t* firstEdgeOf(std::uint64_t* record) { return record + 2; }

/// Returns the place after the trees.
[[gnu::always_inline]] inline std::uint64_t* writeHead(std::uint64_t* to, std::uint64_t header, Trees trees) {
  *to = header | trees.size() << 32;
  ++to;
  for (const detail::TreeEdge& tree : trees) {
    to[0] = tree.root;
    to[1] = tree.id;
    to += 2;
  }
  return to;
}

/// Returns the place after the value. If it goes as a reference, its memory is added to `heldBytes`.
[[gnu::always_inline]] inline std::uint64_t* writeValue(std::uint64_t* to, const Value& value, bool mayBeShared,
                                                        std::size_t& heldBytes) {
  ValueAccess::copyWords(value, to);
  to += ValueAccess::kWords;
  if (!mayBeShared || !ValueAccess::isShared(value)) [[likely]] {
    return to;
  }
  const std::size_t bytes = ValueAccess::words(value)[1];
  if (!isCopied(ValueAccess::words(value))) {
    ValueAccess::addReference(value);
    heldBytes += bytes;
    return to;
  }
  copyContent(reinterpret_cast<char*>(to), ValueAccess::content(value), bytes);
  return to + wordsFor(bytes);
}

/// Writes a run of one. Returns the memory of the values that go as references.
[[gnu::always_inline]] inline std::size_t write(std::uint64_t* to, Payload payload, Trees trees) {
  to = writeHead(to, payload.header, trees);
  std::size_t heldBytes = 0;
  for (const Value& value : payload.values()) to = writeValue(to, value, payload.hasShared(), heldBytes);
  return heldBytes;
}

}  // namespace teacup::record
