#pragma once

#include <atomic>
#include <cstdint>

namespace teacup {

/// A count that any thread may read. It orders nothing.
class SingleWriterCount {
 public:
  [[gnu::always_inline]] void add(std::uint64_t amount) { set(get() + amount); }
  void set(std::uint64_t count) { count_.store(count, std::memory_order_relaxed); }
  std::uint64_t get() const { return count_.load(std::memory_order_relaxed); }
  std::atomic<std::uint64_t>& cell() { return count_; }

 private:
  std::atomic<std::uint64_t> count_{0};
};

}  // namespace teacup
