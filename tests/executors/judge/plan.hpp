#pragma once

#include <teacup/teacup.hpp>

// A generated topology as plain data, and what its components do with a tuple. That depends on the tuple alone,
// never on the schedule, so a sequential model can work out what each task must receive.
namespace teacup::tests::judge {

/// A tuple is a function of its stream and this number, which its first value spells. The lowest bits count how
/// many more times it may go round a cycle.
using TupleId = std::int64_t;

struct StreamPlan {
  std::string name;
  std::size_t width;
  /// The first value is the id as an integer if this is 0, and else as text of this many bytes.
  std::size_t idLength;
  bool asciiOnly;
  bool hasLargeValues;
  bool direct = false;
  /// It leads back to an earlier bolt.
  bool back = false;

  Fields fields() const;
  Values valuesOf(TupleId id) const;
};
TupleId idOf(const Value& first);

struct InputPlan {
  std::size_t source;
  std::size_t stream;
  Grouping::Kind kind;
  /// The places of a fields or partial key grouping's key.
  std::vector<std::size_t> key;
};

enum class Style {
  Spout,
  UntrackedSpout,
  Rich,
  Basic,
  /// Takes each run whole.
  WholeRuns,
  Sleeping,
  /// Holds its acks back with deferAck.
  Deferring,
  /// Holds tuples until a tick, a timer or a flush, and then anchors each emit to a neighbour as well.
  Gathering,
};

enum class Verdict { Ack, Fail, Forget };

struct Emission {
  std::size_t stream;
  TupleId id;
  bool anchored;
};

struct ComponentPlan {
  std::string id;
  Style style;
  int tasks;
  int executors;
  std::uint64_t salt;
  std::vector<StreamPlan> streams = {};
  std::vector<InputPlan> inputs = {};
  /// For each task of a spout.
  int tuples = 0;
  bool dedicated = false;

  bool isSpout() const { return style == Style::Spout || style == Style::UntrackedSpout; }
  Emission spoutTuple(int taskIndex, int number) const;
  std::vector<Emission> emissionsFor(TupleId input) const;
  /// Only if `mayForget` does it leave some tuples to time out.
  Verdict verdictOn(TupleId input, bool mayForget) const;
};

struct Plan {
  std::vector<ComponentPlan> components;
  Config conf;

  /// The bolt and the index of the task that a tuple of a direct stream is sent to; no bolt if none subscribes.
  std::pair<const ComponentPlan*, int> addresseeOf(const ComponentPlan& sender, const Emission& emission) const;
};

/// The indices of the tasks that the custom grouping picks: none, one or two.
std::vector<int> customChoice(TupleId id, int tasks);
Plan randomPlan(Random& random);

}  // namespace teacup::tests::judge
