#include "outputs.hpp"

#include <teacup/text.hpp>

#include "batches/marks.hpp"
#include "state/marks.hpp"
#include "windows/marks.hpp"

namespace teacup::testkit {
namespace {

/// Returns the fields of each kind of tuple in the output.
std::vector<Fields> fieldsOf(const StormTopology& topology, const Output& output) {
  const auto refusal = [&](const std::string& problem) {
    return Error(text::cat("cannot compare ", nameOf(output), ": ", problem));
  };
  const ComponentSpec* spec = topology.find(output.component);
  if (spec == nullptr) {
    throw refusal("there is no such component" + text::didYouMean(output.component, topology.componentIds()));
  }
  if (output.kind == Output::Kind::State) {
    if (!spec->traits.has<marks::Stateful>()) throw refusal("it is not stateful");
    return {fieldsOfState()};
  }
  if (output.kind == Output::Kind::Windows) {
    if (!spec->traits.has<marks::Windowed>()) throw refusal("it has no windows");
    return {fieldsOfWindows()};
  }
  if (output.compare == Output::Compare::AsTable && !spec->traits.has<marks::KeepsRowsByKey>()) {
    throw refusal("it is no sink with a key");
  }
  if (output.kind == Output::Kind::Emitted) {
    const Streams& streams = spec->common.streams;
    if (!streams.contains(output.stream)) throw refusal("it declares " + text::list(text::keysOf(streams)));
    return {streams.at(output.stream).output_fields};
  }
  std::vector<Fields> fields;
  for (const auto& [input, grouping] : spec->common.inputs) {
    const ComponentSpec* source = topology.find(input.componentId);
    if (source != nullptr && !isSystemId(input.streamId) && source->common.streams.contains(input.streamId)) {
      fields.push_back(source->common.streams.at(input.streamId).output_fields);
    }
  }
  if (fields.empty()) throw refusal("it subscribes to nothing");
  return fields;
}

/// Returns what stands for the effects of a bolt, apart from its emits.
std::optional<Output> effectsOf(const Job& job, const std::string& id, const ComponentTraits& traits, bool emits) {
  if (traits.has<marks::KeepsRowsByKey>()) return Output::tableOf(id);
  if (traits.has<marks::CommitsInTwoPhases>()) return Output::receivedBy(id);
  if (traits.has<marks::Stateful>()) return Output::stateOf(id);
  if (emits || isSystemId(id) || traits.has<marks::BatchSpout>()) return std::nullopt;
  const auto* window = traits.find<marks::Windowed>();
  if (window == nullptr || window->isJoin || Job::hasWindowsOnTheClock(id, traits)) return Output::receivedBy(id);
  // The windows of several tasks without a key depend on which task gets which tuple.
  return window->isKeyed || job.tasksOf(id) == 1 ? Output::windowsOf(id) : Output::receivedBy(id);
}

}  // namespace

void checkOutput(const StormTopology& topology, const Output& output) {
  for (const Fields& fields : fieldsOf(topology, output)) {
    for (const std::string& field : output.key) {
      if (fields.contains(field)) continue;
      throw Error(text::cat("cannot compare ", nameOf(output), " by ", text::quote(field), ": its tuples have ",
                            text::list(fields.toList()), text::didYouMean(field, fields.toList())));
    }
  }
}

std::vector<Output> defaultOutputs(const Job& job, const std::set<std::string>& emitters) {
  std::set<GlobalStreamId> subscribed;
  for (const auto& bolt : job.topology().bolts) {
    for (const auto& input : bolt.second.common.inputs) subscribed.insert(input.first);
  }
  std::vector<Output> outputs;
  for (const auto& [id, bolt] : job.topology().bolts) {
    for (const auto& [stream, info] : bolt.common.streams) {
      if (isSystemId(stream) || info.output_fields.empty()) continue;
      if (!subscribed.contains({id, stream})) outputs.push_back(Output::emittedBy(id, stream));
    }
    if (const auto effects = effectsOf(job, id, bolt.traits, emitters.contains(id))) outputs.push_back(*effects);
  }
  return outputs;
}

std::string nameOf(const Output& output) {
  const std::string component = text::quote(output.component);
  if (output.kind == Output::Kind::State) return "the state of " + component;
  if (output.kind == Output::Kind::Windows) return "the last results of the windows of " + component;
  if (output.compare == Output::Compare::AsTable) return "the table of " + component;
  if (output.kind == Output::Kind::Received) return text::cat("what ", component, " receives");
  return text::cat("what ", component, " emits",
                   output.stream == kDefaultStream ? "" : " on " + text::quote(output.stream));
}

std::string describeComparison(const Output& output) {
  constexpr std::array kWays = {"as a bag", "in order", "as a set", "as the last tuple for each key", "row by row"};
  return text::cat(nameOf(output), ", ", kWays.at(static_cast<std::size_t>(output.compare)));
}

}  // namespace teacup::testkit
