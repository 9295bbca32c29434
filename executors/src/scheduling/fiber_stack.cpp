#include "scheduling/fiber_stack.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <mutex>
#include <optional>

#include "sanitizers.hpp"
#include "scheduling/stack_demand.hpp"

namespace teacup {
namespace {

constexpr int kUnbackedMemory = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// A frame that is larger than the guard can step over it, into another task's stack. A wide guard takes only
// addresses, so it is narrow only where those are rationed.
std::size_t guardBytes() {
  rlimit addresses{};
  const bool rationed = ::getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY;
  return std::size_t{rationed ? 1U : 16U} << 20;
}

std::size_t inWholePages(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  return (bytes + page - 1) / page * page;
}

std::string mappingsObstacle(std::int64_t wanted) {
  constexpr std::int64_t kLeftForOthers = 1000;
  std::int64_t limit = 0;
  if (!(std::ifstream("/proc/sys/vm/max_map_count") >> limit)) return "";
  std::ifstream maps("/proc/self/maps");
  const std::int64_t left = limit - kLeftForOthers - std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  if (wanted <= left) return "";
  return text::cat("the stacks need ", wanted, " memory mappings, and the system allows ",
                   std::max<std::int64_t>(0, left), " more (vm.max_map_count)");
}

}  // namespace

/// Stacks that are kept for the next fibers: mapping them anew would be most of the time of a small simulated test.
class FiberStack::Spares {
 public:
  static std::optional<Mapping> take(std::size_t size) {
    const std::scoped_lock lock(mutex);
    for (Mapping& spare : spares) {
      if (spare.size == size) return std::exchange(spare, {});
    }
    return std::nullopt;
  }

  static bool keep(const Mapping& stack) {
    constexpr std::size_t kLargest = std::size_t{8} << 20, kKeptWarm = 64 << 10;
    if (stack.size > kLargest) return false;
    const std::scoped_lock lock(mutex);
    const auto place = std::ranges::find(spares, nullptr, &Mapping::start);
    if (place == spares.end()) return false;
    ::madvise(stack.start + stack.guard, stack.size - std::min(stack.size, kKeptWarm), MADV_DONTNEED);
    *place = stack;
    return true;
  }

 private:
  // Without destructors, so that a cluster may end after the program's static objects.
  static inline std::mutex mutex;
  static inline std::array<Mapping, 32> spares{};
};

FiberStack::Mapping FiberStack::map(std::size_t size) {
  if (const std::optional<Mapping> spare = Spares::take(size)) return *spare;
  const std::size_t guard = std::min(guardBytes(), 4 * size);
  auto* start = static_cast<char*>(::mmap(nullptr, guard + size, PROT_NONE, kUnbackedMemory | MAP_STACK, -1, 0));
  if (start != MAP_FAILED && ::mprotect(start + guard, size, PROT_READ | PROT_WRITE) == 0) {
    ::madvise(start + guard, size, MADV_NOHUGEPAGE);  // Its first touch would otherwise cost 2 MiB.
    return {start, guard, size};
  }
  const std::string cause = std::generic_category().message(errno);
  if (start != MAP_FAILED) ::munmap(start, guard + size);
  throw Error(text::cat("the system refuses a stack of ", size >> 10, " KiB (", keys::kStackSize, "): ", cause,
                        ". Each fiber's stack also takes two of the mappings that vm.max_map_count allows"));
}

FiberStack::FiberStack(std::size_t bytes) : mapping_(map(inWholePages(bytes))) {}

FiberStack::~FiberStack() {
  forgetFrames();
  if (!Spares::keep(mapping_)) ::munmap(mapping_.start, mapping_.guard + mapping_.size);
}

void FiberStack::forgetFrames() const {
  TEACUP_ASAN(const std::size_t outermost = std::min<std::size_t>(size(), 32 << 10);
              __asan_unpoison_memory_region(bottom() + size() - outermost, outermost);)
}

void FiberStack::retire() const {
  ::mprotect(mapping_.start, mapping_.guard, PROT_READ | PROT_WRITE);
  ::madvise(mapping_.start, mapping_.guard, MADV_NOHUGEPAGE);
  TEACUP_ASAN(__lsan_register_root_region(bottom(), size());)
}

std::string StackDemand::obstacle(std::int64_t freedStacks) const {
  constexpr std::int64_t kFewStacks = 100;
  if (stacks - freedStacks > kFewStacks) {
    if (std::string obstacle = mappingsObstacle(2 * (stacks - freedStacks)); !obstacle.empty()) return obstacle;
  }
  if (bytes <= 0) return "";
  const std::size_t all = static_cast<std::size_t>(bytes) + static_cast<std::size_t>(stacks) * guardBytes();
  void* probe = ::mmap(nullptr, all, PROT_NONE, kUnbackedMemory, -1, 0);
  if (probe == MAP_FAILED)
    return text::cat("the system refuses ", all >> 20, " MiB of addresses for stacks (", keys::kStackSize, ")");
  ::munmap(probe, all);
  return "";
}

}  // namespace teacup
