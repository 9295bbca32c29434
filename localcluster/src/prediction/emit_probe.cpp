#include "prediction/emit_probe.hpp"

#include <teacup/components/basic_bolt.hpp>
#include <teacup/graph/builder.hpp>

#include "values/inline_hash.hpp"

namespace teacup::prediction {

/// What the subscribers' groupings need of a field.
enum class FieldUse { Nothing, Hash, Value };

namespace {

std::vector<FieldUse> usesOfFields(const StormTopology& topology, const GlobalStreamId& stream,
                                   const Fields& fields) {
  std::vector<FieldUse> uses(fields.size());
  for (const auto& bolt : topology.bolts) {
    const auto input = bolt.second.common.inputs.find(stream);
    if (input == bolt.second.common.inputs.end()) continue;
    const Grouping& grouping = input->second;
    const bool mayReadAny = grouping.kind == Grouping::Kind::Custom ||
                            (grouping.kind == Grouping::Kind::PartialKey && grouping.fields.empty());
    if (mayReadAny) return std::vector(fields.size(), FieldUse::Value);
    for (const std::string& field : grouping.fields) uses[fields.fieldIndex(field)] = FieldUse::Hash;
  }
  return uses;
}

}  // namespace

class EmitProbe::Listener final : public CustomStreamGrouping {
 public:
  Listener(EmitProbe& probe, std::vector<FieldUse> uses, int senders) : probe_(&probe), uses_(std::move(uses)) {
    constexpr int kTuplesOfAStream = 200'000;
    constexpr int kBytesOfAStream = 32 << 20;
    const bool hasKey = std::ranges::count(uses_, FieldUse::Nothing) != std::ssize(uses_);
    mostKept_ = hasKey ? static_cast<std::size_t>(std::max(1000, kTuplesOfAStream / senders)) : 1;
    mostBytes_ = static_cast<std::size_t>(kBytesOfAStream / senders);
  }

  void prepare(const GroupingContext& context) override { log_ = &probe_->openLog(context); }
  void chooseTasks(ValuesView values, std::vector<int>& /*chosen*/) override {
    ++log_->count;
    if (log_->kept == mostKept_ || bytes_ > mostBytes_) return;
    ++log_->kept;
    for (std::size_t i = 0; i < values.size(); ++i) {
      Value& kept = log_->values.emplace_back();
      // A number below 2^32 is its own hash.
      if (uses_[i] == FieldUse::Hash) kept = java::hash(values[i]);
      if (uses_[i] == FieldUse::Value) kept = values[i];
      bytes_ += ValueAccess::heldBytes(kept);
    }
  }

 private:
  EmitProbe* probe_;
  std::vector<FieldUse> uses_;
  std::size_t mostKept_ = 0;
  std::size_t mostBytes_ = 0;
  std::size_t bytes_ = 0;
  Log* log_ = nullptr;
};

StormTopology EmitProbe::attachTo(StormTopology topology) {
  TopologyBuilder builder;
  builder.setBolt("probe", basicBolt({}, [](const Tuple&, BasicOutputCollector&) {}));
  ComponentSpec probe = *builder.createTopology().find("probe");
  for (const std::string& id : topology.componentIds()) {
    const ComponentCommon& common = topology.find(id)->common;
    for (const auto& [name, stream] : common.streams) {
      if (isSystemId(id) || isSystemId(name) || stream.direct) continue;
      const GlobalStreamId source{id, name};
      const Listener listener(*this, usesOfFields(topology, source, stream.output_fields), common.parallelism_hint);
      probe.common.inputs[source] = Grouping::of(listener);
    }
  }
  // With such an id, it takes no part in checkpoints.
  topology.bolts["$emit-probe"] = std::move(probe);
  return topology;
}

EmitProbe::Log& EmitProbe::openLog(const GroupingContext& context) {
  const std::scoped_lock lock(mutex_);
  return logs_.emplace_back(Log{context.stream, context.outputFields.size()});
}

std::map<GlobalStreamId, EmitProbe::Emits> EmitProbe::emits() const {
  std::map<GlobalStreamId, std::vector<const Log*>> logsOfStreams;
  for (const Log& log : logs_) {
    if (log.count != 0) logsOfStreams[log.stream].push_back(&log);
  }
  std::map<GlobalStreamId, Emits> merged;
  for (const auto& [stream, logs] : logsOfStreams) merged[stream] = merge(logs);
  return merged;
}

// Each task gives the same part of its emits, and they are interleaved evenly, so that a busy task keeps its
// weight.
EmitProbe::Emits EmitProbe::merge(const std::vector<const Log*>& logs) {
  Emits emits;
  double part = 1;
  for (const Log* log : logs) {
    emits.count += static_cast<double>(log->count);
    part = std::min(part, static_cast<double>(log->kept) / static_cast<double>(log->count));
  }
  std::vector<std::pair<double, std::span<const Value>>> tuples;
  for (const Log* log : logs) {
    for (std::size_t i = 0; i < log->kept; ++i) {
      const double place = static_cast<double>(i) / static_cast<double>(log->count);
      if (place < part) tuples.emplace_back(place, std::span(log->values).subspan(i * log->width, log->width));
    }
  }
  std::ranges::stable_sort(tuples, {}, [](const auto& tuple) { return tuple.first; });
  for (const auto& tuple : tuples)
    emits.values.insert(emits.values.end(), tuple.second.begin(), tuple.second.end());
  return emits;
}

}  // namespace teacup::prediction
