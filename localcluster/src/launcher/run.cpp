#include <teacup/cluster/prediction.hpp>
#include <teacup/cluster/replay.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/graph/dot.hpp>
#include <teacup/runtime/crash_reporter.hpp>
#include <teacup/text.hpp>

#include <iostream>

#include "control/submission.hpp"
#include "launcher/extensions.hpp"
#include "launcher/interrupt.hpp"
#include "launcher/program_nimbus.hpp"
#include "replay/life.hpp"
#include "state/state_storage.hpp"

namespace teacup {
namespace {

/// The cluster of a topology program does at each submission and kill what the command line asks for.
class ProgramCluster final : public LocalCluster {
 public:
  ProgramCluster(const CommandLine& line, const ClusterOptions& options, std::optional<Replay> replay)
      : LocalCluster(options), line_(line), layers_(options.layers), replay_(std::move(replay)) {}

  bool runsNothing() const { return line_.validate || line_.printConfig || line_.predict; }

  /// Any thread may call it, and it returns when every topology has gone.
  void drainAll() {
    const std::scoped_lock lock(drainMutex_);
    for (const TopologySummary& topology : getClusterInfo().topologies) {
      try {
        killTopology(topology.name);
      } catch (const NotAliveException&) {  // Someone else was first.
        continue;
      }
    }
  }

 private:
  /// The second and later topologies get their number in the file's name.
  std::filesystem::path fileFor(const std::string& given, const std::string& name) {
    const std::scoped_lock lock(numbersMutex_);
    const std::size_t index = numbers_.try_emplace(name, numbers_.size()).first->second;
    std::filesystem::path path = given;
    if (index != 0) path.replace_extension(text::cat(index + 1, path.extension().string()));
    return path;
  }

  std::string submit(const std::string& name, const Config& conf, const StormTopology& topology,
                     const SubmitOptions& options) override {
    if (line_.printConfig) {
      std::cout << "# topology " << text::quote(name) << '\n' << layers_.describe(topology.conf, conf);
    }
    if (!line_.dotFile.empty()) writeTextFile(fileFor(line_.dotFile, name), toDot(name, topology));
    if (runsNothing()) {
      const Config merged = validateSubmission(name, layers_, conf, topology);
      if (line_.validate) {
        checkStoredState(topology, merged);
        std::cout << "topology " << text::quote(name) << " is valid\n";
      }
      if (line_.predict) {
        const std::string report = predictTopology(topology, merged).report();
        std::cout << "# topology " << text::quote(name) << '\n' << report;
      }
      return name + "-0-0";
    }
    if (!line_.traceFile.empty()) {
      writeTextFile(fileFor(line_.traceFile, name), "");  // A wrong path shows before the run.
    }
    if (!replay_) return LocalCluster::submit(name, conf, topology, options);
    const StormTopology mocked = isPlayingLife_ ? topology : withReplayedInputs(name, conf, topology);
    const std::size_t index = submissions_.fetch_add(1);
    return LocalCluster::submit(name, Config(conf).putAll(replay_->confOf(index, mocked)), mocked, options);
  }

  /// If the test has run the job several times, this plays all runs but the last.
  StormTopology withReplayedInputs(const std::string& name, const Config& conf, const StormTopology& topology) {
    // This also refuses inputs that do not fit the program.
    StormTopology mocked = replay_->sources.applyTo(topology);
    if (!replay_->life) return mocked;
    if (std::ranges::any_of(*replay_->life, &LifeStep::upgrades)) {
      throw Error(
          "the replay file is of an upgrade, which takes two versions: open it in its test, with TEACUP_REPLAY");
    }
    LifePlayer player{name, conf, replay_->sources, topology};
    player.topology.state_provider = memoryStateProvider();
    isPlayingLife_ = true;
    StormTopology lastRun = player.playUpToLastRun(*this, *replay_->life);
    isPlayingLife_ = false;
    return lastRun;
  }

  void kill(const std::string& name, const KillOptions& options) override {
    if (line_.stats) std::cerr << statsTable(getTopologyInfo(name));
    const std::string trace = line_.traceFile.empty() ? "" : perfettoTrace(name);
    LocalCluster::kill(name, options);
    if (!trace.empty()) writeTextFile(fileFor(line_.traceFile, name), trace);
  }

  const CommandLine& line_;
  ConfigLayers layers_;
  std::optional<Replay> replay_;
  std::atomic<std::size_t> submissions_{0};  // It orders nothing.
  bool isPlayingLife_ = false;
  std::mutex drainMutex_;
  std::mutex numbersMutex_;
  std::map<std::string, std::size_t> numbers_;
};

ConfigLayers layersOf(const CommandLine& line) {
  ConfigLayers layers;
  if (!line.configFile.empty()) layers = {loadConfig(line.configFile), {}, line.configFile};
  if (!line.traceFile.empty()) layers.commandLine.put(keys::kExplain, true);
  if (!line.replayFile.empty()) layers.commandLine.put(keys::kDryRun, true);  // Its inputs are a test's.
  for (const std::string& setting : line.settings) layers.addSetting(setting);
  return layers;
}

int runLocally(const std::string& program, const CommandLine& line, const ProgramBody& body) {
  ClusterOptions options{.layers = layersOf(line)};
  std::optional<Replay> replay;
  if (line.seed) options.simulation = Simulation{.seed = *line.seed, .stepLimit = line.steps};
  if (!line.replayFile.empty()) {
    replay = loadReplay(line.replayFile);
    options.simulation = replay->simulation;
  }
  const std::string failureInTest = replay ? replay->failure : "";
  ProgramCluster cluster(line, options, std::move(replay));
  const ProgramNimbus current(cluster);

  std::shared_ptr<void> dashboard;
  if (line.uiPort && !cluster.runsNothing()) {
    if (teacupDashboardExtension == nullptr) throw Error("--ui needs a program that is linked with teacup::ui");
    dashboard = teacupDashboardExtension()->serve(cluster, line.uiHost, *line.uiPort);
  }
  std::atomic<bool> cutShort{false};
  InterruptHandler interrupts([&] {
    cutShort = !std::ranges::all_of(cluster.getClusterInfo().topologies, &TopologySummary::complete);
    try {
      cluster.drainAll();
    } catch (const std::exception& error) {
      std::cerr << program << ": " << error.what() << '\n';
    }
  });

  body(line.rest);
  const bool isDrivenByDashboard = dashboard && cluster.isSimulated();
  try {
    using Seconds = std::chrono::duration<double>;
    const Duration limit =
        line.seconds ? std::chrono::duration_cast<Duration>(Seconds(*line.seconds)) : Duration::max();
    if (!isDrivenByDashboard && !InterruptHandler::interrupted()) cluster.awaitAll(limit);
  } catch (const TopologyFailedException&) {
    // The log has the cause, and failureCount() gives the exit code.
  }
  const bool staysUp = dashboard && !line.seconds;
  if (staysUp) std::cerr << "The dashboard stays up until Ctrl-C.\n";
  if (!failureInTest.empty()) std::cerr << "teacup: the test said of this run: " << failureInTest << '\n';
  if (staysUp) interrupts.await();
  cluster.drainAll();
  if (cluster.failureCount() > 0) return 1;
  return cutShort ? InterruptHandler::kExitCode : 0;
}

}  // namespace

int run(int argc, const char* const* argv, const ProgramBody& body, const std::string& about) {
  const std::string program = argc > 0 ? std::filesystem::path(argv[0]).filename().string() : "topology";
  const CrashReporter crashReporter;
  try {
    const StormExtension* storm = teacupStormExtension != nullptr ? teacupStormExtension() : nullptr;
    if (storm != nullptr) {
      const std::optional<int> codeOfWorker = storm->serveIfInWorker(body);
      if (codeOfWorker) return *codeOfWorker;
    }
    const CommandLine line = parseCommandLine(program, {argv + std::min(argc, 1), argv + argc}, about);
    if (line.exitCode) return *line.exitCode;
    if (!line.nimbus || line.printConfig) return runLocally(program, line, body);
    if (storm == nullptr) throw Error("Apache Storm needs a program that is linked with teacup::storm");
    storm->runOnStorm(line, layersOf(line), body);
    return 0;
  } catch (...) {
    std::cerr << program << ": " << messageOf(std::current_exception()) << '\n';
    return 1;
  }
}

}  // namespace teacup
