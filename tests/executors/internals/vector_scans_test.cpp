// Each loop with vector instructions against its plain twin, on each kind of processor that this one can act as.
#include <teacup/random.hpp>
#include <teacup/values/value_table.hpp>
#include <teacup/values/words.hpp>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "values/inline_hash.hpp"
#include "values/vector_scans.hpp"

namespace teacup::tests {
namespace {

void onEachProcessor(const std::function<void(Random&)>& test) {
  constexpr int kCases = 300;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    Random random(1);
    for (int i = 0; i < kCases && !testing::Test::HasFailure(); ++i) test(random);
  }
  hwy::SetSupportedTargetsForTest(0);
}

/// About one byte in `rarity` is one of `rare`, and the others are letters.
std::string randomText(Random& random, std::size_t size, std::string_view rare, std::size_t rarity) {
  std::string text(size, ' ');
  for (char& byte : text) {
    byte = random.below(rarity) == 0 ? rare[random.below(rare.size())] : static_cast<char>('a' + random.below(26));
  }
  return text;
}

ValueList plainWords(std::string_view text) {
  ValueList words;
  std::string word;
  for (const char byte : std::string(text) + " ") {
    if (std::string_view(" \t\n\v\f\r").find(byte) == std::string_view::npos) {
      word += byte;
    } else if (!word.empty()) {
      words.emplace_back(word);
      word.clear();
    }
  }
  return words;
}

TEST(VectorScans, SplitAsAPlainLoopDoes) {
  using namespace std::string_view_literals;
  onEachProcessor([](Random& random) {
    const std::size_t sizes[] = {random.below(200), 64 * random.below(70), 2040 + random.below(90), 7000};
    const std::size_t rarities[] = {1, 2, 5, 20, 3000};
    const std::string text = randomText(random, sizes[random.below(4)], "     \t\n\v\f\r\0\b\x0E\x1F\x89\xA0"sv,
                                        rarities[random.below(5)]);
    const std::vector<char> exact(text.begin(), text.end());  // A sanitizer sees any read past this.
    ValueList words;
    text::forEachWord({exact.data(), exact.size()}, [&](const Value& word) { words.push_back(word); });
    EXPECT_TRUE(words == plainWords(text)) << text;
  });
}

TEST(VectorScans, SplitTheMostWordsThatATextCanHave) {
  std::string text;
  for (int word = 0; word < 5000; ++word) text += "a ";
  std::size_t count = 0;
  text::splitWords(text, [&](std::span<const Value> words) { count += words.size(); });
  EXPECT_EQ(count, 5000);
}

TEST(VectorScans, FindTheFirstLineEnd) {
  onEachProcessor([](Random& random) {
    const std::string text = randomText(random, random.below(300), "\r\n\t\x8A", 60);
    EXPECT_EQ(scans::findLineEnd(text), std::min(text.find_first_of("\r\n"), text.size())) << text;
  });
}

TEST(VectorScans, HashAsJavaDoes) {
  onEachProcessor([](Random& random) {
    ValueList column;
    std::vector<std::uint32_t> expected;
    for (std::size_t left = random.below(150); left > 0; --left) {
      const std::string ascii = randomText(random, random.below(random.below(5) == 0 ? 200 : 20), "\x7F~ \x01", 4);
      const bool startsWithAccent = random.below(8) == 0;
      std::uint32_t hash = startsWithAccent ? U'é' : 0;
      for (const char byte : ascii) hash = hash * 31 + static_cast<std::uint32_t>(byte);
      const bool isNumber = random.below(20) == 0;
      column.push_back(isNumber ? Value(hash) : Value((startsWithAccent ? "é" : "") + ascii));
      expected.push_back(7 * 31 + hash);
    }
    std::vector<std::uint32_t> hashes(column.size(), 7);
    java::addToHashes(column, hashes.data());
    EXPECT_EQ(hashes, expected);
  });
}

TEST(ValueTable, TakesAKeyThatIsOneOfItsEntries) {
  ValueTable<Value> next;
  next[0] = 1;
  for (int key = 0; key < 100; ++key) next[next[key]] = key + 2;
  for (int key = 0; key <= 100; ++key) EXPECT_EQ(next[key], Value(key + 1));
}

TEST(ValueTable, CanBeUsedAgainAfterAMove) {
  ValueTable<int> table;
  table["a"] = 1;
  ValueTable<int> taken = std::move(table);
  table.clear();  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  table["b"] = 2;
  EXPECT_EQ(table.size(), 1);
  EXPECT_EQ(taken["a"], 1);
}

TEST(ValueTable, UpdatesManyKeysInTheirOrderWhileItGrows) {
  Random random(1);
  ValueList keys;
  for (int left = 1000; left > 0; --left) keys.push_back(left % 100 == 0 ? Value() : Value(random.below(300)));
  std::map<Value, int> model;
  std::vector<std::pair<std::size_t, int>> expected;
  for (const Value& key : keys) expected.emplace_back(expected.size(), ++model[key]);

  ValueTable<int> table;
  std::vector<std::pair<std::size_t, int>> seen;
  table.update(keys, [&](std::size_t index, int& count) { seen.emplace_back(index, ++count); });
  EXPECT_EQ(seen, expected);
}

TEST(ValueTable, HoldsWhatAMapDoes) {
  Random random(1);
  ValueTable<std::int64_t> table;
  for (const std::size_t keys : {5U, 40'000U, 3U, 100U}) {
    std::map<Value, std::int64_t> model;
    for (std::size_t step = 0; step < 2 * keys + 20; ++step) {
      const std::size_t number = random.below(keys);
      const Value kinds[] = {number, std::to_string(number), std::string(30, 'x') + std::to_string(number),
                             Value()};
      const Value& key = kinds[random.below(4)];
      ASSERT_EQ(table.find(key) != nullptr, model.contains(key));
      if (key.is(Value::Type::String)) {
        ASSERT_EQ(table.findString(key.asString()), table.find(key));
      }
      ASSERT_EQ(++table[key], ++model[key]);
    }
    std::map<Value, std::int64_t> visited;
    table.forEach([&](const Value& key, std::int64_t count) { visited[key] += count; });
    EXPECT_TRUE(visited == model);
    EXPECT_EQ(table.size(), model.size());
    table.clear();
  }
}

}  // namespace
}  // namespace teacup::tests
