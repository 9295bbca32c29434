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
    while (batch != nullptr) ::operator delete(std::exchange(batch, batch->next));
  }
}

Batch* BatchPool::take(std::size_t words) {
  const std::size_t capacity = words > kLargest ? words : std::bit_ceil(std::max(words, kSmallest));
  if (capacity <= kLargest) {
    Batch*& first = free_[sizeClassOf(capacity)];
    if (first == nullptr) collectReturned();
    if (first != nullptr) return new (std::exchange(first, first->next)) Batch{.capacity = capacity};
  }
  return new (::operator new(sizeof(Batch) + capacity * sizeof(std::uint64_t) + Batch::kSlackBytes))
      Batch{.capacity = capacity};
}

void BatchPool::giveBack(Batch* batch) {
  if (batch->capacity > kLargest) return ::operator delete(batch);
  batch->next = returned_.load(std::memory_order_relaxed);
  while (
      !returned_.compare_exchange_weak(batch->next, batch, std::memory_order_release, std::memory_order_relaxed)) {
  }
}

void BatchPool::collectReturned() {
  for (Batch* batch = returned_.exchange(nullptr, std::memory_order_acquire); batch != nullptr;) {
    Batch*& first = free_[sizeClassOf(batch->capacity)];
    first = std::exchange(batch, std::exchange(batch->next, first));
  }
}

}  // namespace teacup
