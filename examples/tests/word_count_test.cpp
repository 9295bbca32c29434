#include <gtest/gtest.h>
#include <teacup/testkit.hpp>

#include <sstream>

using namespace teacup;

StormTopology wordCount() {
  auto split = basicBolt({"word"}, [](const Tuple& in, BasicOutputCollector& out) {
    std::istringstream line{std::string(in.getString(0))};
    for (std::string word; line >> word;) out.emit({word});
  });
  auto count = basicBolt({"word", "count"},
                         [seen = std::map<Value, int>()](const Tuple& in, BasicOutputCollector& out) mutable {
                           out.emit({in.getValue(0), ++seen[in.getValue(0)]});
                         });
  TopologyBuilder builder;
  builder.setSpout("lines", testkit::FeederSpout({"line"}));
  builder.setBolt("split", split, 2).shuffleGrouping("lines");
  builder.setBolt("count", count, 2).fieldsGrouping("split", {"word"});
  return builder.createTopology();
}

TEST(WordCountExample, CountsUnderEverySchedule) {
  testkit::explore(
      wordCount(), {.mockedSources = {{"lines", {{"a b"}, {"a"}}}}}, [](const testkit::CompletedTopology& result) {
        EXPECT_THAT(result.readTuples("count"), testkit::UnorderedTuplesAre({{"a", 1}, {"b", 1}, {"a", 2}}));
      });
}
