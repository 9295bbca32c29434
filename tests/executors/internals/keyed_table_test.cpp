#include "state/keyed_table.hpp"

#include <gtest/gtest.h>
#include <teacup/random.hpp>
#include <teacup/values/json.hpp>

namespace teacup::tests {
namespace {

using std::chrono::milliseconds;

class KeyedTables : public testing::Test {
 protected:
  std::vector<std::pair<std::string, std::string>> takeChanges() {
    table.encodeFrozen(SIZE_MAX);
    std::vector<std::pair<std::string, std::string>> changes;
    EncodedChanges(table.takeFrozen()).forEach([&](std::string_view key, std::string_view content) {
      changes.emplace_back(key, content);
    });
    return changes;
  }
  std::map<Value, Value> content() const {
    std::map<Value, Value> entries;
    table.forEach([&](const Value& key, const Value& value) { entries.emplace(key, value); });
    return entries;
  }

  std::int64_t now = 0;
  InputGroups groups;
  KeyedTable table{groups, [this] { return TimePoint(milliseconds(now)); }};
};

TEST_F(KeyedTables, ActAsAMapAndEachCheckpointHoldsThemAsTheyWereWhenFrozen) {
  using Model = std::map<Value, std::pair<Value, std::int64_t>>;
  const auto liveIn = [&](const Model& model, std::int64_t time) {
    std::map<Value, Value> entries;
    for (const auto& [key, entry] : model) {
      if (entry.second > time) entries.emplace(key, entry.first);
    }
    return entries;
  };
  Random random(1);
  Model model;
  std::map<std::string, std::string> stored;
  const auto change = [&] {
    const Value key = random.below(30);
    const auto timeToLive = static_cast<std::int64_t>(1 + random.below(40));
    now += static_cast<std::int64_t>(random.below(2));
    ASSERT_EQ(table.get(key), model.contains(key) && model[key].second > now ? model[key].first : Value());
    if (const std::size_t kind = random.below(3); kind == 0) {
      table.remove(key);
      model.erase(key);
    } else if (kind == 1) {
      table.put(key, now);
      model[key] = {now, INT64_MAX};
    } else {
      table.put(key, now, milliseconds(timeToLive));
      model[key] = {now, now + timeToLive};
    }
  };
  for (int round = 0; round < 500; ++round) {
    for (std::size_t left = random.below(20); left > 0; --left) change();
    const Model frozen = model;
    const std::map<Value, Value> expected = liveIn(model, now);
    table.freeze();
    while (!table.encodeFrozen(random.below(3))) change();
    std::set<std::string> keys;
    for (const auto& [key, entry] : takeChanges()) {
      ASSERT_TRUE(keys.insert(key).second);
      ASSERT_TRUE(stored.erase(key) != 0 || !entry.empty());
      if (!entry.empty()) stored[key] = entry;
    }
    std::map<Value, Value> decoded;
    for (const auto& [key, entry] : stored)
      decoded[StoredEntry::decode(key, entry).key] = StoredEntry::decode(key, entry).value;
    ASSERT_EQ(decoded, expected);
    if (random.below(10) == 0) {
      table.restore([&](const EntryVisitor& add) {
        for (const auto& [key, entry] : stored) add(key, entry);
      });
      model = frozen;
    }
    ASSERT_EQ(content(), liveIn(model, now));
    ASSERT_EQ(table.size(), content().size());
  }
}

TEST_F(KeyedTables, AKeyThatComesAndGoesBetweenTwoCheckpointsIsInNeither) {
  for (int key = 0; key < 1000; ++key) {
    table.put(key / 2, key);
    table.remove(key / 2);
  }
  table.freeze();
  EXPECT_TRUE(takeChanges().empty());
}

TEST_F(KeyedTables, KeepTheirEntriesAsTheyGrowLargeAndShrinkAgain) {
  constexpr int kKeys = 30'000;
  for (int key = 0; key < kKeys; ++key) table.put(key, key, milliseconds(key % 10 == 0 ? 20 : 10));
  for (const std::size_t changes : {kKeys, kKeys / 10 * 9}) {
    table.freeze();
    EXPECT_EQ(takeChanges().size(), changes);
    now = 10;
  }
  table.put(1, "new");
  EXPECT_EQ(table.size(), kKeys / 10 + 1);
  for (int key = 0; key < kKeys; key += 10) ASSERT_EQ(table.get(key), Value(key));
  now = 20;
  table.freeze();
  EXPECT_EQ(takeChanges().size(), kKeys / 10 + 1);
  EXPECT_EQ(content(), (std::map<Value, Value>{{1, "new"}}));
}

// Version 1 has stored what the library gives, and a key must find its row again.
TEST(StoredEntries, HaveTheLibrarysCbor) {
  ValueList values{nullptr,   true,      0.5,    0.1,          Bytes{1}, ValueMap{{"a", 1}},
                   INT64_MIN, INT64_MAX, "\xFF", ValueList(30)};
  for (int bits = 0; bits < 63; ++bits) {
    const std::int64_t power = std::int64_t{1} << bits;
    values.insert(values.end(), {power, power - 1, -power, -power - 1, 22 + bits, -22 - bits});
    if (bits < 18) values.emplace_back(std::string(static_cast<std::size_t>(power), 'x'));
  }
  values.emplace_back(values);
  for (const Value& value : values) {
    EncodedChanges changes;
    changes.put(value, value, KeyGroup::hashed(-7), 9);
    changes.forEach([&](std::string_view key, std::string_view content) {
      EXPECT_EQ(Bytes(key.begin(), key.end()), toCbor(value));
      const StoredEntry entry = StoredEntry::decode(key, content);
      EXPECT_EQ(Value::list({entry.key, entry.value, entry.group.hash, *entry.expiresAt}),
                Value::list({value, value, -7, 9}));
    });
  }
}

}  // namespace
}  // namespace teacup::tests
