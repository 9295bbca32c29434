#include "prediction/profile.hpp"

#include <teacup/cluster/local_cluster.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <set>

#include "prediction/emit_probe.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"
#include "windows/marks.hpp"

namespace teacup::prediction {
namespace {

/// What one component has done in a run.
struct Work {
  /// For a spout, this counts its emits.
  double inputs = 0;
  double emitted = 0;
  Seconds computing{};
  Seconds waiting{};
  bool hasTrees = false;
  bool hasFired = false;
};

std::map<std::string, Work> runBriefly(const StormTopology& topology, Config conf) {
  const std::string name = "measured";
  conf.put(keys::kDryRun, true).put(keys::kMeasureWork, true).put(keys::kWorkers, 1).put(keys::kName, name);
  conf.put(keys::kMaxSpoutPending, INT32_MAX);  // A run that waits for checkpoints would measure next to nothing.
  LocalCluster cluster;
  cluster.submitTopology(name, conf, topology);
  cluster.awaitCompletion(name, std::chrono::milliseconds(keys::setting(conf, keys::kPredictRun).asLong()));
  std::map<std::string, Work> work;
  for (const TaskInfo& task : cluster.getTopologyInfo(name).tasks) {
    if (isSystemId(task.component)) continue;
    const bool isBolt = !topology.isSource(task.component);
    Work& ofComponent = work[task.component];
    ofComponent.inputs += static_cast<double>(isBolt ? task.executed : task.emitted);
    ofComponent.emitted += static_cast<double>(task.emitted);
    ofComponent.computing += task.computing;
    ofComponent.hasFired |= task.firings != 0;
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

/// Returns a sentence on why the run says too little about the component, or "".
std::string caveatOn(const StormTopology& topology, const std::string& id, const Work& work) {
  constexpr double kEnoughToMeasure = 100;
  const std::string label = topology.label(id);
  if (topology.state_spouts.contains(id)) return "";
  if (work.inputs == 0)
    return text::cat("The run has no tuple of ", label, ", so it counts as free unless the config says otherwise.");
  if (topology.find(id)->traits.has<marks::Windowed>() && !work.hasFired) {
    return text::cat("No window of ", label,
                     " has fired in the run, so that work and its results are missing: raise ", keys::kPredictRun,
                     ".");
  }
  if (work.inputs >= kEnoughToMeasure) return "";
  return text::cat("The figures of ", label, " are rough, since they come from only ",
                   text::count(static_cast<std::size_t>(work.inputs), "tuple"), ".");
}

// A window acks a tuple when it is over, and a stateful bolt when the next checkpoint has been stored.
Seconds ackDelayOf(const StormTopology& topology, const Config& conf) {
  using std::chrono::milliseconds;
  milliseconds ofWindows{};
  milliseconds ofState{};
  for (const auto& bolt : topology.bolts) {
    const ComponentTraits& traits = bolt.second.traits;
    const auto* window = traits.find<marks::Windowed>();
    if (window != nullptr && window->settings.length->isTime) {
      ofWindows = std::max(ofWindows, milliseconds(window->settings.length->amount));
    } else if (traits.has<marks::Stateful>() && window == nullptr) {
      ofState = milliseconds(keys::setting(conf, keys::kCheckpointInterval).asLong());
    }
  }
  return ofWindows + ofState;
}

bool configGivesEveryCost(const StormTopology& topology, const Config& conf) {
  const ValueMap costs = settingByComponent(topology, conf, keys::kPredictCosts);
  const ValueMap waits = settingByComponent(topology, conf, keys::kPredictWaits);
  return std::ranges::all_of(topology.bolts, [&](const auto& bolt) {
    return isSystemId(bolt.first) || topology.isSource(bolt.first) || costs.contains(bolt.first) ||
           waits.contains(bolt.first);
  });
}

std::set<std::string> subscribedStreamsOf(const StormTopology& topology, const std::string& id) {
  std::set<std::string> streams;
  for (const auto& bolt : topology.bolts) {
    for (const auto& input : bolt.second.common.inputs) {
      if (input.first.componentId == id && !isSystemId(input.first.streamId)) streams.insert(input.first.streamId);
    }
  }
  return streams;
}

double fanOutIn(const Value& written, const std::string& id) {
  const bool isNumber = written.is(Value::Type::Long) || written.is(Value::Type::Double);
  if (isNumber && written.asDouble() >= 0 && written.asDouble() <= 1e6) return written.asDouble();
  throw UsageError(text::cat(keys::kPredictFanOuts, " needs a number from 0 to 1,000,000 for ", text::quote(id)));
}

/// A number is shared among the streams as the old fan-out was, or else evenly. A map has a number for each stream.
void setFanOut(const StormTopology& topology, const std::string& id, const Value& written, ComponentModel& model) {
  if (written.is(Value::Type::Map)) {
    for (const auto& [stream, fanOut] : written.asMap()) {
      if (isSystemId(stream) || !topology.find(id)->common.streams.contains(stream)) {
        throw UsageError(
            text::cat(keys::kPredictFanOuts, ": ", text::quote(id), " has no stream ", text::quote(stream)));
      }
      model.streams[stream].fanOut = fanOutIn(fanOut, id);
    }
    return;
  }
  const double fanOut = fanOutIn(written, id);
  double before = 0;
  for (const auto& stream : model.streams) before += stream.second.fanOut;
  if (before > 0) {
    for (auto& stream : model.streams) stream.second.fanOut *= fanOut / before;
    return;
  }
  const std::set<std::string> streams = subscribedStreamsOf(topology, id);
  for (const std::string& stream : streams)
    model.streams[stream].fanOut = fanOut / static_cast<double>(streams.size());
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
  if (isTracked_) ackDelay_ = ackDelayOf(topology, conf);
}

void Profile::measure(const StormTopology& topology, const Config& conf) {
  EmitProbe probe;
  const std::map<std::string, Work> work = runBriefly(probe.attachTo(topology), conf);
  double spoutTuples = 0;
  for (const auto& [id, done] : work) {
    if (topology.isSource(id)) spoutTuples += done.inputs;
    isTracked_ |= done.hasTrees;
  }
  if (spoutTuples == 0) {
    throw Error(
        text::cat("no spout has emitted a tuple, so there is nothing to measure: give the job some input, raise ",
                  keys::kPredictRun, ", or give each bolt's cost in ", keys::kPredictCosts));
  }
  std::map<std::string, std::map<std::string, double>> probed;
  for (auto& [stream, emits] : probe.emits()) {
    probed[stream.componentId][stream.streamId] = emits.count;
    values_[stream] = std::move(emits.values);
  }
  for (const auto& [id, done] : work) {
    models_[id] = modelOf(done);
    if (topology.isSource(id)) models_[id].share = done.inputs / spoutTuples;
    shareEmits(*topology.find(id), done, probed[id], models_[id]);
    if (std::string caveat = caveatOn(topology, id, done); !caveat.empty()) caveats_.push_back(std::move(caveat));
  }
}

void Profile::assume(const StormTopology& topology, const Config& conf) {
  constexpr std::chrono::nanoseconds kCostOfAnEmit{50};
  const auto isSpout = [&](const auto& entry) {
    return topology.isSource(entry.first) && !topology.state_spouts.contains(entry.first);
  };
  const auto spouts = static_cast<double>(std::ranges::count_if(models_, isSpout));
  for (auto& entry : models_) {
    for (const std::string& stream : subscribedStreamsOf(topology, entry.first))
      entry.second.streams[stream].fanOut = 1;
    if (!isSpout(entry)) continue;
    entry.second.share = 1 / spouts;
    entry.second.cost = kCostOfAnEmit;
  }
  isTracked_ = !conf.get(keys::kMaxSpoutPending).isNull() && !usesBarriers(conf);
}

void Profile::applyConfig(const StormTopology& topology, const Config& conf) {
  for (const auto& [id, cost] : settingByComponent(topology, conf, keys::kPredictCosts)) {
    models_[id].cost = costIn(keys::kPredictCosts, cost);
  }
  for (const auto& [id, wait] : settingByComponent(topology, conf, keys::kPredictWaits)) {
    models_[id].wait = costIn(keys::kPredictWaits, wait);
  }
  for (const auto& [id, fanOut] : settingByComponent(topology, conf, keys::kPredictFanOuts)) {
    setFanOut(topology, id, fanOut, models_[id]);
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
