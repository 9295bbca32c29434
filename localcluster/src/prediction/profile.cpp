#include "prediction/profile.hpp"

#include <teacup/cluster/local_cluster.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include "prediction/emit_probe.hpp"

namespace teacup::prediction {
namespace {

bool isSource(const StormTopology& topology, const std::string& id) {
  return !topology.bolts.contains(id) || topology.find(id)->traits.declaredAsSpout;
}

/// What one component has done in a run.
struct Work {
  /// For a spout, this counts its emits.
  double inputs = 0;
  double emitted = 0;
  Seconds computing{};
  Seconds waiting{};
  bool hasTrees = false;
};

std::map<std::string, Work> runBriefly(const StormTopology& topology, Config conf) {
  const std::string name = "measured";
  conf.put(keys::kDryRun, true).put(keys::kMeasureWork, true).put(keys::kWorkers, 1).put(keys::kName, name);
  LocalCluster cluster;
  cluster.submitTopology(name, conf, topology);
  cluster.awaitCompletion(name, std::chrono::milliseconds(keys::setting(conf, keys::kPredictRun).asLong()));
  std::map<std::string, Work> work;
  for (const TaskInfo& task : cluster.getTopologyInfo(name).tasks) {
    if (isSystemId(task.component) || task.component == EmitProbe::kBolt) continue;
    const bool isBolt = !isSource(topology, task.component);
    Work& ofComponent = work[task.component];
    ofComponent.inputs += static_cast<double>(isBolt ? task.executed : task.emitted);
    ofComponent.emitted += static_cast<double>(task.emitted);
    ofComponent.computing += task.computing;
    // A spout that waits has no input, which says nothing about what the topology could take.
    if (isBolt) ofComponent.waiting += task.waiting;
    if (!isBolt) ofComponent.hasTrees |= task.pending + task.acked + task.failed != 0;
  }
  return work;
}

ComponentModel modelOf(const Work& work) {
  if (work.inputs == 0) return {};
  // A little waiting is the system's, which runs other threads now and then.
  const bool waits = work.waiting > work.computing / 4;
  return {.cost = work.computing / work.inputs, .wait = waits ? work.waiting / work.inputs : Seconds()};
}

/// Shares the component's emits among its streams. Those that the probe has not seen were direct.
void shareEmits(const ComponentSpec& spec, const Work& work, const std::map<std::string, double>& probed,
                ComponentModel& model) {
  double seen = 0;
  for (const auto& stream : probed) seen += stream.second;
  std::vector<std::string> direct;
  for (const auto& [name, stream] : spec.common.streams) {
    if (stream.direct && !isSystemId(name)) direct.push_back(name);
  }
  // The probe has also seen what was emitted while the run was being stopped.
  const double total = std::max(seen, work.emitted);
  if (work.inputs == 0 || total == 0) return;
  const double fanOut = work.emitted / work.inputs;
  for (const auto& [name, count] : probed) model.streams[name].fanOut = fanOut * count / total;
  for (const std::string& name : direct) {
    model.streams[name].fanOut = fanOut * (total - seen) / total / static_cast<double>(direct.size());
  }
}

bool configGivesEveryCost(const StormTopology& topology, const Config& conf) {
  const ValueMap costs = settingByComponent(topology, conf, keys::kPredictCosts);
  const ValueMap waits = settingByComponent(topology, conf, keys::kPredictWaits);
  return std::ranges::all_of(topology.bolts, [&](const auto& bolt) {
    return isSystemId(bolt.first) || isSource(topology, bolt.first) || costs.contains(bolt.first) ||
           waits.contains(bolt.first);
  });
}

/// Shares a fan-out among the streams as they have shared the old one, or else gives it to the first.
void setFanOut(const ComponentSpec& spec, double fanOut, ComponentModel& model) {
  double before = 0;
  for (const auto& stream : model.streams) before += stream.second.fanOut;
  if (before > 0) {
    for (auto& stream : model.streams) stream.second.fanOut *= fanOut / before;
    return;
  }
  std::string first;
  for (const auto& [stream, info] : spec.common.streams) {
    const bool isBetter = first.empty() || stream == kDefaultStream;
    if (!isSystemId(stream) && !info.output_fields.empty() && isBetter) first = stream;
  }
  if (!first.empty()) model.streams[first].fanOut = fanOut;
}

}  // namespace

ValueMap settingByComponent(const StormTopology& topology, const Config& conf, std::string_view key) {
  ValueMap entries = conf.get(key, ValueMap()).asMap();
  for (const auto& [id, value] : entries) {
    if (topology.find(id) != nullptr && !isSystemId(id)) continue;
    throw UsageError(text::cat(key, " names ", text::quote(id), ", which is no component",
                               text::didYouMean(id, topology.componentIds())));
  }
  return entries;
}

Cost costIn(std::string_view key, const Value& written) {
  try {
    return Cost::parse(written.is(Value::Type::String) ? std::string(written.asString()) : written.toString(80));
  } catch (const UsageError& error) {
    throw UsageError(text::cat(key, ": ", error.what()));
  }
}

Profile::Profile(const StormTopology& topology, const Config& conf) {
  for (const std::string& id : topology.componentIds()) {
    if (!isSystemId(id)) models_[id];
  }
  applyConfig(topology, conf);  // A mistake in it shows before the run.
  if (configGivesEveryCost(topology, conf)) {
    assume(topology, conf);
  } else {
    measure(topology, conf);
  }
  applyConfig(topology, conf);
  supplyValues(topology);
}

void Profile::measure(const StormTopology& topology, const Config& conf) {
  EmitProbe probe;
  const std::map<std::string, Work> work = runBriefly(probe.attachTo(topology), conf);
  double spoutTuples = 0;
  for (const auto& [id, done] : work) {
    if (isSource(topology, id)) spoutTuples += done.inputs;
    isTracked_ |= done.hasTrees;
  }
  if (spoutTuples == 0) {
    throw Error(
        text::cat("no spout has emitted a tuple, so there is nothing to measure: give the job some input, raise ",
                  keys::kPredictRun, ", or give each bolt's cost in ", keys::kPredictCosts));
  }
  measuredTuples_ = static_cast<std::uint64_t>(spoutTuples);
  std::map<std::string, std::map<std::string, double>> probed;
  for (auto& [stream, emits] : probe.emits()) {
    probed[stream.componentId][stream.streamId] = emits.count;
    values_[stream] = std::move(emits.values);
  }
  for (const auto& [id, done] : work) {
    models_[id] = modelOf(done);
    if (isSource(topology, id)) models_[id].share = done.inputs / spoutTuples;
    shareEmits(*topology.find(id), done, probed[id], models_[id]);
  }
}

void Profile::assume(const StormTopology& topology, const Config& conf) {
  constexpr std::chrono::nanoseconds kCostOfAnEmit{50};
  const auto isSpout = [&](const auto& entry) {
    return isSource(topology, entry.first) && !topology.state_spouts.contains(entry.first);
  };
  const auto spouts = static_cast<double>(std::ranges::count_if(models_, isSpout));
  for (auto& entry : models_) {
    setFanOut(*topology.find(entry.first), 1, entry.second);
    if (!isSpout(entry)) continue;
    entry.second.share = 1 / spouts;
    entry.second.cost = kCostOfAnEmit;
  }
  isTracked_ = !conf.get(keys::kMaxSpoutPending).isNull();
}

void Profile::applyConfig(const StormTopology& topology, const Config& conf) {
  for (const auto& [id, cost] : settingByComponent(topology, conf, keys::kPredictCosts)) {
    models_[id].cost = costIn(keys::kPredictCosts, cost);
  }
  for (const auto& [id, wait] : settingByComponent(topology, conf, keys::kPredictWaits)) {
    models_[id].wait = costIn(keys::kPredictWaits, wait);
  }
  for (const auto& [id, fanOut] : settingByComponent(topology, conf, keys::kPredictFanOuts)) {
    const bool isNumber = fanOut.is(Value::Type::Long) || fanOut.is(Value::Type::Double);
    if (!isNumber || !(fanOut.asDouble() >= 0 && fanOut.asDouble() <= 1e6)) {
      throw UsageError(
          text::cat(keys::kPredictFanOuts, " needs a number from 0 to 1,000,000 for ", text::quote(id)));
    }
    setFanOut(*topology.find(id), fanOut.asDouble(), models_[id]);
  }
}

// A stream that has not been seen gets keys that are all different.
void Profile::supplyValues(const StormTopology& topology) {
  constexpr std::size_t kMadeUpTuples = 50'000;
  Random random;
  for (auto& [id, model] : models_) {
    for (auto& [name, stream] : model.streams) {
      ValueList& values = values_[{id, name}];
      const std::size_t width = topology.find(id)->common.streams.at(name).output_fields.size();
      const std::size_t wanted = values.empty() ? kMadeUpTuples * width : 0;
      while (values.size() < wanted) values.emplace_back(random.below(INT32_MAX));
      stream.values = values;
    }
  }
}

}  // namespace teacup::prediction
