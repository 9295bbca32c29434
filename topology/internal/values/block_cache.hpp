#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "sanitizers.hpp"

namespace teacup {

/// Each thread's spare memory for tuples, strings and bytes. They are made and dropped on one thread, at each
/// end of an edge, so a steady flow asks the allocator for nothing. A block has one word for a header, and then
/// room for the bytes asked for: in whole steps, if they are no more than kLargest.
class BlockCache {
 public:
  static constexpr std::size_t kHeader = 8;
  static constexpr std::size_t kStep = 32;
  static constexpr std::size_t kLargest = 4096;

  [[gnu::always_inline]] static void* take(std::size_t bytes) {
    if (bytes > kLargest) return ::operator new(kHeader + bytes);
    Shelf& shelf = shelves[shelfOf(bytes)];
    Block* block = shelf.first;
    if (block == nullptr) [[unlikely]] {
      return allocate(shelfOf(bytes));
    }
    TEACUP_ASAN(__asan_unpoison_memory_region(block, sizeOf(shelfOf(bytes)));)
    shelf.first = block->next;
    ++shelf.room;
    return block;
  }

  /// Any thread may give a block back, with the size that was asked for.
  [[gnu::always_inline]] static void giveBack(void* memory, std::size_t bytes) noexcept {
    if (bytes > kLargest || shelves[shelfOf(bytes)].room == 0) {
      ::operator delete(memory);
      return;
    }
    Shelf& shelf = shelves[shelfOf(bytes)];
    shelf.first = new (memory) Block{shelf.first};
    --shelf.room;
    TEACUP_ASAN(__asan_poison_memory_region(shelf.first + 1, sizeOf(shelfOf(bytes)) - sizeof(Block));)
  }

 private:
  /// A thread keeps this much of one size, which is more than the tuples of one batch can hold.
  static constexpr std::size_t kShelfBytes = std::size_t{80} << 10;

  struct Block {
    Block* next;
  };
  /// A shelf has no room before the thread's first allocation of its size, nor once the thread is ending.
  struct Shelf {
    Block* first;
    std::size_t room;
  };
  struct EmptiedAtExit {
    ~EmptiedAtExit() {
      ending = true;
      for (Shelf& shelf : shelves) {
        shelf.room = 0;
        while (shelf.first != nullptr) {
          Block* block = shelf.first;
          shelf.first = block->next;
          ::operator delete(block);
        }
      }
    }
  };

  static constexpr std::size_t shelfOf(std::size_t bytes) { return (bytes + kStep - 1) / kStep; }
  static constexpr std::size_t sizeOf(std::size_t shelf) { return kHeader + shelf * kStep; }

  [[gnu::noinline]] static void* allocate(std::size_t shelf) {
    if (!ending) {
      [[maybe_unused]] thread_local const EmptiedAtExit atExit;
      shelves[shelf].room = kShelfBytes / sizeOf(shelf);
    }
    return ::operator new(sizeOf(shelf));
  }

  static inline thread_local std::array<Shelf, kLargest / kStep + 1> shelves{};
  static inline thread_local bool ending = false;
};

}  // namespace teacup
