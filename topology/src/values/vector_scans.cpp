// Highway includes this file again for each kind of processor, so it is not part of a unity build.
#include "values/vector_scans.hpp"

#include <array>

#include "values/inline_hash.hpp"

// Each further kind would lengthen the first build, for processors that are rare or gain little.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "values/vector_scans.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace teacup::scans::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Returns a bit for each of the next 64 bytes that separates words.
std::uint64_t separatorsAt(const std::uint8_t* text) {
  const hn::CappedTag<std::uint8_t, kSplitStep> bytes;
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < kSplitStep; at += hn::Lanes(bytes)) {
    const auto letters = hn::LoadU(bytes, text + at);
    const auto isSpace = hn::Eq(letters, hn::Set(bytes, ' '));
    // The subtraction wraps round for the bytes below the tab.
    const auto isControl = hn::Lt(hn::Sub(letters, hn::Set(bytes, '\t')), hn::Set(bytes, '\r' - '\t' + 1));
    std::uint64_t part = 0;
    hn::StoreMaskBits(bytes, hn::Or(isSpace, isControl), reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << at;
  }
  return bits;
}

/// Appends the place of each set bit, and returns the new end of the list.
HWY_INLINE std::uint16_t* listBits(std::uint64_t bits, std::size_t firstPlace, std::uint16_t* list) {
  constexpr int kAtOnce = 14;
  std::uint16_t* const end = list + std::popcount(bits);
  // A branch for each bit would often be mispredicted. The surplus places are overwritten or never read.
  for (; list < end; list += kAtOnce) {
#pragma GCC unroll 14
    for (int i = 0; i < kAtOnce; ++i) {
      list[i] = static_cast<std::uint16_t>(firstPlace + static_cast<std::size_t>(std::countr_zero(bits)));
      bits &= bits - 1;
    }
  }
  return end;
}

std::size_t findSeparators(const std::uint8_t* text, std::size_t size, std::uint16_t* places) {
  std::uint16_t* end = places;
  for (std::size_t at = 0; at < size; at += kSplitStep) end = listBits(separatorsAt(text + at), at, end);
  return static_cast<std::size_t>(end - places);
}

std::size_t findLineEnd(const std::uint8_t* text, std::size_t size) {
  const hn::ScalableTag<std::uint8_t> bytes;
  std::size_t at = 0;
  for (; at + hn::Lanes(bytes) <= size; at += hn::Lanes(bytes)) {
    const auto letters = hn::LoadU(bytes, text + at);
    const auto isEnd = hn::Or(hn::Eq(letters, hn::Set(bytes, '\n')), hn::Eq(letters, hn::Set(bytes, '\r')));
    const std::intptr_t first = hn::FindFirstTrue(bytes, isEnd);
    if (first >= 0) return at + static_cast<std::size_t>(first);
  }
  while (at < size && text[at] != '\n' && text[at] != '\r') ++at;
  return at;
}

// Each lane hashes every n-th byte, in steps of 31 to the n. The lanes are then weighted by their places.
bool hashAscii(const std::uint8_t* text, std::size_t size, std::uint32_t* hash) {
  static constexpr auto kPowers = [] {
    std::array<std::uint32_t, kHashStep + 1> falling{};
    for (std::size_t place = 0; place <= kHashStep; ++place) falling[place] = java::power(31, kHashStep - place);
    return falling;
  }();
  const hn::CappedTag<std::uint32_t, kHashStep> numbers;
  const hn::Rebind<std::uint8_t, decltype(numbers)> bytes;
  const std::size_t lanes = hn::Lanes(numbers);
  const auto step = hn::Set(numbers, kPowers[kHashStep - lanes]);
  auto sums = hn::Zero(numbers);
  auto allBits = hn::Zero(numbers);
  for (std::size_t at = 0; at < size; at += lanes) {
    const auto letters = hn::PromoteTo(numbers, hn::LoadU(bytes, text + at));
    allBits = hn::Or(allBits, letters);
    sums = hn::Add(hn::Mul(sums, step), letters);
  }
  const auto weights = hn::LoadU(numbers, &kPowers[kHashStep - lanes + 1]);
  *hash = hn::GetLane(hn::SumOfLanes(numbers, hn::Mul(sums, weights)));
  return hn::AllFalse(numbers, hn::TestBit(allBits, hn::Set(numbers, 0x80)));
}

// Each part is folded as java::hashOfWord() does it, and is then weighted by its place in its value.
void hashParts(const std::uint8_t* values, std::size_t count, std::uint32_t* parts) {
  constexpr std::size_t kPartsInAStep = kValuesInAStep * kPartsOfAValue;
  static constexpr auto kWeights = [] {
    std::array<std::uint32_t, kPartsInAStep> weights{};
    for (std::size_t part = 0; part < kPartsInAStep; ++part) {
      const std::size_t place = part % kPartsOfAValue;
      weights[part] = place < 4 ? java::power(31, 12 - 4 * place) : 0;
    }
    return weights;
  }();
  const hn::CappedTag<std::uint32_t, 8> numbers;
  const auto everyOtherByte = hn::Set(numbers, 0x00FF00FF);
  for (std::size_t step = 0; step < count * kPartsOfAValue; step += kPartsInAStep) {
    for (std::size_t at = 0; at < kPartsInAStep; at += hn::Lanes(numbers)) {
      const auto letters = hn::LoadU(numbers, reinterpret_cast<const std::uint32_t*>(values) + step + at);
      const auto firsts = hn::And(letters, everyOtherByte);
      const auto seconds = hn::And(hn::ShiftRight<8>(letters), everyOtherByte);
      const auto pairs = hn::Add(hn::Sub(hn::ShiftLeft<5>(firsts), firsts), seconds);
      const auto firstPairs = hn::Mul(hn::And(pairs, hn::Set(numbers, 0xFFFF)), hn::Set(numbers, 31 * 31));
      const auto hashes = hn::Add(firstPairs, hn::ShiftRight<16>(pairs));
      hn::StoreU(hn::Mul(hashes, hn::LoadU(numbers, &kWeights[at])), numbers, parts + step + at);
    }
  }
}

}  // namespace teacup::scans::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace teacup::scans {
namespace {
const std::uint8_t* bytesOf(const void* text) { return static_cast<const std::uint8_t*>(text); }
}  // namespace

HWY_EXPORT(findSeparators);
HWY_EXPORT(findLineEnd);
HWY_EXPORT(hashAscii);
HWY_EXPORT(hashParts);

std::size_t findSeparators(std::string_view text, std::uint16_t* places) {
  return HWY_DYNAMIC_DISPATCH(findSeparators)(bytesOf(text.data()), text.size(), places);
}

std::size_t findLineEnd(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(findLineEnd)(bytesOf(text.data()), text.size());
}

bool hashAscii(std::string_view text, std::uint32_t& hash) {
  return HWY_DYNAMIC_DISPATCH(hashAscii)(bytesOf(text.data()), text.size(), &hash);
}

void hashParts(std::span<const Value> values, std::uint32_t* parts) {
  static_assert(sizeof(Value) == kPartsOfAValue * sizeof *parts);
  HWY_DYNAMIC_DISPATCH(hashParts)(bytesOf(values.data()), values.size(), parts);
}

}  // namespace teacup::scans
#endif
