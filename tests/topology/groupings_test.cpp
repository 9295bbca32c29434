#include <teacup/values/java_hash.hpp>
#include <teacup/values/json.hpp>

#include <fstream>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

Value untag(const Value& tagged) {
  if (tagged.isNull()) return {};
  const auto& [type, content] = *tagged.asMap().begin();
  if (type == "map") {
    ValueMap entries;
    for (const auto& [key, item] : content.asMap()) entries[key] = untag(item);
    return entries;
  }
  if (type != "list" && type != "bytes") return content;
  ValueList items;
  Bytes bytes;
  for (const Value& item : content.asList())
    type == "list" ? items.push_back(untag(item)) : bytes.push_back(static_cast<std::uint8_t>(item.asLong()));
  return type == "list" ? Value(items) : Value(bytes);
}

TEST(FieldsGrouping, PicksTheTaskThatStormPicks) {
  std::ifstream vectors(TEACUP_ROOT "/tests/data/fields-hash.jsonl");
  int rows = 0;
  for (std::string line; std::getline(vectors, line); ++rows) {
    SCOPED_TRACE(line);
    const Value row = parseJson(line);
    Values key;
    for (const Value& part : row["key"].asList()) key.push_back(untag(part));
    EXPECT_EQ(javaHashCode(ValuesView(key)), row["hash"].asLong());
    const Fields fields = testkit::testTuple(key).getFields();
    for (const int tasks : {2, 7, 64}) {
      TopologyBuilder builder;
      builder.setSpout("keys", FixedTupleSpout(fields, {key}));
      builder.setBolt("bolt", sink()).setNumTasks(tasks).fieldsGrouping("keys", fields);
      constexpr int kFirstTask = 2;
      EXPECT_THAT(completeTopology(builder.createTopology()).captured("keys")[0].receivers,
                  ElementsAre(kFirstTask + row[text::cat("index_of_", tasks)].asLong()));
    }
  }
  EXPECT_EQ(rows, 29);
}

/// How many of 120 tuples each of four tasks gets.
std::vector<std::uint64_t> loadsUnder(const Grouping& grouping, const Config& conf = {},
                                      const Spout& spout = numbers(120)) {
  TopologyBuilder builder;
  builder.setSpout("spout", spout);
  builder.setBolt("bolt", sink(), 4).grouping({"spout"}, grouping);
  const auto result = completeTopology(builder.createTopology(), {.conf = conf});
  std::vector<std::uint64_t> loads;
  for (const TaskInfo& task : result.info().tasks) {
    if (task.component == "bolt") loads.push_back(task.executed);
  }
  return loads;
}

Spout sameKey() {
  return Spout([left = 120](SpoutOutputCollector& out) mutable {
    left-- > 0 ? static_cast<void>(out.emit({"hot"})) : out.finish();
  });
}

struct EveryOtherTask : CustomStreamGrouping {
  std::span<const int> tasks;
  int offset = 0;
  void prepare(const GroupingContext& context) override { tasks = context.targetTasks; }
  void chooseTasks(ValuesView, std::vector<int>& chosen) override {
    chosen.insert(chosen.end(), {tasks[0], tasks[2] + offset});
  }
};

using Kind = Grouping::Kind;
TEST(Groupings, ShuffleIsEven) { EXPECT_THAT(loadsUnder({Kind::Shuffle}), ElementsAre(30, 30, 30, 30)); }
TEST(Groupings, GlobalIsTheLowestTask) { EXPECT_THAT(loadsUnder({Kind::Global}), ElementsAre(120, 0, 0, 0)); }
TEST(Groupings, AllIsEveryTask) { EXPECT_THAT(loadsUnder({Kind::All}), ElementsAre(120, 120, 120, 120)); }
TEST(Groupings, NoneReachesEachTask) {
  EXPECT_THAT(loadsUnder({Kind::None}), testing::Each(AllOf(testing::Gt(10), testing::Lt(60))));
}
TEST(Groupings, PartialKeySplitsAHotKeyOverTwoTasks) {
  EXPECT_THAT(loadsUnder({Kind::PartialKey, {"n"}}, {}, sameKey()), UnorderedElementsAre(60, 60, 0, 0));
}
TEST(Groupings, CustomIsWhatItChooses) {
  EXPECT_THAT(loadsUnder(Grouping::of(EveryOtherTask())), ElementsAre(120, 0, 120, 0));
}

TEST(Groupings, LocalOnesStayInTheWorker) {
  for (const Kind kind : {Kind::LocalOrShuffle, Kind::LocalFirst}) {
    EXPECT_THAT(loadsUnder({kind}, Config().setNumWorkers(2)), ElementsAre(60, 0, 60, 0));
    EXPECT_THAT(loadsUnder({kind}, Config().setNumWorkers(5).setNumAckers(0)), ElementsAre(30, 30, 30, 30));
  }
}

TEST(Groupings, LocalFirstLeavesAnOverloadedWorker) {
  const std::vector<int> tasks{1, 2, 3}, local{2};
  const auto grouping =
      Grouping{Kind::LocalFirst}.instantiate({{"s"}, {}, 9, tasks, local, 0, [](int task) { return task != 3; }});
  std::vector<int> chosen;
  grouping->chooseTasks({}, chosen);
  EXPECT_THAT(chosen, ElementsAre(3));
}

TEST(Groupings, DirectIsTheNamedTaskOrNobody) {
  const Spout direct([](SpoutOutputCollector& out) {
    for (const int task : {3, 3, 5, 1, 99}) out.emitDirect(task, {0}, task);
    out.finish();
  });
  EXPECT_THAT(loadsUnder({Kind::Direct}, {}, direct), ElementsAre(0, 2, 0, 1));
  EXPECT_THAT(thrown([&] { loadsUnder({Kind::Shuffle}, quiet(), direct); }),
              HasSubstr("by shuffle grouping, not by direct"));
  EXPECT_THAT(thrown([] { loadsUnder({Kind::Direct}, quiet()); }), HasSubstr("is direct: use emitDirect"));
}

TEST(Groupings, ACustomChoiceOutsideTheBoltIsAnError) {
  EveryOtherTask stray;
  stray.offset = 100;
  EXPECT_THAT(thrown([&] { loadsUnder(Grouping::of(stray), quiet()); }), HasSubstr("chose task 104"));
}

}  // namespace
}  // namespace teacup::tests
