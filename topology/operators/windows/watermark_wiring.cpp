#include <teacup/text.hpp>

#include "graph/stages.hpp"
#include "windows/watermark_senders.hpp"

namespace teacup {
namespace {

class WatermarkPlanner {
 public:
  explicit WatermarkPlanner(StormTopology& topology) : topology_(topology), stages_(findStages(topology)) {}

  /// Subscribes a windowed bolt to its sources' watermarks, and so on upstream as far as the field goes.
  void serve(const std::string& window, const std::string& field, Duration interval) {
    std::set<std::string> visited;
    for (std::vector<std::string> waiting{window}; !waiting.empty();) {
      Inputs& inputs = topology_.find(waiting.back())->common.inputs;
      waiting.pop_back();
      for (const auto& entry : Inputs(inputs)) {
        const GlobalStreamId& input = entry.first;
        const std::optional<std::size_t> place = placeOf(field, input);
        if (!place) continue;
        inputs[{input.componentId, Watermark::streamFor(field)}] = {Grouping::Kind::All};
        WatermarkDuty& duty = duties_.try_emplace({input.componentId, field}, WatermarkDuty{field}).first->second;
        duty.interval = std::min(duty.interval, interval);
        duty.streams[input.streamId] = *place;
        if (forwards(input.componentId, field) && visited.insert(input.componentId).second)
          waiting.push_back(input.componentId);
      }
    }
  }

  void wrapComponents() {
    for (const auto& [key, duty] : duties_) {
      ComponentSpec& spec = *topology_.find(key.first);
      spec.common.streams[Watermark::streamFor(duty.field)] = {Watermark::fields()};
      if (!topology_.bolts.contains(key.first)) {
        wrapInstances<WatermarkSpout, IRichSpout>(spec, duty);
      } else if (forwards(key.first, duty.field)) {
        wrapInstances<WatermarkForwarder, IRichBolt>(spec, duty);
      } else {
        wrapInstances<WatermarkOrigin, IRichBolt>(spec, duty);
      }
    }
  }

 private:
  std::optional<std::size_t> placeOf(const std::string& field, const GlobalStreamId& input) const {
    const ComponentSpec* source = topology_.find(input.componentId);
    if (isSystemId(input.streamId) || source == nullptr || !source->common.streams.contains(input.streamId))
      return std::nullopt;
    return source->common.streams.at(input.streamId).output_fields.find(field);
  }

  // A bolt that holds tuples back, or is in a cycle, starts its own watermarks instead.
  bool forwards(const std::string& id, const std::string& field) const {
    const ComponentSpec& spec = *topology_.find(id);
    if (spec.traits.windowed || spec.traits.batchBolt || stages_.at(id).cycle >= 0) return false;
    bool any = false;
    for (const auto& input : spec.common.inputs) {
      if (isSystemId(input.first.streamId)) continue;
      if (!placeOf(field, input.first)) return false;
      any = true;
    }
    return any;
  }

  StormTopology& topology_;
  std::map<std::string, Stage> stages_;
  std::map<std::pair<std::string, std::string>, WatermarkDuty> duties_;
};

void wireWatermarks(StormTopology& topology) {
  WatermarkPlanner planner(topology);
  for (const auto& [id, bolt] : topology.bolts) {
    if (!bolt.traits.timestampField.empty())
      planner.serve(id, bolt.traits.timestampField, bolt.traits.watermarkInterval);
  }
  planner.wrapComponents();
}

std::vector<std::string> checkTimestamps(const StormTopology& topology, const std::string& window) {
  const ComponentSpec& spec = *topology.find(window);
  const std::string& field = spec.traits.timestampField;
  std::vector<std::string> problems;
  for (const auto& entry : spec.common.inputs) {
    const GlobalStreamId& input = entry.first;
    const ComponentSpec* source = topology.find(input.componentId);
    if (isSystemId(input.streamId) || source == nullptr || !source->common.streams.contains(input.streamId))
      continue;
    const Fields& fields = source->common.streams.at(input.streamId).output_fields;
    if (fields.contains(field)) continue;
    problems.push_back(text::cat(topology.label(window), " takes its time from field ", text::quote(field),
                                 ", but stream ", text::quote(input.streamId), " of ",
                                 text::quote(input.componentId), " has ", text::list(fields.toList()),
                                 text::didYouMean(field, fields.toList())));
  }
  return problems;
}

}  // namespace

const WiringPass kWatermarkWiring{300, wireWatermarks, checkTimestamps};

}  // namespace teacup
