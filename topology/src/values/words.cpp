#include <teacup/values/words.hpp>

#include <algorithm>
#include <array>

#include "values/value_access.hpp"
#include "values/vector_scans.hpp"

namespace teacup::text {

std::span<const Value> WordSplitter::next() {
  dropWords();
  while (count_ == 0 && !rest_.empty()) splitPiece();
  return {words_, count_};
}

void WordSplitter::dropWords() {
  if (hasLongWords_) std::destroy_n(words_, count_);
  hasLongWords_ = false;
  count_ = 0;
}

void WordSplitter::splitPiece() {
  constexpr std::size_t kPaddedBytes = kPieceBytes + scans::kSplitStep;
  // NOLINTBEGIN(cppcoreguidelines-pro-type-member-init): clearing them would take longer than a short line does
  std::array<char, kPaddedBytes> padded;
  std::array<std::uint16_t, kPaddedBytes> separators;
  // NOLINTEND(cppcoreguidelines-pro-type-member-init)
  const std::size_t size = std::min(rest_.size(), kPieceBytes);
  const char* piece = rest_.data();
  // The scan and the packing both read past the piece, so the end of the text is copied to where they may.
  if (rest_.size() < kPaddedBytes) {
    std::fill_n(std::copy_n(piece, size, padded.data()), scans::kSplitStep, 'x');
    piece = padded.data();
  }
  const std::size_t steps = (size + scans::kSplitStep - 1) / scans::kSplitStep;
  const std::size_t found = scans::findSeparators({piece, steps * scans::kSplitStep}, separators.data());

  std::size_t count = 0;
  std::size_t start = 0;
  for (const std::size_t end : std::span(separators).first(found)) {
    const std::size_t length = end - start;
    if (length > ValueAccess::kPaddedBytes) [[unlikely]] {
      count_ = count;
      addWord({piece + start, length});
      ++count;
    } else if (length != 0) [[likely]] {
      ValueAccess::packPadded(piece + start, length, *new (words_ + count) Value);
      ++count;
    }
    start = end + 1;
  }
  count_ = count;

  // The last word may go on after the piece.
  std::size_t end = size;
  if (start < size) {
    while (end < rest_.size() && !separatesWords(rest_[end])) ++end;
    addWord(rest_.substr(start, end - start));
  }
  rest_.remove_prefix(end);
}

void WordSplitter::addWord(std::string_view word) {
  new (words_ + count_) Value(word);
  ++count_;
  hasLongWords_ |= word.size() > Value::kInlineBytes;
}

}  // namespace teacup::text
