#pragma once

#include <teacup/time.hpp>
#include <teacup/values/tuple.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <new>
#include <utility>

namespace teacup {

struct Edge;

inline constexpr std::size_t kWordsInACacheLine = 8;

/// Records on their way from one task to another: a header followed by 64-bit words.
struct Batch {
  /// These follow its last word, so that strings can be copied in whole steps.
  static constexpr std::size_t kSlackBytes = 32;

  Batch* next = nullptr;
  Edge* edge = nullptr;
  std::size_t capacity = 0;
  std::size_t size = 0;
  /// A record of several tuples counts as that many.
  std::uint32_t records = 0;
  /// This says whether any of its tuples is in a tree.
  bool tracked = false;
  /// This is the memory of values that it only refers to.
  std::int64_t heldBytes = 0;
  TimePoint notBefore = {};
  /// This is the number, on its edge, of its first record.
  std::uint64_t sequence = 0;
  /// All its tuples have this provenance.
  detail::Provenance provenance = {};
  // Gate::measure reads these.
  TimePoint postedAt = {};
  std::int64_t removedAtPost = 0;

  std::uint64_t* words() { return reinterpret_cast<std::uint64_t*>(this + 1); }
  /// Takes the first `count` words away from the core that last read them. Stores in a row wait for that core all
  /// at once, where the stores of single emits would each wait in turn. On AMD's cores a prefetch does not help.
  void claimCacheLines(std::size_t count) {
    const std::size_t claimed = std::min(count, capacity);
    for (std::size_t word = 0; word < claimed; word += kWordsInACacheLine) words()[word] = 0;
  }
  /// Returns all the memory that it keeps from other use.
  std::int64_t bytes() const {
    return static_cast<std::int64_t>(sizeof(Batch) + capacity * sizeof(std::uint64_t)) + heldBytes;
  }
};

/// A batch was written by another core, as often as not. So its reader fetches this many words ahead of its cursor.
inline constexpr std::size_t kPrefetchWords = 96;

/// Fetching past the end of a batch does no harm, though a pointer may not go there.
[[gnu::always_inline]] inline const void* prefetchAddress(const void* cursor) {
  return std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(cursor) + kPrefetchWords * sizeof(std::uint64_t));
}

/// One sender's batches. They come in sizes, so that 90,000 quiet edges do not each hold the room of a busy one.
class BatchPool {
 public:
  static constexpr std::size_t kSmallest = 16;
  static constexpr std::size_t kLargest = 4096;

  BatchPool() = default;
  BatchPool(const BatchPool&) = delete;
  BatchPool& operator=(const BatchPool&) = delete;
  ~BatchPool();

  /// Only the sender calls this. The batch has room for at least `words`.
  Batch* take(std::size_t words);
  /// Any thread may call this.
  void giveBack(Batch* batch);

 private:
  void collectReturned();

  std::array<Batch*, 9> free_{};
  alignas(64) std::atomic<Batch*> returned_{nullptr};  // Release and acquire hand the batches back to the sender.
};

}  // namespace teacup
