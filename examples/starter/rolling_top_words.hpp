#pragma once

#include <teacup/streams.hpp>

namespace starter {

using namespace teacup::streams;
using namespace std::chrono_literals;

/// The commonest words with their counts, the first in the alphabet first among equals.
using Ranking = std::vector<std::pair<std::string, std::int64_t>>;

/// Each word is ranked once in a window, so the best of all are among the best of each part.
struct TopWords {
  static Ranking init() { return {}; }
  Ranking apply(Ranking ranking, const Ranking::value_type& counted) const {
    return merge(std::move(ranking), {counted});
  }
  Ranking merge(Ranking ranking, const Ranking& more) const {
    ranking.insert(ranking.end(), more.begin(), more.end());
    std::ranges::sort(ranking, {}, [](const auto& entry) { return std::pair(-entry.second, entry.first); });
    ranking.resize(std::min(ranking.size(), size));
    return ranking;
  }
  static Ranking result(const Ranking& ranking) { return ranking; }

  std::size_t size;
};

/// Every 3 s, the three commonest words of the last 9 s. The spout emits (word).
template <class Spout>
teacup::StormTopology rollingTopWords(Spout words) {
  StreamBuilder builder;
  builder.newStream("words", words, ValueMapper<std::string>(0), 2)
      .window(SlidingWindows::of(9s, 3s))
      .mapToPair([](const std::string& word) { return std::pair(word, 1); })
      .countByKey()
      .aggregate(TopWords{3})
      .withWindow()
      .emitAs("rankings");
  return builder.build();
}

}  // namespace starter
