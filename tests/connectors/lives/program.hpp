#pragma once

#include <teacup/teacup.hpp>

/// A job on the real file and SQLite connectors that can be edited between its runs, and a plain model of its
/// output.
namespace teacup::tests::lives {

/// One part of the job, which reads all of the input and has an output of its own.
struct Branch {
  enum class Kind { ToFile, ToTable, Tally, Timers, Aggregates, Sessions, Buffered, Unkeyed, Count, Panes };
  static constexpr int kKinds = 10;

  /// The output's name stays the same when the components are renamed.
  std::string output() const;
  std::string sinkId() const { return id + "-sink"; }
  bool isOnlyASink() const { return kind == Kind::ToFile || kind == Kind::ToTable; }
  bool writesFiles() const { return kind == Kind::ToFile || kind == Kind::Timers; }
  bool hasWindows() const { return kind >= Kind::Aggregates && kind != Kind::Count; }
  /// Returns the rows that the output must have after that many records, in order.
  std::vector<Values> expectedRows(std::int64_t records) const;

  Kind kind;
  int number;
  std::string id;
  int tasks = 1;
  int sinkTasks = 1;
  /// The branch was added when the job had read this many records.
  std::int64_t firstRecord = 0;
  std::int64_t windowLength = 90;
};

struct Program {
  /// The input files are in `input`, and the outputs go into `output`.
  StormTopology build(const std::string& input, const std::string& output) const;

  std::string spoutId = "records";
  int spoutTasks = 1;
  /// A bolt without state follows the spout. In a simulation, it makes checkpoints fall in the midst of the input.
  std::string relayId = "relay";
  std::vector<Branch> branches = {};
};

inline constexpr std::string_view kHeader = "id,key,time\n";
std::string lineOf(std::int64_t record);

}  // namespace teacup::tests::lives
