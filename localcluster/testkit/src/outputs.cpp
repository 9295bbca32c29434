#include "outputs.hpp"

#include <teacup/text.hpp>

#include "batches/marks.hpp"
#include "state/marks.hpp"

namespace teacup::testkit {
namespace {

std::vector<Output> defaultOutputs(const StormTopology& topology) {
  std::set<GlobalStreamId> subscribed;
  for (const auto& bolt : topology.bolts) {
    for (const auto& input : bolt.second.common.inputs) subscribed.insert(input.first);
  }
  std::vector<Output> outputs;
  for (const auto& [id, bolt] : topology.bolts) {
    for (const auto& [stream, info] : bolt.common.streams) {
      if (isSystemId(stream) || info.output_fields.empty()) continue;
      if (!subscribed.contains({id, stream})) outputs.push_back(Output::emittedBy(id, stream));
    }
    if (bolt.traits.has<marks::Stateful>() && !bolt.traits.has<marks::CommitsInTwoPhases>()) {
      outputs.push_back(Output::stateOf(id));
    } else if (bolt.traits.has<marks::CommitsInTwoPhases>()) {
      outputs.push_back(Output::receivedBy(id));
    }
  }
  return outputs;
}

std::string nameOf(const Output& output) {
  const std::string component = text::quote(output.component);
  if (output.kind == Output::Kind::State) return "the state of " + component;
  if (output.kind == Output::Kind::Received) return text::cat("what ", component, " receives");
  return text::cat("what ", component, " emits",
                   output.stream == kDefaultStream ? "" : " on " + text::quote(output.stream));
}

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
    return {{"key", "value"}};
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

std::vector<Values> comparable(const Output& output, const std::vector<OutputRecorder::Entry>& entries) {
  std::vector<Values> tuples;
  std::map<Values, Values> last;
  for (const OutputRecorder::Entry& entry : entries) {
    if (output.compare == Output::Compare::LastByKey || output.compare == Output::Compare::AsSet) {
      last.insert_or_assign(output.compare == Output::Compare::AsSet ? entry.values : entry.key, entry.values);
    } else {
      tuples.push_back(entry.values);
    }
  }
  for (auto& entry : last) tuples.push_back(std::move(entry.second));
  return tuples;
}

}  // namespace

std::vector<Output> outputsToCompare(const StormTopology& topology, std::vector<Output> given) {
  for (const Output& output : given) {
    for (const Fields& fields : fieldsOf(topology, output)) {
      for (const std::string& field : output.key) {
        if (fields.contains(field)) continue;
        throw Error(text::cat("cannot compare ", nameOf(output), " by ", text::quote(field), ": its tuples have ",
                              text::list(fields.toList()), text::didYouMean(field, fields.toList())));
      }
    }
  }
  return given.empty() ? defaultOutputs(topology) : std::move(given);
}

void addSilentSinks(const StormTopology& topology, const std::set<std::string>& emitters,
                    std::vector<Output>& outputs) {
  for (const auto& [id, bolt] : topology.bolts) {
    const auto coversIt = [&name = id](const Output& output) {
      return output.component == name && output.kind != Output::Kind::Emitted;
    };
    if (!emitters.contains(id) && !isSystemId(id) && !bolt.traits.has<marks::BatchSpout>() &&
        std::ranges::none_of(outputs, coversIt)) {
      outputs.push_back(Output::receivedBy(id));
    }
  }
}

std::string outputDifference(const Output& output, const std::vector<OutputRecorder::Entry>& actual,
                             const std::vector<OutputRecorder::Entry>& plain) {
  constexpr std::array kWays = {"as a bag", "in order", "as a set", "as the last tuple for each key"};
  const std::string difference = tupleDifference(comparable(output, actual), comparable(output, plain),
                                                 output.compare == Output::Compare::InOrder);
  if (difference.empty()) return "";
  return text::cat(nameOf(output), ", ", kWays.at(static_cast<std::size_t>(output.compare)),
                   ", differs from a plain run\n", difference);
}

}  // namespace teacup::testkit
