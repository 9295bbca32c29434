#include <list>
#include <unordered_set>

#include "tests/support/support.hpp"

namespace teacup::tests::structs {

enum class Size : std::uint8_t { Cup, Pot };

struct Line {
  std::string item;
  Size size = Size::Cup;
  double price = 0;
  bool operator==(const Line&) const = default;
};
TEACUP_STRUCT(Line, price, item, size);

struct Order {
  std::int32_t id = 0;
  std::vector<Line> lines = {};
  std::optional<std::string> note = {};
  std::optional<std::optional<int>> twice = {};
  std::optional<int> table = 1;
  std::map<std::string, std::list<bool>> flags = {};
  std::map<int, std::array<std::uint16_t, 2>> slots = {};
  std::unordered_set<int> guests = {};
  std::variant<std::monostate, Line, std::tuple<int, Bytes>> extra = {};
  std::chrono::sys_seconds placed = {};
  std::vector<Order> parts = {};
  bool operator==(const Order&) const = default;
};
TEACUP_STRUCT(Order, id, lines, note, twice, table, flags, slots, guests, extra, placed, parts);

struct Gift : Line {
  Value card;
};
TEACUP_STRUCT(Gift, price, item, size, card);
struct Hashed {
  explicit Hashed(std::uint64_t given = 0) : hash(given) {}
  std::uint64_t hash;
};
TEACUP_STRUCT(Hashed, hash);

/// A Line, as a later program has it.
struct LaterLine {
  std::int64_t cups = 7;
  std::string item;
  Size size = Size::Cup;
  double price = 0;
  std::optional<int> discount;
};
TEACUP_STRUCT(LaterLine, cups, item, size, price, discount);

namespace {

Order anyOrder(Random& random, int depth = 0) {
  const auto number = [&] { return static_cast<int>(random.below(4)); };
  const auto line = [&] {
    return Line{std::string(random.below(40), 'x'), Size(random.below(2)), random.fraction()};
  };
  Order order{.id = static_cast<std::int32_t>(random.next()), .table = std::nullopt};
  for (int left = number(); left > 0; --left) {
    order.lines.push_back(line());
    order.flags[std::to_string(number())].push_back(number() == 0);
    order.slots[number()] = {65535, static_cast<std::uint16_t>(left)};
    order.guests.insert(number());
    if (depth < 2 && number() == 0) order.parts.push_back(anyOrder(random, depth + 1));
  }
  if (number() != 0) order.note = number() == 0 ? "" : "no milk";
  if (number() != 0) order.twice = number() == 0 ? std::nullopt : std::optional(number());
  if (number() != 0) order.table = number();
  if (number() == 0) order.extra = line();
  if (number() == 0) order.extra = std::tuple(number(), Bytes{0, 255});
  order.placed += std::chrono::seconds(number());
  return order;
}

TEST(Structs, ComeBackAsTheyWereInEachForm) {
  forEachSeed(300, [](std::uint64_t seed) {
    Random random(seed);
    const Order order = anyOrder(random);
    for (const detail::Form form : {detail::Form::Named, detail::Form::Key, detail::Form::InTransit})
      EXPECT_EQ(detail::Codec<Order>::encode(order, form).as<Order>(), order);
  });
}

TEST(Structs, EqualOnesAreOneKeyWhateverTheOrderOfTheirHashTables) {
  Order a, b;
  for (int guest = 0; guest < 50; ++guest) a.guests.insert(guest), b.guests.insert(49 - guest);
  EXPECT_EQ(Value(a), Value(b));
}

TEST(Structs, MayHaveABaseOrAConstructorAndAnyUnsignedNumber) {
  EXPECT_EQ(Value(Gift{{"tea"}, 1}).as<Gift>().item, "tea");
  EXPECT_EQ(Value(Hashed(UINT64_MAX)).as<Hashed>().hash, UINT64_MAX);
}

TEST(Structs, PrintWithTheirMembersNames) {
  const Line line{"tea", Size::Pot, 2.5};
  const std::string shown = R"({"item": "tea", "price": 2.5, "size": 1})";
  EXPECT_EQ(testing::PrintToString(line), shown);
  EXPECT_THAT(testkit::tupleDifference({{line}}, {{Line{"mate"}}}, false), HasSubstr(shown));
}

TEST(Structs, AValueThatDoesNotFitNamesTheMember) {
  const auto problem = [](const ValueMap& entries) { return thrown([&] { Value(entries).as<Order>(); }); };
  EXPECT_EQ(problem({{"id", 1LL << 31}}),
            "in Order::id, the value 2147483648 is not from -2147483648 to 2147483647");
  EXPECT_EQ(problem({{"lines", Value::list({ValueMap{{"item", 3}}})}}),
            "in Order::lines, in Line::item, the value 3 is an integer, not a string");
  EXPECT_THAT(problem({{"extra", Value::list({3, 0})}}), HasSubstr("3 is not from 0 to 2"));
  EXPECT_THAT(problem({{"slots", Value::list({Value::list({1})})}}), HasSubstr("not a list of 2 items"));
  EXPECT_THAT(thrown([] { Value(-1).as<std::uint64_t>(); }), HasSubstr("is not from 0"));
}

TEACUP_IN_BOTH_MODES(StructsInTuples);

TEST_P(StructsInTuples, CrossWorkersAsKeysAndOpenFromAFileAfterAMemberIsAdded) {
  const TemporaryFolder folder;
  const auto provider = sqliteStateProvider(folder.path("state.db"));
  const Line tea{"tea", Size::Pot, 2.5}, mate{"mate"};
  TopologyBuilder builder;
  builder.setStateProvider(provider);
  builder.setSpout("lines", FixedTupleSpout({"line"}, {{tea}, {mate}, {tea}, {tea}}), 2);
  builder.setBolt("count", Tally(), 3).fieldsGrouping("lines", {"line"});
  complete(builder, quiet().setNumWorkers(3).put(keys::kAlwaysSerialize, true));
  cluster.shutdown();

  std::vector<std::string> stored;
  provider->open();
  for (const int task : {0, 1, 2}) {
    provider->load({"count", task}, [&](const Value& key, const Value& count) {
      const auto later = key.as<LaterLine>();
      stored.push_back(
          text::cat(later.item, " ", later.cups, " ", later.discount.has_value(), " ", count.asLong()));
    });
  }
  EXPECT_THAT(stored, UnorderedElementsAre("tea 7 0 3", "mate 7 0 1"));
}

}  // namespace
}  // namespace teacup::tests::structs
