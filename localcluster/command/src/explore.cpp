#include <teacup/config/layers.hpp>
#include <teacup/connectors/file.hpp>
#include <teacup/testkit.hpp>
#include <teacup/text.hpp>

#include <sstream>

#include "arguments.hpp"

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

/// Parses "ID" or "ID/STREAM". An id may have a slash of its own.
GlobalStreamId streamNamed(const std::string& written, const StormTopology& topology) {
  const std::size_t slash = written.rfind('/');
  if (topology.find(written) != nullptr || slash == std::string::npos) return {written};
  return {written.substr(0, slash), written.substr(slash + 1)};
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

std::vector<std::string> spoutsOf(const StormTopology& topology) {
  std::vector<std::string> ids = text::keysOf(topology.spouts);
  std::erase_if(ids, isSystemId);
  return ids;
}

std::map<GlobalStreamId, std::vector<Values>> inputsOf(const Topology& loaded,
                                                       const std::vector<std::string>& given) {
  const std::vector<std::string> spouts = spoutsOf(loaded.topology);
  std::map<GlobalStreamId, std::vector<Values>> inputs;
  for (const std::string& written : given) {
    const std::size_t equals = written.find('=');
    if (equals == std::string::npos && spouts.size() != 1) {
      throw Error("--input must name one of the spouts " + text::list(spouts));
    }
    const GlobalStreamId stream = equals == std::string::npos
                                      ? GlobalStreamId{spouts[0]}
                                      : streamNamed(written.substr(0, equals), loaded.topology);
    if (std::ranges::count(spouts, stream.componentId) == 0) {
      throw Error(text::cat("--input names ", text::quote(stream.componentId), ", but the spouts are ",
                            text::list(spouts)));
    }
    const Streams& declared = loaded.topology.find(stream.componentId)->common.streams;
    if (!declared.contains(stream.streamId)) {
      throw Error(text::cat("the spout ", text::quote(stream.componentId), " has no stream ",
                            text::quote(stream.streamId)));
    }
    const std::string path = written.substr(equals + 1);
    const FileSpout* own = stream.streamId == kDefaultStream ? loaded.find<FileSpout>(stream.componentId) : nullptr;
    FileSpout files = own != nullptr
                          ? *own
                          : FileSpout(path, connectors::formatOf(path), declared.at(stream.streamId).output_fields);
    std::ranges::move(tuplesIn(files.withFiles({path})), std::back_inserter(inputs[stream]));
  }
  for (const std::string& id : spouts) {
    const auto mocked = inputs.lower_bound({id, ""});
    if (mocked != inputs.end() && mocked->first.componentId == id) continue;
    const FileSpout* own = loaded.find<FileSpout>(id);
    if (own == nullptr) {
      throw Error(text::cat("give the tuples of the spout ", text::quote(id), " with --input ", id, "=FILE"));
    }
    inputs[{id}] = tuplesIn(*own);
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

  const std::optional<testkit::Counterexample> found = testkit::findInconsistency(loaded.topology, run, options);
  if (found) {
    std::cout << found->report << '\n';
    if (found->report.starts_with("Without faults")) {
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
              << (options.underFaults ? ", half of them with faults," : "") << " agree with a plain run.\n";
  }
  return 0;
}

}  // namespace teacup::flux
