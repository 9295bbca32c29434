#pragma once

#include "topology/src/graph/layout.hpp"
#include "topology/src/values/value_access.hpp"

/// A tuple in a batch: a header word, its trace id if it has one, two words for each tree, and three for each
/// value.
namespace teacup::record {

using Trees = std::span<const detail::TreeEdge>;

inline constexpr std::uint64_t kTraced = std::uint64_t{1} << 31;

inline std::size_t sizeOf(bool traced, std::size_t trees, std::size_t values) {
  return 1 + (traced ? 1 : 0) + 2 * trees + ValueAccess::kWords * values;
}

/// A string that is a little too long to be stored in place travels as its bytes, after a value with no node.
/// Memory that one core allocates and another frees costs several cache misses, and copying is cheaper. Returns the
/// words that it takes, or 0 for any other value.
inline std::size_t copiedWords(const Value& value) {
  constexpr std::size_t kLongestCopied = 256;
  const bool copied =
      ValueAccess::isShared(value) && value.is(Value::Type::String) && value.asString().size() <= kLongestCopied;
  return copied ? (value.asString().size() + 7) / 8 : 0;
}

inline std::size_t sizeOf(bool traced, Trees trees, ValuesView values) {
  std::size_t words = sizeOf(traced, trees.size(), values.size());
  for (const Value& value : values) words += copiedWords(value);
  return words;
}

[[gnu::always_inline]] inline void write(std::uint64_t* to, std::uint32_t stream, std::uint64_t traceId,
                                         Trees trees, ValuesView values) {
  *to++ = stream | (traceId != 0 ? kTraced : 0) | trees.size() << 32;
  if (traceId != 0) *to++ = traceId;
  for (const detail::TreeEdge& tree : trees) {
    *to++ = tree.root;
    *to++ = tree.id;
  }
  for (const Value& value : values) {
    const std::size_t copied = copiedWords(value);
    if (copied == 0) {
      ValueAccess::store(value, to);
    } else {
      ValueAccess::storeUnshared(value, to);
      to[0] = 0;
      std::memcpy(to + ValueAccess::kWords, value.asString().data(), value.asString().size());
    }
    to += ValueAccess::kWords + copied;
  }
}

/// The same for an untraced tuple whose values are all stored in place. False, with nothing owned, for any other.
[[gnu::always_inline]] inline bool writeUnshared(std::uint64_t* to, std::uint32_t stream, Trees trees,
                                                 ValuesView values) {
  write(to, stream, 0, trees, {});
  to += sizeOf(false, trees.size(), 0);
  for (const Value& value : values) {
    if (ValueAccess::isShared(value)) return false;
    ValueAccess::storeUnshared(value, to);
    to += ValueAccess::kWords;
  }
  return true;
}

/// Reads records into tuples. Neighbours mostly have one header, so it remembers what the last one meant.
class Reader {
 public:
  explicit Reader(const TopologyLayout& layout) : layout_(layout) {}

  /// Moves the values into `tuple`, whose own must be empty. Returns the next record.
  [[gnu::always_inline]] const std::uint64_t* read(const std::uint64_t* from, detail::TupleData& tuple) {
    const std::uint64_t header = *from++;
    if (header != header_) [[unlikely]]
      decode(header);
    tuple.origin = origin_;
    tuple.answer = detail::TupleData::Answer::None;
    tuple.children = 0;
    tuple.id = (header & kTraced) != 0 ? *from++ : 0;
    const auto trees = static_cast<std::uint32_t>(header >> 32);
    tuple.treeCount = trees;
    if (trees == 1) {
      tuple.firstTree = {from[0], from[1]};
      from += 2;
    } else if (trees > 1) [[unlikely]] {
      tuple.allTrees.clear();
      for (std::uint32_t i = 0; i < trees; ++i, from += 2) tuple.allTrees.push_back({from[0], from[1]});
    }
    for (std::size_t i = values_; i > 0; --i) {
      if (ValueAccess::isShared(from) && from[0] == 0) {
        from = readCopied(from, tuple.values);
      } else {
        tuple.values.push_back(ValueAccess::adopt(std::exchange(from, from + ValueAccess::kWords)));
      }
    }
    return from;
  }

  /// Frees the values of records that nobody will execute, and passes each record's trace id to `lost`.
  template <class Lost>
  void discard(const std::uint64_t* from, const std::uint64_t* to, const Lost& lost) {
    for (detail::TupleData tuple; from != to; tuple.values.clear()) {
      from = read(from, tuple);
      lost(tuple.id);
    }
  }

 private:
  [[gnu::noinline]] static const std::uint64_t* readCopied(const std::uint64_t* from, Values& values) {
    const std::uint64_t* bytes = from + ValueAccess::kWords;
    values.push_back(std::string_view(reinterpret_cast<const char*>(bytes), from[1]));
    return bytes + (from[1] + 7) / 8;
  }

  void decode(std::uint64_t header) {
    header_ = header;
    origin_ = &layout_.stream(header & (kTraced - 1)).origin;
    values_ = origin_->fields.size();
  }

  const TopologyLayout& layout_;
  std::uint64_t header_ = UINT64_MAX;
  const detail::StreamOrigin* origin_ = nullptr;
  std::size_t values_ = 0;
};

}  // namespace teacup::record
