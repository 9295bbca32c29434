#include <gtest/gtest.h>
#include <teacup/connectors/file.hpp>
#include <teacup/connectors/sqlite.hpp>
#include <teacup/teacup.hpp>
#include <teacup/testkit.hpp>

#include <filesystem>

namespace dry_run_example {

using namespace teacup;

/// The job as it runs in production, with the names of its real files.
StormTopology job() {
  const auto measure = [](const Tuple& word, BasicOutputCollector& out) {
    out.emit({word.getValue(0), word.getString(0).size()});
  };
  TopologyBuilder builder;
  builder.setSpout("words", connectors::FileSpout::lines("words.txt"));
  builder.setBolt("measure", basicBolt({"word", "letters"}, measure)).shuffleGrouping("words");
  builder.setBolt("table", connectors::SqliteSink("production.db", "lengths")).shuffleGrouping("measure");
  return builder.createTopology();
}

TEST(DryRunExample, ShowsTheRowsAndLeavesTheDatabaseAlone) {
  const auto result = testkit::completeTopology(job(), {.mockedSources = {{"words", {{"tea"}}}}});
  EXPECT_THAT(result.written("table"), testkit::TuplesAre({{"tea", 3}}));
  EXPECT_FALSE(std::filesystem::exists("production.db"));
}

}  // namespace dry_run_example
