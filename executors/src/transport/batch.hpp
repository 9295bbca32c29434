#pragma once

#include <teacup/time.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <new>
#include <utility>

namespace teacup {

struct Edge;

/// Records on their way from one task to another: a header followed by 64-bit words.
struct Batch {
  Batch* next = nullptr;
  Edge* edge = nullptr;
  TimePoint notBefore = {};
  std::size_t capacity = 0;
  std::size_t size = 0;
  std::uint32_t records = 0;

  std::uint64_t* words() { return reinterpret_cast<std::uint64_t*>(this + 1); }
};

/// A batch was last touched by another core, as often as not. Both ends fetch this many words ahead of their
/// cursor.
inline constexpr std::size_t kPrefetchWords = 96;

[[gnu::always_inline]] inline void prefetchToWrite(const std::uint64_t* word) {
#ifdef __x86_64__
  asm volatile("prefetchw (%0)" : : "r"(word));  // The builtin needs a flag for it that the default target lacks.
#else
  __builtin_prefetch(word, 1);
#endif
}

/// The word to fetch from `cursor`, without leaving the batch.
[[gnu::always_inline]] inline const std::uint64_t* ahead(const std::uint64_t* cursor, const std::uint64_t* end) {
  return cursor + std::min(kPrefetchWords, static_cast<std::size_t>(end - cursor) - 1);
}

/// One sender's batches. They come in sizes, so that 90,000 quiet edges do not each hold the room of a busy one.
class BatchPool {
 public:
  static constexpr std::size_t kSmallest = 16;
  static constexpr std::size_t kLargest = 2048;

  BatchPool() = default;
  BatchPool(const BatchPool&) = delete;
  BatchPool& operator=(const BatchPool&) = delete;
  ~BatchPool();

  /// From the sender. It has room for at least `words`.
  Batch* take(std::size_t words);
  /// From any thread.
  void giveBack(Batch* batch);

 private:
  void collectReturned();

  std::array<Batch*, 8> free_{};
  alignas(64) std::atomic<Batch*> returned_{nullptr};  // Release and acquire hand the batches back to the sender.
};

}  // namespace teacup
