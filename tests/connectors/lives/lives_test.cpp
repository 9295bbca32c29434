// Generated lives of a job: runs that complete, stop or are killed, with more input, other tasks, edits and
// restored backups in between. After each life the output is the model's, and each refusal on the way had a true
// reason.
#include <teacup/state/maintenance.hpp>

#include "tests/connectors/lives/program.hpp"
#include "tests/connectors/support.hpp"

namespace teacup::tests::lives {
namespace {

bool isState(const fs::path& file) { return file.filename().string().ends_with("state"); }

void replaceFolder(const fs::path& folder, const fs::path& with) {
  fs::remove_all(folder);
  fs::copy(with, folder);
}

void expectModelsOutput(const Program& program, const std::string& folder, std::int64_t records) {
  for (const Branch& branch : program.branches) {
    std::vector<Values> rows;
    if (!branch.writesFiles()) rows = query(folder + "/out.db", "SELECT * FROM " + branch.output());
    for (const fs::path& file : fs::directory_iterator(folder)) {
      const std::string name = file.filename();
      if (!name.starts_with(branch.output() + "-") && name != branch.output() + ".txt") continue;
      std::istringstream lines(contentOf(file));
      std::string key;
      for (std::int64_t time = 0; lines >> key >> time;) rows.push_back({key, time});
    }
    EXPECT_EQ(sorted(rows), branch.expectedRows(records))
        << branch.id << " of kind " << static_cast<int>(branch.kind);
  }
}

class Life {
 public:
  Life(std::uint64_t seed, bool isSimulated) : random_(seed), isSimulated_(isSimulated), namesState_(chance(2)) {
    fs::create_directories(input_);
    fs::create_directories(output_);
    program_.spoutTasks = someTasks();
    for (std::size_t left = 1 + random_.below(3); left > 0; --left) addBranch();
  }

  void live() {
    for (int left = 5; left > 0 && !testing::Test::HasFailure(); --left) {
      grow();
      run(static_cast<Ending>(random_.below(3)));
      if (chance(2)) rescale();
      if (chance(2)) edit();
      if (chance(3)) backUpOrRestore();
    }
    if (!testing::Test::HasFailure()) run(Ending::Completes);
  }
  const std::string& story() const { return story_; }

 private:
  enum class Ending { Completes, Stops, IsKilled };
  struct Backup {
    bool isOfCompleteRun;
  };

  bool chance(std::size_t oneIn) { return random_.below(oneIn) == 0; }
  int someTasks() { return 1 + static_cast<int>(random_.below(4)); }
  Branch& someBranch() { return program_.branches[random_.below(program_.branches.size())]; }
  void tell(const std::string& event) { story_ += event + "; "; }

  void addBranch() {
    const auto kind = static_cast<Branch::Kind>(random_.below(Branch::kKinds));
    ++names_;
    // The names are drawn so that a new output may come before those that are there.
    program_.branches.push_back(
        {kind, names_, text::cat(random_.below(9), "b", names_), someTasks(), someTasks(), records_});
  }

  void grow() {
    if (lastFile_.empty() || chance(4)) {
      lastFile_ = text::cat(input_, "/", records_, ".csv");
      append(lastFile_, kHeader);
    }
    for (std::size_t left = 1 + random_.below(40); left > 0; --left, ++records_)
      append(lastFile_, lineOf(records_));
  }

  void run(Ending ending) {
    tell(text::cat("run ", static_cast<int>(ending), " of ", records_));
    Config conf = quiet().put(keys::kCheckpointInterval, 4).put(keys::kReceiveBuffer, 4).put(keys::kExplain, false);
    if (namesState_) conf.put(keys::kStateProviderConfig, output_ + "/job.state");
    std::optional<Simulation> simulation;
    if (isSimulated_) simulation = Simulation{.seed = random_.next()};
    LocalCluster cluster({.simulation = simulation});
    cluster.submitTopology("t", conf, program_.build(input_, output_));
    cluster.awaitCompletion("t", std::chrono::microseconds(random_.below(12'000)));
    if (chance(4)) rebalance(cluster);
    if (ending == Ending::Completes) cluster.awaitCompletion("t");
    // Between two steps of a simulation, the folder is as a kill would leave it.
    const bool isKilledMidway = ending == Ending::IsKilled && isSimulated_;
    if (isKilledMidway) {
      const std::uint64_t last = cluster.steps() + random_.below(300);
      cluster.runUntil([&] { return cluster.steps() >= last; });
      replaceFolder(folder_.path("killed"), output_);
    }
    cluster.awaitCompletion("t", 0s);  // It throws if the job has failed.
    cluster.killTopology("t", {.wait_secs = ending == Ending::IsKilled ? 0 : 30});
    EXPECT_EQ(cluster.failureCount(), 0);
    if (isKilledMidway) replaceFolder(output_, folder_.path("killed"));
    isComplete_ = ending == Ending::Completes;
    if (isComplete_) expectModelsOutput(program_, output_, records_);
  }

  /// Returns why the job is refused, or "" if it has run and its output is right.
  std::string refusalOfRun() {
    try {
      run(Ending::Completes);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  void rebalance(LocalCluster& cluster) {
    tell("rebalance");
    rescale();
    RebalanceOptions options{.wait_secs = chance(2) ? 0 : 30,
                             .num_tasks = {{program_.spoutId, program_.spoutTasks}}};
    for (const Branch& branch : program_.branches) {
      options.num_tasks[branch.sinkId()] = branch.sinkTasks;
      if (!branch.isOnlyASink()) options.num_tasks[branch.id] = branch.tasks;
    }
    cluster.rebalance("t", options);
  }

  void rescale() {
    tell("rescale");
    program_.spoutTasks = someTasks();
    for (Branch& branch : program_.branches) {
      branch.tasks = someTasks();
      branch.sinkTasks = someTasks();
    }
  }

  std::shared_ptr<StateProvider> state() const {
    for (const fs::path& file : fs::directory_iterator(output_)) {
      if (isState(file)) return sqliteStateProvider(file);
    }
    throw Error("the job has left no state");
  }
  bool hasStateOf(const std::string& id) const {
    const auto isIts = [&](const StateSummary::Component& component) {
      return component.id == id && component.entries > 0;
    };
    return std::ranges::any_of(summarizeState(state()).components, isIts);
  }

  void edit() {
    if (summarizeState(state()).checkpoint < 0) return;
    backup_.reset();
    switch (random_.below(5)) {
      case 0: return rename(program_.spoutId);
      case 1: return renameBranch(someBranch());
      case 2: return changeWindow(someBranch());
      case 3: return removeBranch();
      default:
        tell("add");
        program_.relayId += "'";
        if (isComplete_) addBranch();
    }
  }

  void rename(std::string& id) {
    tell("rename " + id);
    const std::string before = id;
    id += "'";
    if (!hasStateOf(before)) return;
    EXPECT_THAT(refusalOfRun(), AllOf(HasSubstr(text::quote(before)), HasSubstr("teacup state rename")));
    renameState(state(), before, id);
  }

  void renameBranch(Branch& branch) {
    tell("rename " + branch.id);
    const Branch before = branch;
    branch.id += "'";
    if (hasStateOf(before.sinkId()) || hasStateOf(before.id)) {
      EXPECT_THAT(refusalOfRun(), HasSubstr("teacup state rename"));
    }
    for (const auto& [from, to] : {std::pair(before.id, branch.id), {before.sinkId(), branch.sinkId()}}) {
      if (hasStateOf(from)) renameState(state(), from, to);
    }
  }

  void changeWindow(Branch& branch) {
    if (!branch.hasWindows() || !hasStateOf(branch.id)) return;
    tell("change the window of " + branch.id);
    branch.windowLength += 30;
    EXPECT_THAT(refusalOfRun(), HasSubstr("Change that back"));
    branch.windowLength -= 30;
  }

  // The last branch was not the first to be there, so the default state's file is not beside its output.
  void removeBranch() {
    if (program_.branches.back().firstRecord == 0 && (!namesState_ || program_.branches.size() == 1)) return;
    const Branch removed = program_.branches.back();
    tell("remove " + removed.id);
    program_.branches.pop_back();
    if (hasStateOf(removed.sinkId()) || hasStateOf(removed.id)) {
      EXPECT_THAT(refusalOfRun(), HasSubstr("teacup state drop"));
    }
    for (const std::string& id : {removed.id, removed.sinkId()}) {
      if (hasStateOf(id)) dropState(state(), id);
    }
  }

  void backUpOrRestore() {
    const std::string copy = folder_.path("backup");
    if (!backup_) {
      tell("back up");
      replaceFolder(copy, output_);
      backup_ = Backup{isComplete_};
      return;
    }
    // A job that names its state may move an output away, so an output of that job is never put back to nothing.
    const bool restoresState = chance(2) || (namesState_ && !backup_->isOfCompleteRun);
    tell(restoresState ? "restore the state" : "restore the output");
    if (!restoresState) fs::remove(output_ + "/out.db-wal");
    for (const fs::path& file : fs::directory_iterator(copy)) {
      const bool isKept = isState(file) != restoresState || (namesState_ && fs::file_size(file) == 0);
      if (!isKept) fs::copy(file, output_, fs::copy_options::overwrite_existing);
    }
    const std::string refusal = refusalOfRun();
    if (refusal.empty()) return;
    EXPECT_THAT(refusal, HasSubstr("of one moment"));
    tell("restore both");
    replaceFolder(output_, copy);
    isComplete_ = false;
  }

  TemporaryFolder folder_;
  const std::string input_ = folder_.path("in");
  const std::string output_ = folder_.path("out");
  Random random_;
  bool isSimulated_;
  bool namesState_;
  int names_ = 0;
  std::int64_t records_ = 0;
  std::string lastFile_;
  Program program_;
  bool isComplete_ = false;
  std::optional<Backup> backup_;
  std::string story_;
};

void judgeLife(std::uint64_t seed, bool isSimulated) {
  Life life(seed, isSimulated);
  EXPECT_NO_THROW(life.live());
  EXPECT_FALSE(testing::Test::HasFailure()) << life.story();
}

TEST(LivesInSimulation, EndWithTheModelsOutput) {
  forEachSeed(30, [](std::uint64_t seed) { judgeLife(seed, true); });
}

TEST(LivesOnThreads, EndWithTheModelsOutput) {
  forEachSeed(8, [](std::uint64_t seed) { judgeLife(seed, false); });
}

/// tests/data/job-v1 is what a kill has left of this program under release 779d348, at the 30th of its 60 records.
class JobOfVersion1 : public testing::TestWithParam<int> {
 protected:
  JobOfVersion1() {
    fs::current_path(folder.path(""));  // The state has relative paths.
    fs::copy(TEACUP_ROOT "/tests/data/job-v1", "out");
    fs::create_directory("in");
    append("in/0.csv", kHeader);
    for (int record = 0; record < 60; ++record) append("in/0.csv", lineOf(record));
    for (const char* name : {"out/state", "out/out"}) {
      sqlite3* database = nullptr;
      sqlite3_open(text::cat(name, ".db").c_str(), &database);
      EXPECT_EQ(sqlite3_exec(database, contentOf(text::cat(name, ".sql")).c_str(), nullptr, nullptr, nullptr),
                SQLITE_OK);
      sqlite3_close(database);
    }
  }
  ~JobOfVersion1() override { fs::current_path(before); }

  void goOnFrom(const std::string& state) const {
    Program program{.spoutTasks = GetParam()};
    for (int kind = 0; kind < Branch::kKinds; ++kind) {
      program.branches.push_back(
          {static_cast<Branch::Kind>(kind), kind, text::cat("b", kind), GetParam(), GetParam()});
    }
    LocalCluster cluster{Simulation{}};
    cluster.submitTopology("t", quiet().put(keys::kStateProviderConfig, state), program.build("in", "out"));
    cluster.awaitCompletion("t");
    cluster.killTopology("t");
    expectModelsOutput(program, "out", 60);
  }

  const fs::path before = fs::current_path();
  TemporaryFolder folder;
};
INSTANTIATE_TEST_SUITE_P(WithTasks, JobOfVersion1, testing::Values(2, 1, 3));

TEST_P(JobOfVersion1, GoesOnWithItsOpenWindowsAndOwedCommits) {
  // tests/servers puts the same state into Redis, and gives its address.
  const char* inRedis = std::getenv("TEACUP_REDIS");
  goOnFrom(inRedis != nullptr ? inRedis : "out/state.db");
}

}  // namespace
}  // namespace teacup::tests::lives
