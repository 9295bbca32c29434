#pragma once

#include <teacup/cluster/replay.hpp>
#include <teacup/testkit/complete_topology.hpp>

namespace teacup::testkit {

/// The inputs of a test: the tuples that it has given, and those that are drawn for each seed.
class InputSource {
 public:
  /// Throws teacup::Error if the inputs do not fit the topology. To find out whether a field is to be text or a
  /// number, it may run the topology a few times.
  InputSource(const StormTopology& topology, const CompleteOptions& run);

  bool isGenerated() const { return !drawn_.empty(); }
  /// Names each mocked stream, and has the tuples that were given.
  const MockedSources& given() const { return given_; }
  /// Returns the records for a seed, as a life in which nothing else happens. Those of one spout keep their order.
  Life draw(std::uint64_t seed) const;
  /// Returns simpler values for a record that was drawn.
  std::vector<Values> simplify(const LifeStep& record) const;
  /// Returns a line for each stream, on how its records are drawn.
  std::vector<std::string> describe() const;

 private:
  struct Stream {
    std::vector<Values> draw(Random& random, std::size_t count) const;

    Fields fields;
    /// If this is set, it draws whole records.
    std::optional<Generator> records = {};
    /// Each field has the generators that may suit it. The first is used.
    std::vector<std::vector<Generator>> candidates = {};
  };

  void planStreams(const StormTopology& topology, const GeneratedInputs::Settings& settings);
  void chooseTypes(const StormTopology& topology, const CompleteOptions& run);
  /// Returns the message of the failure, or "".
  std::string tryRun(const StormTopology& topology, const CompleteOptions& run) const;

  MockedSources given_;
  std::map<GlobalStreamId, Stream> drawn_;
  std::size_t mostRecords_ = 0;
};

}  // namespace teacup::testkit
