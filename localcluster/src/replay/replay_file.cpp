#include <teacup/cluster/replay.hpp>
#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <boost/crc.hpp>

#include <charconv>

#include "formats/document.hpp"
#include "replay/life_format.hpp"
#include "replay/schedule_format.hpp"
#include "secrets.hpp"

namespace teacup {
namespace {

constexpr std::string_view kReplayFormat = "teacup-replay";
constexpr std::int64_t kReplayVersion = 4;

const std::vector<std::string>& faultNames() {
  static const std::vector<std::string> kNames = {"drop",  "delay",      "duplicate",
                                                  "crash", "killWorker", "killSupervisor"};
  return kNames;
}

/// The checksum covers the values and not their spelling, so that an editor's line ends do no harm.
std::int64_t checksumOf(const Value& run) {
  const Bytes bytes = toCbor(run);
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

Value writeSources(const MockedSources& sources) {
  ValueList written;
  for (const auto& [source, tuples] : sources.tuples) {
    ValueList rows;
    for (const Values& tuple : tuples) {
      const Value row = listOf(tuple);
      if (row.holdsOpaque()) return ValueList();  // Only the test itself can make them again.
      rows.push_back(jsonObstacle(row).empty() ? row : ValueMap{{"cbor", listOf(toCbor(row))}});
    }
    written.emplace_back(
        ValueMap{{"component", source.componentId}, {"stream", source.streamId}, {"tuples", rows}});
  }
  return written;
}

Value writeTuning(const EngineTuning& tuning) {
  const auto orNull = [](std::optional<int> number) { return number ? Value(*number) : Value(); };
  return ValueMap{{"batchTuples", tuning.batchTuples},
                  {"runCalls", tuning.runCalls},
                  {"turnRuns", tuning.turnRuns},
                  {"batchAgeRuns", tuning.batchAgeRuns},
                  {"queueTuples", orNull(tuning.queueTuples)},
                  {"queueKib", orNull(tuning.queueKib)},
                  {"chaining", tuning.chaining},
                  {"busyTime", tuning.busyTime.count()},
                  {"checksIdle", tuning.checksIdle},
                  {"unevenShuffles", tuning.unevenShuffles},
                  {"singleMoves", tuning.singleMoves}};
}

EngineTuning readTuning(const DocumentNode& node) {
  const auto count = [&](const char* key, int least) {
    return static_cast<std::uint32_t>(node[key].integer(least, UINT32_MAX));
  };
  const auto size = [&](const char* key) {
    return node[key].isNull() ? std::nullopt : std::optional(static_cast<int>(node[key].integer(1, INT32_MAX)));
  };
  const auto flag = [&](const char* key) { return node[key].expect(Value::Type::Bool).asBool(); };
  return {.batchTuples = count("batchTuples", 1),
          .runCalls = count("runCalls", 1),
          .turnRuns = count("turnRuns", 1),
          .batchAgeRuns = count("batchAgeRuns", 0),
          .queueTuples = size("queueTuples"),
          .queueKib = size("queueKib"),
          .chaining = flag("chaining"),
          .busyTime = Duration(node["busyTime"].integer(0, INT64_MAX)),
          .checksIdle = flag("checksIdle"),
          .unevenShuffles = !node["unevenShuffles"].isNull() && flag("unevenShuffles"),
          .singleMoves = !node["singleMoves"].isNull() && flag("singleMoves")};
}

Simulation readSimulation(const DocumentNode& run, std::int64_t version) {
  Simulation simulation{.tuning = version == 1 ? EngineTuning() : readTuning(run["tuning"])};
  const std::string seed = run["seed"].string();
  if (std::from_chars(seed.data(), seed.data() + seed.size(), simulation.seed).ec != std::errc()) {
    run["seed"].refuse("is not a number");
  }
  simulation.stepLimit = static_cast<std::uint64_t>(run["stepLimit"].integer(1, INT64_MAX));
  simulation.replay = readSchedule(run);
  for (const DocumentNode& fault : run["faults"].items()) {
    const auto kind = std::ranges::find(faultNames(), fault["kind"].string());
    if (kind == faultNames().end()) fault["kind"].refuse("must be one of " + text::list(faultNames()));
    simulation.faults.push_back(
        {static_cast<Fault::Kind>(kind - faultNames().begin()), fault["from"].string(), fault["to"].string(), 0,
         static_cast<int>(fault["limit"].integer(INT32_MIN, INT32_MAX)),
         Duration(fault["lateness"].integer(INT64_MIN, INT64_MAX)), fault["topology"].string()});
  }
  return simulation;
}

/// The streams that the builder adds differ from one release to the next.
std::string withoutBuildersStreams(std::string_view fingerprint) {
  std::string kept;
  while (!fingerprint.empty()) {
    std::size_t end = 1;
    const auto startsPart = [&](std::string_view word) { return fingerprint.substr(end).starts_with(word); };
    while (end < fingerprint.size() && !startsPart(" emits ") && !startsPart(" takes ") && !startsPart("; ")) ++end;
    const std::string_view part = fingerprint.substr(0, end);
    if (!part.starts_with(" emits $") && part.find("/$") == std::string_view::npos) kept += part;
    fingerprint.remove_prefix(end);
  }
  return kept;
}

}  // namespace

std::string fingerprintOf(const StormTopology& topology) {
  std::vector<std::string> parts;
  for (const std::string& id : topology.componentIds()) {
    const ComponentCommon& common = topology.find(id)->common;
    std::string part = text::cat(text::quote(id), " x", common.parallelism_hint);
    for (const auto& [stream, info] : common.streams) {
      part += text::cat(" emits ", stream, text::list(info.output_fields.toList()));
    }
    for (const auto& [input, grouping] : common.inputs) {
      part += text::cat(" takes ", input.componentId, "/", input.streamId, " by ", grouping.toString());
    }
    parts.push_back(std::move(part));
  }
  return text::join(parts, "; ");
}

const Config& Replay::confOf(std::size_t submission, const StormTopology& topology) const {
  const std::string fingerprint = fingerprintOf(topology);
  if (submission < submissions.size() &&
      withoutBuildersStreams(submissions[submission].fingerprint) == withoutBuildersStreams(fingerprint)) {
    return submissions[submission].conf;
  }
  const std::string recorded =
      submission < submissions.size() ? submissions[submission].fingerprint : "no more topologies";
  throw Error(text::cat("replay file ", text::quote(origin), " is from another topology: it has ",
                        text::shorten(recorded, 600), ", and this is ", text::shorten(fingerprint, 600)));
}

void saveReplay(const Replay& replay, const std::string& path) {
  const Simulation& simulation = replay.simulation;
  ValueList faults;
  for (const Fault& fault : simulation.faults) {
    faults.emplace_back(ValueMap{{"kind", faultNames()[static_cast<std::size_t>(fault.kind)]},
                                 {"from", fault.from},
                                 {"to", fault.to},
                                 {"limit", fault.limit},
                                 {"lateness", fault.lateness.count()},
                                 {"topology", fault.topology}});
  }
  ValueList submissions;
  for (const auto& [fingerprint, conf] : replay.submissions) {
    ValueMap saved = conf.entries();  // The program that replays it brings its own secrets.
    const Config shown = withoutSecrets(conf);
    std::erase_if(saved, [&](const auto& entry) { return shown.get(entry.first) != entry.second; });
    submissions.emplace_back(ValueMap{{"fingerprint", fingerprint}, {"conf", saved}});
  }
  ValueMap inputs;
  for (const auto& [name, kept] : replay.keptInputs) inputs[name] = listOf(kept);
  ValueMap parts{{"seed", std::to_string(simulation.seed)},
                 {"stepLimit", std::min<std::uint64_t>(simulation.stepLimit, INT64_MAX)},
                 {"faults", faults},
                 {"tuning", writeTuning(simulation.tuning)},
                 {"submissions", submissions},
                 {"keptInputs", inputs},
                 {"sources", writeSources(replay.sources)},
                 {"replayFailed", replay.sources.replayFailed}};
  if (!replay.failure.empty()) parts["failure"] = replay.failure;
  if (replay.life) parts["life"] = writeLife(*replay.life);
  writeSchedule(simulation.replay.value_or(Schedule()), parts);
  const Value run = std::move(parts);
  const ValueMap file{
      {"format", kReplayFormat}, {"version", kReplayVersion}, {"run", run}, {"checksum", checksumOf(run)}};
  writeTextFile(path, toJson(file) + "\n");
}

Replay loadReplay(const std::string& path) {
  const std::string content = readTextFile(path, Document::kMaxBytes);
  Document document;
  try {
    document = parseJsonDocument(content, path, 2);
  } catch (const Error& error) {
    throw Error(text::cat("the replay file is damaged: ", error.what()));
  }
  const DocumentNode root(document);
  root.expectFormat(kReplayFormat, kReplayVersion);
  const DocumentNode run = root["run"];
  if (root["checksum"].value() != Value(checksumOf(run.value()))) {
    throw Error(text::cat("the replay file is damaged: ", path, " does not match its checksum"));
  }

  Replay replay{.simulation = readSimulation(run, root["version"].value().asLong()), .origin = path};
  for (const DocumentNode& one : run["submissions"].items()) {
    replay.submissions.push_back(
        {one["fingerprint"].string(), Config(one["conf"].expect(Value::Type::Map).asMap())});
  }
  for (const auto& [name, kept] : run["keptInputs"].entries()) {
    replay.keptInputs[name] = readIntegers<std::size_t>(kept);
  }
  replay.sources.replayFailed = run["replayFailed"].expect(Value::Type::Bool).asBool();
  for (const DocumentNode& source : run["sources"].items()) {
    std::vector<Values>& tuples = replay.sources.tuples[{source["component"].string(), source["stream"].string()}];
    for (const DocumentNode& row : source["tuples"].items()) {
      const Value values =
          row.value().is(Value::Type::List) ? row.value() : parseCbor(readIntegers<std::uint8_t>(row["cbor"]));
      tuples.emplace_back(values.asList());
    }
  }
  if (!run["failure"].isNull()) replay.failure = run["failure"].string();
  if (!run["life"].isNull()) replay.life = readLife(run["life"], replay.sources);
  return replay;
}

}  // namespace teacup
