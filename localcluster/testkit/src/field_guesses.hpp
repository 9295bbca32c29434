#pragma once

#include <teacup/graph/storm_topology.hpp>
#include <teacup/testkit/generators.hpp>

namespace teacup::testkit {

/// Works out which values suit a field, from its name, its type if that is known, and the job's windows.
class FieldGuesses {
 public:
  FieldGuesses(const StormTopology& topology, std::optional<std::chrono::milliseconds> disorder);

  /// Returns a generator of text and one of numbers, the likelier first, or just one if the type is certain.
  std::vector<Generator> byName(const std::string& field) const;
  Generator byType(const std::string& field, const detail::MemberType& type) const;
  /// Draws maps with these members.
  Generator ofStruct(const detail::MemberTypes& members) const;

 private:
  bool isTime(const std::string& field) const;
  /// Returns the default if no window names a format.
  const TimeFormat& formatOf(const std::string& field) const;
  Generator timesIn(const TimeFormat& format) const;

  gen::TimeOptions times_;
  /// These are the formats of the fields that windows and timers take their times from.
  std::map<std::string, TimeFormat> timeFields_;
  /// A typed stream reads its times with a function, so its field is not known.
  TimeFormat formatOfStreams_;
};

}  // namespace teacup::testkit
