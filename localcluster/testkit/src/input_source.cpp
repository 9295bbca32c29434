#include "input_source.hpp"

#include <deque>
#include <set>

#include "field_guesses.hpp"
#include "sources.hpp"

namespace teacup::testkit {
namespace {

/// Returns the streams that a bolt reads from a spout which the kit can replace.
std::set<GlobalStreamId> streamsOfSpouts(const StormTopology& topology) {
  std::set<GlobalStreamId> streams;
  for (const auto& bolt : topology.bolts) {
    for (const auto& [input, grouping] : bolt.second.common.inputs) {
      const auto spout = topology.spouts.find(input.componentId);
      if (spout == topology.spouts.end() || isSystemId(input.componentId) || isSystemId(input.streamId)) continue;
      if (spout->second.traits.onlyLocal.empty() && spout->second.common.streams.contains(input.streamId)) {
        streams.insert(input);
      }
    }
  }
  return streams;
}

Values tupleOfRecord(const Value& record, const Fields& fields) {
  if (record.is(Value::Type::Map) && record.asMap().contains(fields[0])) {
    Values values;
    for (const std::string& field : fields) values.push_back(record[field]);
    return values;
  }
  if (record.is(Value::Type::List) && record.asList().size() == fields.size()) return Values(record.asList());
  if (fields.size() == 1) return {record};
  throw Error(text::cat("a generator has drawn the record ", record.toString(200),
                        ", which does not fit the fields ", text::list(fields.toList())));
}

void refuseUnknownNames(const GeneratedInputs::Settings& settings,
                        const std::map<std::string, std::set<std::string>>& drawn) {
  const auto requireSpout = [&](const std::string& spout) {
    if (drawn.contains(spout)) return;
    throw Error(text::cat("no inputs are generated for a spout ", text::quote(spout), ", only for ",
                          text::list(text::keysOf(drawn)), text::didYouMean(spout, text::keysOf(drawn))));
  };
  for (const auto& entry : settings.records) requireSpout(entry.first);
  for (const auto& entry : settings.structs) requireSpout(entry.first);
  for (const auto& entry : settings.fields) {
    const auto& [spout, field] = entry.first;
    if (!spout.empty()) requireSpout(spout);
    std::vector<std::string> known;
    for (const auto& [id, fields] : drawn) {
      if (spout.empty() || spout == id) known.insert(known.end(), fields.begin(), fields.end());
    }
    if (std::ranges::count(known, field) != 0) continue;
    throw Error(text::cat("a generator is given for the field ", text::quote(field), ", but the spouts have ",
                          text::list(known), text::didYouMean(field, known)));
  }
}

std::vector<Generator> candidatesFor(const std::string& spout, const Fields& fields, const std::string& field,
                                     const GeneratedInputs::Settings& settings, const FieldGuesses& guesses) {
  for (const std::string& owner : {spout, std::string()}) {
    const auto given = settings.fields.find({owner, field});
    if (given != settings.fields.end()) return {given->second};
  }
  const auto members = settings.structs.find(spout);
  if (members == settings.structs.end()) return guesses.byName(field);
  const auto member = members->second.find(field);
  if (member != members->second.end()) return {guesses.byType(field, member->second)};
  if (fields.size() == 1) return {guesses.ofStruct(members->second)};
  return guesses.byName(field);
}

/// Returns up to `most` subsets of the numbers below `count`, the smallest subsets first.
std::vector<std::vector<std::size_t>> smallestSubsets(std::size_t count, std::size_t most) {
  std::vector<std::vector<std::size_t>> subsets(1);
  for (std::size_t grown = 0; grown < subsets.size(); ++grown) {
    const std::vector<std::size_t> subset = subsets[grown];
    for (std::size_t next = subset.empty() ? 0 : subset.back() + 1; next < count && subsets.size() < most; ++next) {
      subsets.push_back(subset);
      subsets.back().push_back(next);
    }
  }
  return subsets;
}

}  // namespace

InputSource::InputSource(const StormTopology& topology, const CompleteOptions& run) : given_(sourcesOf(run)) {
  given_.applyTo(topology);  // It refuses tuples that do not fit.
  if (!run.generatedSources) return;
  planStreams(topology, run.generatedSources->settings());
  if (drawn_.empty()) throw Error("the topology has no spout left whose inputs could be generated");
  chooseTypes(topology, run);
}

void InputSource::planStreams(const StormTopology& topology, const GeneratedInputs::Settings& settings) {
  mostRecords_ = static_cast<std::size_t>(settings.mostRecords);
  const FieldGuesses guesses(topology, settings.disorder);
  std::set<std::string> givenSpouts;
  for (const auto& entry : given_.tuples) givenSpouts.insert(entry.first.componentId);
  std::map<std::string, std::set<std::string>> fieldsBySpout;
  for (const GlobalStreamId& source : streamsOfSpouts(topology)) {
    const std::string& spout = source.componentId;
    if (givenSpouts.contains(spout)) continue;
    Stream stream{topology.spouts.at(spout).common.streams.at(source.streamId).output_fields};
    fieldsBySpout[spout].insert(stream.fields.begin(), stream.fields.end());
    if (const auto records = settings.records.find(spout); records != settings.records.end()) {
      stream.records = records->second;
    } else {
      for (const std::string& field : stream.fields) {
        stream.candidates.push_back(candidatesFor(spout, stream.fields, field, settings, guesses));
      }
    }
    drawn_.emplace(source, std::move(stream));
    given_.tuples.try_emplace(source);
  }
  refuseUnknownNames(settings, fieldsBySpout);
}

// A spout declares no types. But a bolt that reads a field as the wrong type throws, so a short run tells.
void InputSource::chooseTypes(const StormTopology& topology, const CompleteOptions& run) {
  constexpr std::size_t kMostTries = 512;
  std::vector<std::vector<Generator>*> open;
  for (auto& [source, stream] : drawn_) {
    for (std::vector<Generator>& candidates : stream.candidates) {
      if (candidates.size() == 2) open.push_back(&candidates);
    }
  }
  if (open.empty()) return;
  const auto swapTypes = [&open](const std::vector<std::size_t>& fields) {
    for (const std::size_t field : fields) std::swap(open[field]->front(), open[field]->back());
  };
  const std::string firstFailure = tryRun(topology, run);
  if (firstFailure.empty()) return;
  for (const std::vector<std::size_t>& fields : smallestSubsets(open.size(), kMostTries)) {
    swapTypes(fields);
    if (tryRun(topology, run).empty()) return;
    swapTypes(fields);
  }
  throw Error(text::cat(
      "the job fails on generated inputs, whether their fields are text or numbers. If it needs "
      "other values, give them with withField, withRecords or withStruct. The inputs were drawn like this:\n  ",
      text::join(describe(), "\n  "), "\nThe failure was: ", firstFailure));
}

std::string InputSource::tryRun(const StormTopology& topology, const CompleteOptions& run) const {
  constexpr std::size_t kRecords = 6;
  CompleteOptions trial{.mockedStreams = given_.tuples, .conf = run.conf, .runOn = run.runOn};
  Random random(0);
  for (const auto& [source, stream] : drawn_) trial.mockedStreams[source] = stream.draw(random, kRecords);
  LocalCluster cluster(testClusterOptions({.stepLimit = 100'000}));
  try {
    completeTopology(cluster, topology, trial);
  } catch (const TopologyFailedException& failure) {
    return failure.what();
  } catch (const TopologyStalledException&) {
    // That is no matter of types, and the test itself will report it.
  }
  return "";
}

std::vector<Values> InputSource::Stream::draw(Random& random, std::size_t count) const {
  const auto drawWith = [&](const Generator& generator) {
    ValueList values = generator.draw(random, count);
    if (values.size() != count)
      throw Error(text::cat("a generator has drawn ", values.size(), " values in place of ", count));
    return values;
  };
  std::vector<Values> tuples(count);
  if (records) {
    std::ranges::transform(drawWith(*records), tuples.begin(),
                           [this](const Value& record) { return tupleOfRecord(record, fields); });
  }
  for (const std::vector<Generator>& generators : candidates) {
    const ValueList column = drawWith(generators.front());
    for (std::size_t i = 0; i < count; ++i) tuples[i].push_back(column[i]);
  }
  return tuples;
}

Life InputSource::draw(std::uint64_t seed) const {
  Random random(seed);
  std::map<std::string, std::deque<LifeStep>> bySpout;
  for (const auto& [source, given] : given_.tuples) {
    const auto stream = drawn_.find(source);
    const std::vector<Values> tuples =
        stream != drawn_.end() ? stream->second.draw(random, 1 + random.below(mostRecords_)) : given;
    for (std::size_t place = 0; place < tuples.size(); ++place) {
      bySpout[source.componentId].push_back(
          {LifeStep::Kind::Record, source, static_cast<std::int64_t>(place), tuples[place]});
    }
  }
  Life life;
  while (!bySpout.empty()) {
    const auto spout = std::next(bySpout.begin(), static_cast<std::ptrdiff_t>(random.below(bySpout.size())));
    life.push_back(std::move(spout->second.front()));
    spout->second.pop_front();
    if (spout->second.empty()) bySpout.erase(spout);
  }
  return life;
}

std::vector<Values> InputSource::simplify(const LifeStep& record) const {
  std::vector<Values> simpler;
  const auto found = drawn_.find(record.source);
  if (record.kind != LifeStep::Kind::Record || found == drawn_.end()) return simpler;
  const Stream& stream = found->second;
  if (stream.records) {
    // The generator knows the record in one of these forms.
    ValueMap members;
    for (std::size_t i = 0; i < stream.fields.size(); ++i) members[stream.fields[i]] = record.values[i];
    ValueList forms{listOf(record.values), Value(members)};
    if (stream.fields.size() == 1) forms = {record.values[0]};
    for (const Value& form : forms) {
      for (const Value& value : stream.records->simplify(form))
        simpler.push_back(tupleOfRecord(value, stream.fields));
    }
  }
  for (std::size_t field = 0; field < stream.candidates.size(); ++field) {
    for (const Value& value : stream.candidates[field].front().simplify(record.values[field])) {
      simpler.push_back(record.values);
      simpler.back()[field] = value;
    }
  }
  std::erase(simpler, record.values);
  return simpler;
}

std::vector<std::string> InputSource::describe() const {
  std::vector<std::string> lines;
  for (const auto& [source, stream] : drawn_) {
    std::vector<std::string> parts;
    if (stream.records) parts.push_back(stream.records->description());
    for (std::size_t field = 0; field < stream.candidates.size(); ++field) {
      parts.push_back(text::cat(stream.fields[field], " is ", stream.candidates[field].front().description()));
    }
    const std::string name = source.streamId == kDefaultStream ? "" : " on " + text::quote(source.streamId);
    lines.push_back(text::cat(text::quote(source.componentId), name, ": ", text::join(parts, "; ")));
  }
  return lines;
}

}  // namespace teacup::testkit
