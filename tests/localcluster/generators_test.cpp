#include <teacup/testkit/rapidcheck.hpp>

#include "examples/tests/gallery_of_state_and_time.hpp"
#include "tests/localcluster/kit_components.hpp"

namespace teacup::tests::generators {
namespace {

using testkit::GeneratedInputs;
namespace gen = testkit::gen;

struct Place {
  std::string city;
  double distance = 0;
};
TEACUP_STRUCT(Place, city, distance);

struct Trip {
  std::int64_t driver = 0;
  std::optional<bool> paid;
  Place place;
};
TEACUP_STRUCT(Trip, driver, paid, place);

template <class Function>
StormTopology reading(const Fields& fields, Function read) {
  TopologyBuilder builder;
  builder.setSpout("in", testkit::FixedTupleSpout(fields, {}));
  builder.setBolt("read", basicBolt({}, [read](const Tuple& in, auto&) { read(in); })).shuffleGrouping("in");
  return builder.createTopology();
}

std::vector<Values> drawnFor(const StormTopology& topology, const GeneratedInputs& inputs) {
  std::vector<Values> all;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const auto result = testkit::completeTopology(topology, {.seed = seed, .generatedSources = inputs});
    std::ranges::copy(result.inputs("in"), std::back_inserter(all));
  }
  return all;
}

TEST(Generators, TimesHaveTiesGapsEdgesAndDisorderUpToItsBound) {
  for (const char* format : {"milliseconds", "seconds", "nanoseconds", "iso8601", "%d/%m/%Y %H:%M:%S"}) {
    Random random(1);
    std::int64_t latest = 0;
    std::int64_t furthestBehind = 0;
    std::set<std::string> kinds;
    for (const Value& drawn : gen::times({10s, 3s, format}).draw(random, 300)) {
      const std::int64_t time = TimeFormat(format).read(drawn, TimeFormat::Rounding::Down);
      if (time == latest) kinds.insert("tie");
      if (time > latest + 10'000 && latest != 0) kinds.insert("gap");
      if (time % 10'000 == 0) kinds.insert("edge");
      furthestBehind = std::max(furthestBehind, latest - time);
      latest = std::max(latest, time);
    }
    EXPECT_EQ(furthestBehind, 3000) << format;
    EXPECT_EQ(kinds.size(), 3) << format;
  }
}

TEST(Generators, LocalTimesAvoidTheHoursInWhichTheClocksChange) {
  const TimeFormat paris("%d/%m/%Y %H:%M:%S", "Europe/Paris");
  Random random(1);
  std::int64_t latest = 0;
  for (const Value& drawn : gen::times({1h, 2h, paris}).draw(random, 30'000)) {
    const std::int64_t time = paris.read(drawn, TimeFormat::Rounding::Down);
    ASSERT_LE(latest - time, 7'200'000) << drawn;
    latest = std::max(latest, time);
  }
}

TEST(Generators, SomeInputsHaveAHotKey) {
  std::set<bool> haveHotKey;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::map<Value, int> counts;
    for (const Value& key : gen::oneOf({1, 2, 3, 4, 5}).draw(random, 200)) ++counts[key];
    haveHotKey.insert(std::ranges::any_of(counts, [](const auto& count) { return count.second > 100; }));
  }
  EXPECT_EQ(haveHotKey.size(), 2);
}

TEST(Generators, FieldsGetTheTypesThatTheBoltsRead) {
  const StormTopology topology = reading({"user", "value", "time", "name"}, [](const Tuple& in) {
    in.getLong(0);
    in.getString(1);
    in.getString(2);
    in.getString(3);
  });
  EXPECT_THAT(std::string(drawnFor(topology, {}).back()[2].asString()), testing::StartsWith("2024-04-15T"));
}

TEST(Generators, AStructGivesTheTypes) {
  const auto inputs = GeneratedInputs().withStruct<Trip>("in");
  std::set<std::optional<bool>> paid;
  for (const Values& tuple : drawnFor(reading({"driver", "paid", "place"}, [](const Tuple&) {}), inputs)) {
    EXPECT_GE(tuple[0].asLong(), 1);
    paid.insert(tuple[1].as<std::optional<bool>>());
    EXPECT_TRUE(tuple[2]["distance"].is(Value::Type::Double));
  }
  EXPECT_EQ(paid.size(), 3);
  EXPECT_FALSE(drawnFor(reading({"trip"}, [](const Tuple&) {}), inputs).back()[0].as<Trip>().place.city.empty());
}

TEST(Generators, WholeRecordsMayBeStructsOrLists) {
  const StormTopology topology = reading({"distance", "city"}, [](const Tuple&) {});
  const auto place = [count = 0](Random&) mutable {
    ++count;
    return Place{"Oslo", 0.5 * count};
  };
  EXPECT_EQ(drawnFor(topology, GeneratedInputs().withRecords("in", place)).front(), (Values{0.5, "Oslo"}));
  const auto pair = [](Random&) { return std::pair(2.5, std::string("Rome")); };
  EXPECT_EQ(drawnFor(topology, GeneratedInputs().withRecords("in", pair)).front(), (Values{2.5, "Rome"}));
}

TEST(Generators, AFailureIsShrunkToOneRecordWithTheLeastValue) {
  const TemporaryFolder folder;
  const testkit::Check isSmall = [](const testkit::CompletedTopology& result) {
    for (const Values& tuple : result.inputs("in")) testkit::require(tuple[0].asLong() < 700, "too large");
  };
  const auto inputs = GeneratedInputs().withField("n", gen::fromRapidCheck(rc::gen::inRange(0, 1000)));
  const auto found = testkit::findFailure(reading({"n", "key"}, [](const Tuple&) {}), {.generatedSources = inputs},
                                          isSmall, {.replayFile = folder.path("r.json")});
  EXPECT_THAT(found.value().report, HasSubstr("input of \"in\": [700, \"a\"]\n"));
}

TEST(Generators, MistakesAreNamed) {
  const StormTopology topology = reading({"user"}, [](const Tuple& in) { in.getBoolean(0); });
  const auto refusal = [&](const GeneratedInputs& inputs) { return thrown([&] { drawnFor(topology, inputs); }); };
  EXPECT_THAT(refusal({}), AllOf(HasSubstr("withField"), HasSubstr("user is one of"), HasSubstr("field \"user\"")));
  EXPECT_THAT(refusal(GeneratedInputs().withField("usre", gen::serialNumbers())),
              HasSubstr("did you mean \"user\""));
  EXPECT_THAT(refusal(GeneratedInputs().withStruct<Trip>("read")), HasSubstr("only for [in]"));
  EXPECT_EQ(refusal(GeneratedInputs().withField("user", gen::oneOf({true}))), "(nothing was thrown)");
}

}  // namespace
}  // namespace teacup::tests::generators
