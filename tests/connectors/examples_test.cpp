// checkConsistency must pass each job of examples/ on generated inputs. The jobs with children in Python are
// checked through `teacup explore`, in tests/programs.
#include <gtest/gtest.h>
#include <teacup/connectors/file.hpp>
#include <teacup/connectors/sqlite.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/state/two_phase_commit_bolt.hpp>
#include <teacup/streams.hpp>
#include <teacup/testkit.hpp>

#include <deque>
#include <set>

#include "examples/look_up/job.hpp"
#include "examples/starter/join.hpp"
#include "examples/starter/rolling_top_words.hpp"
#include "examples/starter/sessions.hpp"
#include "examples/starter/stateful_word_count.hpp"
#include "examples/word_count/on_bolts.hpp"
#include "examples/word_count/on_streams.hpp"
#include "examples/yahoo/job.hpp"
#include "tests/connectors/support.hpp"

/// Within an example's namespace, these stand in for the launcher, and keep the topology that the program submits.
namespace capturing {

teacup::StormTopology submitted;

int run(int argc, char** argv, const teacup::ProgramBody& body) {
  body({argv, argv + argc});
  return 0;
}

struct StormSubmitter {
  static void submitTopology(const std::string& /*name*/, const teacup::Config& /*conf*/,
                             teacup::StormTopology topology) {
    submitted = std::move(topology);
  }
};

// NOLINTBEGIN(bugprone-suspicious-include)
namespace batches {
#include "examples/batches.cpp"
}
namespace daily_sales {
#include "examples/daily_sales/main.cpp"
}
namespace exactly_once {
#include "examples/exactly_once.cpp"
}
namespace replay {
#include "examples/replay.cpp"
}
namespace state_spout {
#include "examples/state_spout.cpp"
}
namespace stateful_count {
#include "examples/stateful_count.cpp"
}
namespace windows {
#include "examples/windows.cpp"
}
// NOLINTEND(bugprone-suspicious-include)

}  // namespace capturing

namespace teacup::tests::examples {
namespace {

using testkit::FeederSpout;
using testkit::GeneratedInputs;

class ExamplesUnderEverySchedule : public testing::Test {
 protected:
  static StormTopology jobOf(int (*program)(int, char**), std::vector<std::string> arguments = {}) {
    std::vector<char*> pointers;
    pointers.reserve(arguments.size());
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    program(static_cast<int>(pointers.size()), pointers.data());
    return std::move(capturing::submitted);
  }

  void expectPass(const StormTopology& topology,
                  const testkit::CompleteOptions& run = {.generatedSources = GeneratedInputs()},
                  testkit::ConsistencyOptions options = {}) {
    options.schedules = static_cast<int>(seedCount(120));
    options.replayFile = folder.path("r.json");
    options.printsCoverage = false;
    // The examples print their results.
    std::ostringstream printed;
    std::streambuf* const out = std::cout.rdbuf(printed.rdbuf());
    std::streambuf* const errors = std::cerr.rdbuf(printed.rdbuf());
    std::string report;
    const std::string failure =
        thrown([&] { report = testkit::checkConsistency(topology, run, options).report(); });
    std::cout.rdbuf(out);
    std::cerr.rdbuf(errors);
    EXPECT_EQ(failure, "(nothing was thrown)");
    std::cout << report << '\n';
  }

  const TemporaryFolder folder;
};

TEST_F(ExamplesUnderEverySchedule, TheSmallPrograms) {
  expectPass(jobOf(capturing::windows::main));
  expectPass(jobOf(capturing::stateful_count::main));
  expectPass(jobOf(capturing::exactly_once::main, {folder.path("out")}));
  expectPass(jobOf(capturing::batches::main), {});
  expectPass(jobOf(capturing::state_spout::main));
  expectPass(jobOf(capturing::replay::main), {.replayFailed = true, .generatedSources = GeneratedInputs()});
  expectPass(look_up::job(0).createTopology());
}

TEST_F(ExamplesUnderEverySchedule, TheStarterJobs) {
  expectPass(starter::rollingTopWords(FeederSpout({"word"})));
  expectPass(starter::paidOrders(FeederSpout({"id", "item", "time"}), FeederSpout({"order", "cents", "time"})));
  expectPass(starter::visits(FeederSpout({"user", "time"})));
  expectPass(starter::statefulWordCount(FeederSpout({"line"}), FeederSpout({"word"})));
  const Config exactlyOnce{{"teacup.guarantee", "exactly-once"}};
  expectPass(starter::paidOrders(FeederSpout({"id", "item", "time"}), FeederSpout({"order", "cents", "time"})),
             {.conf = exactlyOnce, .generatedSources = GeneratedInputs().withStruct<starter::Order>("orders")});
  expectPass(starter::visits(FeederSpout({"user", "time"})),
             {.conf = exactlyOnce, .generatedSources = GeneratedInputs()});
}

TEST_F(ExamplesUnderEverySchedule, TheJobsOverFiles) {
  expectPass(jobOf(capturing::daily_sales::main, {folder.path("sales.csv"), folder.path("out.db")}));
  writeTextFile(folder.path("ads.csv"), "ad_id,campaign_id\na,spring\nb,spring\nc,autumn\n");
  expectPass(yahoo::job(folder.path("events.jsonl"), folder.path("ads.csv"), folder.path("out.db")));
}

// The bolts of word count keep their counts in plain members, so they promise nothing under faults.
TEST_F(ExamplesUnderEverySchedule, WordCount) {
  const word_count::SentenceSpout sentences(nullptr, true);
  const word_count::ReportBolt report(0, "");
  expectPass(word_count::onStreams(sentences, report));
  expectPass(word_count::onBolts(sentences, report), {.generatedSources = GeneratedInputs()},
             {.underFaults = false});
}

TEST_F(ExamplesUnderEverySchedule, RunningResultsMayBeSkippedButTheLastMustBeRight) {
  for (const char* guarantee : {"at-least-once", "exactly-once"}) {
    streams::StreamBuilder builder;
    builder.conf().put("teacup.guarantee", guarantee);
    auto pairs =
        builder.newStream("in", FeederSpout({"key", "value"}), streams::PairValueMapper<std::string, int>(0, 1), 2);
    pairs.countByKey().emitAs("counts");
    pairs.groupByKey().emitAs("groups");
    expectPass(builder.build());
  }
}

}  // namespace
}  // namespace teacup::tests::examples
