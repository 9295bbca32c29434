// What the type of its keys costs a stream's aggregate.
#include <teacup/streams.hpp>
#include <teacup/text.hpp>

#include "bench/support.hpp"

namespace bench {
namespace {

struct Visit {
  std::string page;
  std::int64_t user = 0;
};
TEACUP_STRUCT(Visit, page, user);

constexpr std::size_t kDistinctKeys = 10'000;
constexpr std::size_t kKeysInATuple = 1000;

/// Counts Zipf keys. The spout only sends where a thousand of them start, so the time is that of the aggregate.
template <class KeyOfRank>
Figures countKeys(const KeyOfRank& keyOfRank) {
  using Key = decltype(keyOfRank(0));
  const std::size_t tuples = scaled(20'000);
  const std::vector<std::uint32_t> ranks = zipfRanks(tuples * kKeysInATuple, kDistinctKeys);
  std::vector<std::pair<Key, int>> pairs;
  for (std::uint32_t rank = 0; rank < kDistinctKeys; ++rank) pairs.emplace_back(keyOfRank(rank), 1);
  const auto emitKeys = [&](std::size_t tuple, auto& emit) {
    for (const std::uint32_t rank : std::span(ranks).subspan(tuple * kKeysInATuple, kKeysInATuple))
      emit(pairs[rank]);
  };

  std::map<Value, std::int64_t> counts;
  streams::StreamBuilder builder;
  builder.topology().setSpout("source", countingSpout(tuples));
  builder.streamOf({"source"}, streams::ValueMapper<std::size_t>(), 2)
      .template flatMap<std::pair<Key, int>>(emitKeys)
      .countByKey({.parallelism = 1})
      .forEach([&counts](const Key& key, std::int64_t count) { counts[Value::of(key)] = count; });
  LocalCluster cluster;
  const double seconds = timed([&] {
    cluster.submitTopology("keys", {}, builder.build());
    cluster.awaitCompletion("keys");
  });

  std::vector<std::int64_t> expected(kDistinctKeys);
  for (const std::uint32_t rank : ranks) ++expected[rank];
  for (std::uint32_t rank = 0; rank < kDistinctKeys; ++rank) {
    check(counts[Value::of(pairs[rank].first)] == expected[rank], "a key's count is wrong");
  }
  return {{"per_second", static_cast<double>(ranks.size()) / seconds}};
}

void addStreamKeys() {
  const auto addKeys = [](const std::string& name, auto keyOfRank) {
    add("stream_keys/" + name, 3, [keyOfRank] { return countKeys(keyOfRank); });
  };
  addKeys("short_string", [](std::uint32_t rank) { return wordOfRank(rank); });
  addKeys("long_string", [](std::uint32_t rank) { return "https://example.org/articles/" + wordOfRank(rank); });
  addKeys("struct", [](std::uint32_t rank) { return Visit{wordOfRank(rank / 10), rank % 10}; });
}

const Suite kStreamKeys(addStreamKeys);

}  // namespace
}  // namespace bench
