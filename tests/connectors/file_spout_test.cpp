#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.hpp"

namespace teacup::tests {
namespace {

class FileRuns : public testing::Test {
 protected:
  /// Returns the lines that one more run emits, from the state of those before.
  std::vector<Values> run(const std::string& pattern = "*.txt") {
    return completeTopology(pair(FileSpout::lines(folder.path(pattern)), sink()).createTopology(),
                            {.conf = withStateIn(folder)})
        .readTuples("spout");
  }
  TemporaryFolder folder;
};

TEST_F(FileRuns, AGlobIsReadInTheOrderOfItsNumbersAndEachFileOnce) {
  for (const char* name : {"part-10", "part-2", "part-1"}) folder.write(text::cat(name, ".txt"), name);
  fs::create_directory(folder.path("folder.txt"));
  EXPECT_THAT(run(), TuplesAre({{"part-1"}, {"part-2"}, {"part-10"}}));
  EXPECT_THAT(run(), IsEmpty());
}

TEST_F(FileRuns, ANewRunReadsWhatIsNew) {
  folder.write("a.txt", "1\n");
  run();
  append(folder.path("a.txt"), "2\n");
  folder.write("b.txt", "1\n");  // This is another file with the same content.
  EXPECT_THAT(run(), TuplesAre({{"2"}, {"1"}}));
  fs::rename(folder.path("a.txt"), folder.path("c.txt"));
  EXPECT_THAT(run(), IsEmpty());
}

TEST_F(FileRuns, ALastLineThatGrowsAfterItWasReadIsABadRecord) {
  for (const std::string_view mark : {"", "\xFF\xFE", "\xFE\xFF"}) {
    const std::string path = folder.write(text::cat(std::hash<std::string_view>()(mark), ".txt"), mark);
    const auto add = [&](std::string_view letters) {
      for (const char letter : letters) {
        if (mark.empty()) {
          append(path, std::string{letter});
        } else {
          append(path, mark[0] == '\xFF' ? std::string{letter, 0} : std::string{0, letter});
        }
      }
    };
    add("a");
    EXPECT_THAT(run(), TuplesAre({{"a"}}));
    add("\n12");
    EXPECT_THAT(run(), TuplesAre({{"12"}}));
    add("34\nc\n");
    EXPECT_THAT(thrown([&] { run(); }), HasSubstr(".txt:2: it has grown"));
    const auto result =
        completeTopology(pair(FileSpout::lines(path).withErrorStream("bad"), sink()).createTopology(),
                         {.conf = withStateIn(folder)});
    EXPECT_THAT(result.readTuples("spout"), TuplesAre({{"c"}}));
    EXPECT_EQ(result.readTuples("spout", "bad").at(0)[3], Value("34"));
  }
}

TEST_F(FileRuns, AnEditPastThePositionKeepsItAndOtherContentDoesNot) {
  folder.write("a.txt", "1\n");
  run();
  folder.write("a.txt", "1\n2\n");  // The file gets a new inode, as from an editor.
  EXPECT_THAT(run(), TuplesAre({{"2"}}));
  std::ofstream(folder.path("a.txt")) << "1\n3\n4\n";
  EXPECT_THAT(run(), TuplesAre({{"1"}, {"3"}, {"4"}}));
}

TEST(FileSpouts, ARecordThatOneTaskIsPastMayBeMendedButNotRemoved) {
  forEachSeed(100, [&](std::uint64_t seed) {
    const TemporaryFolder folder;
    const auto write = [&](const std::string& bad) {
      std::string text;
      for (int n = 0; n < 40; ++n) text += n == 10 ? bad : text::cat(n, std::string(300, ' '), "\n");
      return folder.write("in", text);
    };
    const Ledger ledger;
    TopologyBuilder builder;
    builder.setSpout("spout", FileSpout::lines(write("ten\n")).withIntegers({"line"}), 2);
    builder.setBolt("ledger", ledger).globalGrouping("spout");
    const auto run = [&] {
      LocalCluster cluster(variedSimulation(seed));
      return thrown([&] { runToTheEnd(cluster, builder, withStateIn(folder).put(keys::kCheckpointInterval, 1)); });
    };
    ASSERT_THAT(run(), HasSubstr("in:11: "));
    write(seed % 2 == 0 ? "10\n" : "");
    if (run().find("which one task had reached") != std::string::npos) {
      write("ten\n");
      builder = TopologyBuilder();
      builder.setSpout("spout", FileSpout::lines(folder.path("in")).withIntegers({"line"}).withErrorStream("bad"),
                       2);
      builder.setBolt("ledger", ledger).globalGrouping("spout");
      ASSERT_EQ(run(), "(nothing was thrown)");
    }
    std::vector<Values> rows = sorted(ledger.committed());
    EXPECT_EQ(rows, distinct(rows));
    std::erase(rows, Values{10});
    EXPECT_EQ(rows.size(), 39U);
  });
}

TEST_F(FileRuns, WhatIsMissingIsNamed) {
  EXPECT_THAT(thrown([&] { run(); }), HasSubstr("no file matches"));
  EXPECT_THAT(thrown([&] { run("a.txt"); }), HasSubstr("No such file"));
  EXPECT_THAT(thrown([&] { run(""); }), HasSubstr("is a folder"));
}

// A task with nothing but filtered records would hold event time back.
TEST(FileSpouts, EachTaskGetsItsShareOfRecordsThatComeInARhythm) {
  const TemporaryFolder folder;
  std::string text;
  for (int n = 0; n < 1200; ++n) text += text::cat(n, n % 7 == 0 ? "\n\n" : "\n");
  for (const int tasks : {2, 3, 4}) {
    const auto isOnTheBeat = [tasks](ValuesView line) { return line[0].asLong() % tasks == 0; };
    TopologyBuilder builder;
    builder.setSpout(
        "spout", FileSpout::lines(folder.write("a", text)).withIntegers({"line"}).withFilter(isOnTheBeat), tasks);
    std::map<int, std::vector<Values>> byTask;
    const auto result = completeTopology(builder.createTopology());
    for (const auto& tuple : result.captured("spout")) byTask[tuple.task].push_back(tuple.values);
    EXPECT_EQ(std::ssize(distinct(result.readTuples("spout"))), 1200 / tasks);
    EXPECT_EQ(std::ssize(result.captured("spout")), 1200 / tasks);
    for (const auto& [task, lines] : byTask) {
      EXPECT_NEAR(static_cast<double>(lines.size()), 1200.0 / tasks / tasks, 10);
      EXPECT_EQ(lines, sorted(lines));
    }
  }
}

TEST(FileSpouts, EveryFilterApplies) {
  const TemporaryFolder folder;
  FileSpout spout = FileSpout::lines(folder.write("a", "2\n3\n6\n")).withIntegers({"line"});
  for (const int divisor : {2, 3}) {
    spout.withFilter([divisor](ValuesView line) { return line[0].asLong() % divisor == 0; });
  }
  EXPECT_THAT(completeTopology(pair(spout, sink()).createTopology()).readTuples("spout"), TuplesAre({{6}}));
}

TEST(FileSpouts, AFilterMayPassOverAnyNumberInARow) {
  const TemporaryFolder folder;
  std::string text;
  for (int n = 0; n < 25'000; ++n) text += text::cat(n, "\n");
  const auto isRare = [](ValuesView line) { return line[0].asLong() % 24'999 == 0; };
  const FileSpout spout = FileSpout::lines(folder.write("a", text)).withIntegers({"line"}).withFilter(isRare);
  EXPECT_THAT(completeTopology(pair(spout, sink()).createTopology()).readTuples("spout"),
              TuplesAre({{0}, {24'999}}));
}

TEST(FileSpouts, APipeIsReadAgainAfterAFault) {
  forEachSeed(40, [](std::uint64_t seed) {
    std::array<int, 2> ends{};
    ASSERT_EQ(::pipe(ends.data()), 0);
    std::string text = "n\n";
    std::vector<Values> expected;
    for (int n = 0; n < 30; ++n) {
      expected.push_back({std::to_string(n)});
      text += text::cat(n, "\n");
    }
    ASSERT_EQ(::write(ends[1], text.data(), text.size()), std::ssize(text));
    const Ledger ledger;
    TopologyBuilder builder;
    builder.setSpout("spout", FileSpout::csv("-", {"n"}), 2);
    builder.setBolt("ledger", ledger).globalGrouping("spout");
    ::close(ends[1]);
    const int input = ::dup(STDIN_FILENO);
    ::dup2(ends[0], STDIN_FILENO);
    LocalCluster cluster(faultySimulation(seed, expected.size()));
    runToTheEnd(cluster, builder, exactlyOnce());
    ::dup2(input, STDIN_FILENO);
    for (const int descriptor : {input, ends[0]}) ::close(descriptor);
    EXPECT_EQ(sorted(ledger.committed()), sorted(expected));
  });
}

class Following : public testing::TestWithParam<const char*> {
 protected:
  void start() { harness.emplace(FileSpout::lines(folder.path(GetParam())).following(), exactlyOnce()); }
  /// Returns what the spout emits in the next seconds.
  std::string next(int seconds = 1) {
    const std::size_t before = harness->emitted().size();
    for (int looks = 0; looks < seconds * 10; ++looks) {
      harness->advanceTime(100ms);
      for (int polls = 0; polls < 5; ++polls) harness->nextTuple();
    }
    std::string lines;
    for (const auto& tuple : std::span(harness->emitted()).subspan(before)) {
      lines += text::cat(tuple.values[0].asString(), " ");
    }
    return lines;
  }

  TemporaryFolder folder;
  const std::string log = folder.path("app.log");
  const std::string rotated = log + ".1";
  std::optional<testkit::SpoutHarness> harness;
};
INSTANTIATE_TEST_SUITE_P(Of, Following, testing::Values("app.log", "app.log*"),
                         [](const auto& one) { return one.index == 0 ? "AName" : "AGlob"; });

TEST_P(Following, WaitsForTheFileAndForTheEndOfALine) {
  start();
  EXPECT_EQ(next(), "");
  append(log, "a\nb");
  EXPECT_EQ(next(10), "a ");
  append(log, "c\n");
  EXPECT_EQ(next(), "bc ");
}

TEST_P(Following, ARenamedFileIsReadToItsEndBeforeTheNewOne) {
  append(log, "same\n");
  start();
  EXPECT_EQ(next(), "same ");
  append(log, "b\n");
  fs::rename(log, rotated);
  append(log, "same\n");
  EXPECT_EQ(next(), "b same ");
  append(rotated, "late\nlast");
  EXPECT_EQ(next(20), "late last ");
  append(log, "c\n");
  EXPECT_EQ(next(), "c ");
}

TEST_P(Following, ARotationWhileItIsDownLosesNothing) {
  append(log, "a\n");
  start();
  next();
  harness->checkpoint();
  append(log, "b\n");
  fs::rename(log, rotated);
  append(log, "c\n");
  harness->restore();
  EXPECT_EQ(next(20), "b c ");
}

TEST_P(Following, FilesThatRotateWhileItIsHeldBackAreAllRead) {
  append(log, "a\n");
  start();
  for (const char* line : {"b\n", "c\n"}) {
    harness->advanceTime(10s);
    fs::rename(log, rotated);  // This replaces the file that was rotated before.
    append(log, line);
  }
  EXPECT_EQ(next(20), "a b c ");
}

TEST_P(Following, AFileThatIsCopiedAndEmptiedIsFinishedInItsCopy) {
  append(log, "a\n");
  start();
  next();
  append(log, "b\n");
  fs::copy_file(log, rotated);
  harness->advanceTime(1s);
  std::ofstream(log) << "c\nd\ne\n";
  EXPECT_EQ(next(20), "b c d e ");
}

TEST_P(Following, ItsStateForgetsFilesThatAreGone) {
  start();
  for (int round = 0; round < 5; ++round) {
    append(log, text::cat(round, "\n"));
    EXPECT_EQ(next(), text::cat(round, " "));
    fs::remove(log);
    next(6);
  }
  harness->checkpoint();
  EXPECT_EQ(harness->state().size(), 1U);
}

}  // namespace
}  // namespace teacup::tests
