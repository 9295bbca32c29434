#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace teacup {

/// A set of numbers below a bound, which finds its nth smallest in logarithmic time: a Fenwick tree.
class RankedSet {
 public:
  explicit RankedSet(std::size_t bound = 0) : members_(bound), sums_(bound + 1) {}

  std::size_t size() const { return size_; }
  void set(std::size_t number, bool member) {
    if (members_[number] == member) return;
    members_[number] = member;
    if (member) {
      ++size_;
    } else {
      --size_;
    }
    for (std::size_t at = number + 1; at < sums_.size(); at += lowestBitOf(at)) {
      if (member) {
        ++sums_[at];
      } else {
        --sums_[at];
      }
    }
  }
  /// `rank` counts from 0, and is below size().
  std::size_t nth(std::size_t rank) const {
    std::size_t below = 0;
    for (std::size_t step = std::bit_floor(members_.size()); step != 0; step /= 2) {
      if (below + step >= sums_.size() || sums_[below + step] > rank) continue;
      below += step;
      rank -= sums_[below];
    }
    return below;
  }

 private:
  static std::size_t lowestBitOf(std::size_t number) { return number & (0 - number); }

  std::vector<bool> members_;
  std::vector<std::uint32_t> sums_;
  std::size_t size_ = 0;
};

}  // namespace teacup
