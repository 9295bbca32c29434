#include "transport/batch.hpp"

#include <algorithm>
#include <bit>

namespace teacup {
namespace {
std::size_t sizeClassOf(std::size_t capacity) {
  return static_cast<std::size_t>(std::countr_zero(capacity / BatchPool::kSmallest));
}
}  // namespace

BatchPool::~BatchPool() {
  collectReturned();
  for (Batch* batch : free_) {
    while (batch != nullptr) {
      Batch* next = batch->next;
      ::operator delete(batch);
      batch = next;
    }
  }
}

Batch* BatchPool::take(std::size_t words) {
  const std::size_t capacity = words > kLargest ? words : std::bit_ceil(std::max(words, kSmallest));
  if (capacity <= kLargest) {
    Batch*& first = free_[sizeClassOf(capacity)];
    if (first == nullptr) collectReturned();
    if (first != nullptr) {
      Batch* reused = first;
      first = reused->next;
      return new (reused) Batch{.capacity = capacity};
    }
  }
  void* memory = ::operator new(sizeof(Batch) + capacity * sizeof(std::uint64_t) + Batch::kSlackBytes);
  return new (memory) Batch{.capacity = capacity};
}

void BatchPool::giveBack(Batch* batch) {
  if (batch->capacity > kLargest) {
    ::operator delete(batch);
    return;
  }
  batch->next = returned_.load(std::memory_order_relaxed);
  while (
      !returned_.compare_exchange_weak(batch->next, batch, std::memory_order_release, std::memory_order_relaxed)) {
  }
}

void BatchPool::collectReturned() {
  Batch* batch = returned_.exchange(nullptr, std::memory_order_acquire);
  while (batch != nullptr) {
    Batch*& first = free_[sizeClassOf(batch->capacity)];
    Batch* next = batch->next;
    batch->next = first;
    first = batch;
    batch = next;
  }
}

}  // namespace teacup
