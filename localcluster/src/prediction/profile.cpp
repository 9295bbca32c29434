#include "prediction/profile.hpp"

#include <teacup/cluster/local_cluster.hpp>
#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include <mutex>

namespace teacup::prediction {
namespace {

/// What a run has emitted on one stream.
struct Emits {
  std::uint64_t count = 0;
  /// These are the values of the first tuples. A field that no grouping reads is null.
  ValueList values;
};

/// Notes what all tasks of a run emit.
class EmitLog {
 public:
  class Hook final : public ITaskHook {
   public:
    explicit Hook(EmitLog& log) : log_(log) {}
    void prepare(const Config& /*conf*/, TopologyContext& context) override {
      component_ = context.getThisComponentId();
    }
    void emit(const EmitInfo& info) override {
      if (!isSystemId(info.stream)) log_.add({component_, std::string(info.stream)}, info.values);
    }

   private:
    EmitLog& log_;
    std::string component_;
  };

  explicit EmitLog(const StormTopology& topology) {
    for (const auto& bolt : topology.bolts) {
      for (const auto& [input, grouping] : bolt.second.common.inputs) {
        if (!isSystemId(input.streamId)) noteFieldsRead(topology, input, grouping);
      }
    }
  }

  /// Call it after the run.
  std::map<GlobalStreamId, Emits> take() { return std::move(emits_); }

 private:
  void noteFieldsRead(const StormTopology& topology, const GlobalStreamId& input, const Grouping& grouping) {
    const Fields& fields = topology.find(input.componentId)->common.streams.at(input.streamId).output_fields;
    const bool mayReadAny = grouping.kind == Grouping::Kind::Custom ||
                            (grouping.kind == Grouping::Kind::PartialKey && grouping.fields.empty());
    for (const std::string& field : mayReadAny ? fields : grouping.fields) {
      fieldsRead_[input].insert(fields.fieldIndex(field));
    }
  }

  void add(const GlobalStreamId& stream, ValuesView values) {
    constexpr std::uint64_t kMostKept = 200'000;
    const std::scoped_lock lock(mutex_);
    Emits& emits = emits_[stream];
    ++emits.count;
    if (emits.count > kMostKept) return;
    const std::set<std::size_t>& read = fieldsRead_[stream];
    for (std::size_t i = 0; i < values.size(); ++i) emits.values.push_back(read.contains(i) ? values[i] : Value());
  }

  std::mutex mutex_;
  std::map<GlobalStreamId, std::set<std::size_t>> fieldsRead_;
  std::map<GlobalStreamId, Emits> emits_;
};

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
    if (isSystemId(task.component)) continue;
    const bool isBolt = topology.bolts.contains(task.component);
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

void takeCosts(const std::map<std::string, Work>& work, ComponentModels& models) {
  for (const auto& [id, done] : work) {
    if (done.inputs == 0) continue;
    models[id].cost = done.computing / done.inputs;
    // A little waiting is the system's, which runs other threads now and then.
    models[id].wait = done.waiting > done.computing / 4 ? done.waiting / done.inputs : Seconds();
  }
}

bool configGivesEveryCost(const StormTopology& topology, const Config& conf) {
  const ValueMap costs = settingByComponent(topology, conf, keys::kPredictCosts);
  const ValueMap waits = settingByComponent(topology, conf, keys::kPredictWaits);
  return std::ranges::all_of(topology.bolts, [&](const auto& bolt) {
    return isSystemId(bolt.first) || costs.contains(bolt.first) || waits.contains(bolt.first);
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
  EmitLog log(topology);
  StormTopology watched = topology;
  watched.task_hooks.emplace_back([&log] { return std::make_unique<EmitLog::Hook>(log); });
  const std::map<std::string, Work> work = runBriefly(watched, conf);
  takeCosts(work, models_);

  double spoutTuples = 0;
  bool hasQuickComponent = false;
  for (const auto& [id, done] : work) {
    if (!topology.bolts.contains(id)) spoutTuples += done.inputs;
    isTracked_ |= done.hasTrees;
    hasQuickComponent |= done.computing < (done.inputs + done.emitted) * std::chrono::microseconds(5);
  }
  if (spoutTuples == 0) {
    throw Error(
        text::cat("no spout has emitted a tuple, so there is nothing to measure: give the job some input, raise ",
                  keys::kPredictRun, ", or give each bolt's cost in ", keys::kPredictCosts));
  }
  for (const auto& [id, done] : work) {
    if (!topology.bolts.contains(id)) models_[id].share = done.inputs / spoutTuples;
    models_[id].streams.clear();
  }
  std::map<GlobalStreamId, Emits> emits = log.take();
  std::map<std::string, double> emitted;
  for (const auto& [stream, ofStream] : emits) emitted[stream.componentId] += static_cast<double>(ofStream.count);
  for (auto& [stream, ofStream] : emits) {
    if (!work.contains(stream.componentId) || work.at(stream.componentId).inputs == 0) continue;
    const Work& done = work.at(stream.componentId);
    // The log also has what was emitted while the run was being stopped.
    const double share = static_cast<double>(ofStream.count) / emitted[stream.componentId];
    models_[stream.componentId].streams[stream.streamId].fanOut = share * done.emitted / done.inputs;
    values_[stream] = std::move(ofStream.values);
  }
  // The hook takes longer than a quick component does.
  if (hasQuickComponent) takeCosts(runBriefly(topology, conf), models_);
}

void Profile::assume(const StormTopology& topology, const Config& conf) {
  constexpr std::chrono::nanoseconds kCostOfAnEmit{50};
  const auto isSpout = [&](const auto& entry) { return topology.spouts.contains(entry.first); };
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
