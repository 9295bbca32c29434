#include <teacup/config/layers.hpp>
#include <teacup/connectors/file.hpp>
#include <teacup/testkit.hpp>
#include <teacup/text.hpp>

#include <sstream>

#include "arguments.hpp"
#include "inputs.hpp"

namespace teacup::flux {
namespace {

using connectors::FileSpout;

struct SilentBolt final : BaseBasicBolt {
  void execute(const Tuple& /*input*/, BasicOutputCollector& /*out*/) override {}
};

/// Replaces each LogInfoBolt with a bolt that logs nothing. What such a bolt receives is compared all the same.
void silenceLogs(Topology& loaded) {
  const auto silent = [] { return adapt(std::unique_ptr<IBasicBolt>(std::make_unique<SilentBolt>())); };
  for (auto& [id, bolt] : loaded.topology.bolts) {
    if (loaded.find<LogInfoBolt>(id) != nullptr) bolt.replaceInstances(silent);
  }
}

std::vector<Values> tuplesIn(const FileSpout& files) {
  constexpr std::size_t kMost = 10'000;
  std::vector<Values> tuples;
  files.forEach([&](ValuesView values) {
    if (tuples.size() == kMost) {
      throw Error(text::cat(text::quote(files.settings().patterns[0]), " has over ", kMost,
                            " records: give a sample with --input; a few suffice"));
    }
    tuples.emplace_back(values);
  });
  return tuples;
}

std::map<GlobalStreamId, std::vector<Values>> inputsOf(const Topology& loaded,
                                                       const std::vector<std::string>& given) {
  std::map<GlobalStreamId, std::vector<Values>> inputs;
  for (const auto& [stream, reader] : readersOf(given, loaded)) inputs[stream] = tuplesIn(reader);
  for (const std::string& id : spoutsOf(loaded.topology)) {
    const auto mocked = inputs.lower_bound({id, ""});
    if (mocked != inputs.end() && mocked->first.componentId == id) continue;
    const FileSpout* own = loaded.find<FileSpout>(id);
    if (own == nullptr) {
      throw Error(text::cat("give the tuples of the spout ", text::quote(id), " with --input ", id, "=FILE"));
    }
    inputs[{id, own->settings().stream}] = tuplesIn(*own);
  }
  return inputs;
}

testkit::Output outputOf(const std::string& written, const StormTopology& topology) {
  using testkit::Output;
  const std::size_t equals = written.find('=');
  const GlobalStreamId stream = streamNamed(written.substr(0, equals), topology);
  const ComponentSpec* spec = topology.find(stream.componentId);
  const bool isSink = spec != nullptr && stream.streamId == kDefaultStream &&
                      (!spec->common.streams.contains(kDefaultStream) ||
                       spec->common.streams.find(kDefaultStream)->second.output_fields.empty());
  Output output =
      isSink ? Output::receivedBy(stream.componentId) : Output::emittedBy(stream.componentId, stream.streamId);
  const std::string how = equals == std::string::npos ? "bag" : written.substr(equals + 1);
  if (how == "bag") return output;
  if (how == "set") return output.asSet();
  if (how == "list") return output.inOrder();
  if (!how.starts_with("last:")) {
    throw Error(text::cat("--compare takes bag, set, list or last:KEY, not ", text::quote(how)));
  }
  std::vector<std::string> key;
  std::istringstream names(how.substr(how.find(':') + 1));
  for (std::string name; std::getline(names, name, ',');) key.push_back(name);
  return output.lastByKey(Fields(key));
}

Config confOf(const ExploreArguments& arguments, const StormTopology& topology) {
  ValueMap environment = topology.conf.get(keys::kEnvironment, ValueMap()).asMap();
  // Without a fixed seed, the order of a Python set would differ from run to run.
  environment.try_emplace("PYTHONHASHSEED", "0");
  ConfigLayers layers{.commandLine = {{std::string(keys::kShellLockstep), true},
                                      {std::string(keys::kEnvironment), environment},
                                      {std::string(keys::kLogLevel), "off"}}};
  for (const std::string& setting : arguments.settings) layers.addSetting(setting);
  return layers.commandLine;
}

}  // namespace

int explore(const ExploreArguments& arguments, const Registry& registry) {
  constexpr std::uint64_t kStepsForATuple = 1000;
  constexpr int kShrinkRunsWithChildren = 64;
  Topology loaded = load(arguments.file, registry, arguments.options);
  silenceLogs(loaded);
  const testkit::CompleteOptions run{
      .seed = arguments.seed,
      .mockedStreams = inputsOf(loaded, arguments.inputs),
      .conf = confOf(arguments, loaded.topology),
      .runOn = std::chrono::duration_cast<Duration>(std::chrono::duration<double>(arguments.runOnSeconds))};
  const bool hasChildren = std::ranges::any_of(
      loaded.topology.bolts, [&](const auto& bolt) { return loaded.find<ShellBolt>(bolt.first) != nullptr; });
  testkit::ConsistencyOptions options{.underFaults = !arguments.withoutFaults,
                                      .schedules = arguments.schedules.value_or(hasChildren ? 100 : 1000),
                                      .replayFrom = arguments.replay};
  if (hasChildren) options.shrinkRuns = std::min(options.schedules, kShrinkRunsWithChildren);
  for (const auto& [stream, tuples] : run.mockedStreams) options.stepLimit += kStepsForATuple * tuples.size();
  for (const std::string& written : arguments.comparisons) {
    options.outputs.push_back(outputOf(written, loaded.topology));
  }

  options.printsCoverage = false;
  testkit::Coverage coverage;
  try {
    coverage = testkit::checkConsistency(loaded.topology, run, options);
  } catch (const testkit::ExplorationFailure& failure) {
    std::cout << failure.what() << '\n';
    if (std::string_view(failure.what()).starts_with("Without faults")) {
      std::cout << "Those are --compare ID=set, --compare ID=last:KEY and --no-faults.\n";
    }
    return 1;
  }
  const bool isSingleRun =
      !arguments.replay.empty() || std::getenv("TEACUP_SEED") != nullptr || std::getenv("TEACUP_REPLAY") != nullptr;
  if (isSingleRun) {
    std::cout << "That run agrees with a plain run.\n";
  } else {
    std::cout << "All " << options.schedules << " schedules"
              << (options.underFaults ? ", half of them with faults," : "") << " agree with a plain run.\n"
              << coverage.report() << '\n';
  }
  return 0;
}

}  // namespace teacup::flux
