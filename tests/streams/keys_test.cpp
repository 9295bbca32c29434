// A combiner finds long strings and compound keys by their bytes. These tests hold that to a map of the keys.
#include "tests/streams/support.hpp"

namespace teacup::tests {
namespace {

enum class Door { Front, Back };

struct Address {
  std::string street;
  std::string flat;
  std::optional<std::string> note;
  std::optional<std::pair<Door, float>> door;
  bool isFar = false;

  auto operator<=>(const Address&) const = default;
};
TEACUP_STRUCT(Address, street, flat, note, door, isFar);

/// The lengths lie on both sides of each limit of the packing, and the letters look like lengths and flags.
std::string awkwardText(Random& random) {
  constexpr std::size_t kLengths[] = {0, 0, 1, 1, 2, 22, 23, 254, 255, 256};
  std::string text(kLengths[random.below(std::size(kLengths))], '\0');
  if (!text.empty()) text.back() = static_cast<char>(random.below(2));
  return text;
}

Address awkwardAddress(Random& random) {
  Address address{awkwardText(random), awkwardText(random), {}, {}, random.below(8) == 0};
  if (random.below(4) == 0) address.note = std::string(random.below(2), '\0');
  if (random.below(4) == 0) address.door = {random.below(2) == 0 ? Door::Front : Door::Back, random.below(2)};
  return address;
}

/// Takes each key's count, and its last number, which shows the order of the merges. Both fit a word, which a
/// combiner keeps apart unless the input is tracked.
template <class MakeKey>
void expectTheResultsOfAMap(LocalCluster& cluster, const MakeKey& makeKey) {
  using Key = decltype(makeKey(std::declval<Random&>()));
  using Results = std::map<Key, Number>;
  constexpr Number kKeysInATuple = 700;
  Random random(1);
  std::vector<Key> keys;
  Results expectedCounts;
  Results expectedLasts;
  for (Number number = 0; number < 3 * kKeysInATuple; ++number) {
    keys.push_back(makeKey(random));
    ++expectedCounts[keys.back()];
    expectedLasts[keys.back()] = number;
  }
  const auto emitKeys = [&keys](Number tuple, auto& emit) {
    const Number first = tuple * kKeysInATuple;
    for (Number number = first; number < first + kKeysInATuple; ++number) emit(std::pair(keys[number], number));
  };
  const auto into = [](Results& results) {
    return [&results](const Key& key, Number result) { results[key] = result; };
  };

  for (const bool isTracked : {false, true}) {
    Results counts;
    Results lasts;
    StreamBuilder builder;
    const Stream<Number> tuples = builder.newStream(numbers(3, isTracked), ValueMapper<Number>());
    const PairStream<Key, Number> pairs = tuples.flatMap<std::pair<Key, Number>>(emitKeys);
    pairs.countByKey().forEach(into(counts));
    pairs.reduceByKey([](Number /*earlier*/, Number later) { return later; }).forEach(into(lasts));
    const std::string name = isTracked ? "tracked" : "untracked";
    cluster.submitTopology(name, quiet(), builder.build());
    cluster.awaitCompletion(name);
    EXPECT_EQ(counts, expectedCounts);
    EXPECT_EQ(lasts, expectedLasts);
  }
}

TEACUP_IN_BOTH_MODES(CombinedKeys);

TEST_P(CombinedKeys, ShortAndLongStringsGiveTheResultsOfAMap) { expectTheResultsOfAMap(cluster, awkwardText); }

TEST_P(CombinedKeys, StructsGiveTheResultsOfAMap) { expectTheResultsOfAMap(cluster, awkwardAddress); }

}  // namespace
}  // namespace teacup::tests
