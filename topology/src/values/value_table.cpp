#include <teacup/values/value_table.hpp>

#include <sys/mman.h>

#include <new>

namespace teacup::detail {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

std::align_val_t alignmentOfTable(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  return std::align_val_t(bytes >= kHugePageBytes ? kHugePageBytes : kCacheLine);
}

}  // namespace

void* allocateTable(std::size_t bytes) {
  void* memory = ::operator new(bytes, alignmentOfTable(bytes));
  if (bytes >= kHugePageBytes) ::madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void freeTable(void* memory, std::size_t bytes) noexcept { ::operator delete(memory, alignmentOfTable(bytes)); }

}  // namespace teacup::detail
