#include "bench/support.hpp"

namespace bench {

std::vector<std::uint32_t> zipfRanks(std::size_t count, std::size_t distinct) {
  std::vector<double> cumulative(distinct);
  double total = 0;
  for (std::size_t rank = 0; rank < distinct; ++rank) cumulative[rank] = total += 1 / static_cast<double>(rank + 1);
  Random random(1);
  std::vector<std::uint32_t> ranks(count);
  for (std::uint32_t& rank : ranks)
    rank = static_cast<std::uint32_t>(std::ranges::lower_bound(cumulative, random.fraction() * total) -
                                      cumulative.begin());
  return ranks;
}

std::string wordOfRank(std::uint32_t rank) {
  // The rank in base 13, and then letters from the other half of the alphabet. Common words are short, as in prose.
  Random random(rank);
  std::string word;
  for (std::uint32_t rest = rank; word.empty() || rest > 0; rest /= 13) word += static_cast<char>('a' + rest % 13);
  for (std::size_t extra = 1 + random.below(word.size() + 2); extra > 0; --extra)
    word += static_cast<char>('n' + random.below(13));
  return word;
}

const Corpus& Corpus::get() {
  static const Corpus kCorpus = [] {
    constexpr std::size_t kDistinct = 100'000, kWordsInLine = 10;
    std::vector<std::string> vocabulary(kDistinct);
    for (std::uint32_t rank = 0; rank < kDistinct; ++rank) vocabulary[rank] = wordOfRank(rank);
    Corpus corpus;
    for (const std::uint32_t rank : zipfRanks(scaled(10'000'000), kDistinct)) {
      (corpus.words++ % kWordsInLine == 0 ? corpus.lines.emplace_back() : corpus.lines.back() += ' ') +=
          vocabulary[rank];
      ++corpus.counts[vocabulary[rank]];
    }
    return corpus;
  }();
  return kCorpus;
}

void Corpus::verify(const std::vector<WordCounts>& parts, int passes) const {
  std::size_t distinct = 0;
  for (const WordCounts& part : parts) {
    distinct += part.size();
    for (const auto& [word, count] : part)
      check(counts.at(word) * passes == count, "the count of " + word.toString() + " is wrong");
  }
  check(distinct == counts.size(), "words are missing");
}

}  // namespace bench
