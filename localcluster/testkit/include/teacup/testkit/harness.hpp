#pragma once

#include <teacup/batches/batch.hpp>
#include <teacup/graph/component_object.hpp>
#include <teacup/state/stateful_bolt.hpp>

namespace teacup::testkit {

struct TupleOptions {
  /// By default the fields are "field1", "field2", …, as in Storm.
  Fields fields = {};
  ///@{
  /// The tuple seems to have come from here.
  std::string component = "component";
  std::string stream = std::string(kDefaultStream);
  int task = 1;
  ///@}
};

/// Makes a tuple to give to a bolt by hand.
Tuple testTuple(Values values, const TupleOptions& options = {});

/// Records one emit of a harnessed component.
struct Emitted {
  std::string stream;
  Values values;
  /// Only a bolt's emit has anchors.
  std::vector<Tuple> anchors = {};
  /// Only a spout's emit has one. At least once, a stateful spout's is a number that Teacup has put in its place.
  Value messageId = {};
  /// Only emitDirect sets it.
  std::optional<int> directTask = {};
};

/// Runs one task of a component of any kind, on the same host as in a cluster. It is called on the test's own
/// thread, so its exceptions reach the test.
///
/// If a call waits inside Boost.Fiber for as long as the message timeout, in real time, it throws
/// TopologyStalledException. The component is then given up until restore(), but what it has done can still be
/// read.
class Harness {
 public:
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;

  /// Returns the emits in their order, across restores too.
  const std::vector<Emitted>& emitted() const;
  /// Returns the values of the emits on one stream.
  std::vector<Values> readTuples(std::string_view stream = kDefaultStream) const;
  /// Returns what the component has given to reportError().
  const std::vector<std::string>& errors() const;
  /// Reads the clock that the component sees, also through teacup::now(). It starts at 0.
  TimePoint now() const;
  /// Moves that clock, and runs what becomes due: timers, ticks, watermarks and checkpoints.
  void advanceTime(Duration length);
  /// Runs the callbacks given to TopologyContext::onFlush, which fires the windows that are left, and checkpoints.
  void endInput();

  /// Takes a checkpoint now. A stateful bolt's acks leave with it, and a stateful spout's tuples are acked for it.
  /// Exactly once, a bolt that has failed a tuple is restored instead, as in a cluster.
  void checkpoint();
  /// Makes the component anew as after a crash, without a cleanup, and gives it the last checkpoint.
  void restore();
  /// Returns a stateful component's entries, committed or not. They are valid until restore().
  const KeyValueState& state() const;

 protected:
  class Driver;
  /// Makes the component, and starts it.
  Harness(const ComponentObject& object, const Config& conf, bool isSpout);
  ~Harness();
  /// The calls that other threads have made to the collector take effect before this returns.
  Driver& driver() const;

 private:
  std::unique_ptr<Driver> driver_;
};

/// It takes what setBolt takes, and prepares the bolt at once.
class BoltHarness : public Harness {
 public:
  /// `conf` goes on top of the defaults.
  template <class Source>
  explicit BoltHarness(Source&& bolt, const Config& conf = {})  // NOLINT(bugprone-forwarding-reference-overload)
      : Harness(componentObject(std::forward<Source>(bolt)), conf, false) {}

  /// Gives the bolt one input: see testTuple().
  void execute(const Tuple& input);
  /// Gives the bolt a tick, without moving the clock.
  void tick() { execute(Tuple::tick(1)); }
  /// Sets an entry in the bolt's copy of a state spout's table, which starts empty.
  void publish(const std::string& stateSpout, const Value& key, const Value& value);
  /// Removes an entry from that copy.
  void retract(const std::string& stateSpout, const Value& key);
  /// Tells a batch bolt that it has had all tuples of that batch.
  void finishBatch(BatchId id);
  /// Calls the bolt's cleanup().
  void cleanup();
  /// Returns the rows that a connector's sink would have written. It really writes them only if the config sets
  /// teacup.dry.run to false.
  const std::vector<Values>& written() const;
  ///@{
  /// Returns the bolt's inputs, in the order in which their answers have left.
  const std::vector<Tuple>& acked() const;
  const std::vector<Tuple>& failed() const;
  ///@}
};

/// It takes what setSpout or setStateSpout takes, and opens and activates the spout at once.
class SpoutHarness : public Harness {
 public:
  /// `conf` goes on top of the defaults.
  template <class Source>
  explicit SpoutHarness(Source&& spout, const Config& conf = {})  // NOLINT(bugprone-forwarding-reference-overload)
      : Harness(componentObject(std::forward<Source>(spout)), conf, true) {}

  /// A batch spout emits a whole batch, whose number is the message id of each of its tuples.
  void nextTuple();
  ///@{
  /// Answers one of the spout's tuples, by Emitted::messageId.
  void ack(const Value& messageId);
  void fail(const Value& messageId);
  ///@}
  /// Calls the spout's close().
  void close();
  /// Returns true if the spout has called finish() since its last fail.
  bool finished() const;
  /// Returns what a state spout has published.
  std::map<Value, Value> table() const;
};

}  // namespace teacup::testkit
