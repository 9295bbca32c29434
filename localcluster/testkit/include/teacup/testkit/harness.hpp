#pragma once

#include <teacup/batches/batch.hpp>
#include <teacup/graph/component_object.hpp>
#include <teacup/state/stateful_bolt.hpp>

namespace teacup::testkit {

/// For testTuple().
struct TupleOptions {
  /// By default "field1", "field2", …, as in Storm.
  Fields fields = {};
  ///@{
  /// Where it is to have come from.
  std::string component = "component";
  std::string stream = std::string(kDefaultStream);
  int task = 1;
  ///@}
};

/// A tuple to give to a bolt by hand.
Tuple testTuple(Values values, const TupleOptions& options = {});

/// One emit of a harnessed component.
struct Emitted {
  /// The stream's id.
  std::string stream;
  /// What the tuple holds.
  Values values;
  /// A bolt's.
  std::vector<Tuple> anchors = {};
  /// A spout's. At least once, a stateful spout's is a number that Teacup has put in its place.
  Value messageId = {};
  /// For emitDirect.
  std::optional<int> directTask = {};
};

/// One task of a component of any kind, on the same host as in a cluster. It is called on the test's own thread, so
/// its exceptions reach the test.
class Harness {
 public:
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;

  /// In their order, across restores too.
  const std::vector<Emitted>& emitted() const;
  /// The values of those on one stream.
  std::vector<Values> readTuples(std::string_view stream = kDefaultStream) const;
  /// What it has given to reportError().
  const std::vector<std::string>& errors() const;
  /// The clock that the component sees, also through teacup::now(). It starts at 0.
  TimePoint now() const;
  /// Moves that clock, and runs what becomes due: timers, ticks, watermarks and checkpoints.
  void advanceTime(Duration length);
  /// Runs the callbacks given to TopologyContext::onFlush, which fires the windows that are left, and checkpoints.
  void endInput();

  /// Takes a checkpoint now. A stateful bolt's acks leave with it, and a stateful spout's tuples are acked for it.
  /// Exactly once, a bolt that has failed a tuple is restored instead, as in a cluster.
  void checkpoint();
  /// As after a crash: makes the component anew, without a cleanup, and gives it the last checkpoint.
  void restore();
  /// A stateful component's entries, committed or not. It is valid until restore().
  const KeyValueState& state() const;

 protected:
  class Rig;
  /// Makes the component, and starts it.
  Harness(const ComponentObject& object, const Config& conf, bool isSpout);
  ~Harness();
  /// Once the calls that other threads have made to the collector have taken effect.
  Rig& rig() const;

 private:
  std::unique_ptr<Rig> rig_;
};

/// It takes what setBolt takes, and prepares the bolt at once.
class BoltHarness : public Harness {
 public:
  /// `conf` goes on top of the defaults.
  template <class Source>
  explicit BoltHarness(Source&& bolt, const Config& conf = {})  // NOLINT(bugprone-forwarding-reference-overload)
      : Harness(componentObject(std::forward<Source>(bolt)), conf, false) {}

  /// Gives it one input: see testTuple().
  void execute(const Tuple& input);
  /// Gives it a tick, without moving the clock.
  void tick() { execute(Tuple::tick(1)); }
  /// Sets an entry in the bolt's copy of a state spout's table, which starts empty.
  void publish(const std::string& stateSpout, const Value& key, const Value& value);
  /// Removes one.
  void retract(const std::string& stateSpout, const Value& key);
  /// Tells a batch bolt that it has had all tuples of that batch.
  void finishBatch(BatchId id);
  /// Calls its cleanup.
  void cleanup();
  /// The rows that a connector's sink would have written. It really writes them only if the config sets
  /// teacup.dry.run to false.
  const std::vector<Values>& written() const;
  ///@{
  /// Its inputs, in the order in which their answers have left.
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
  /// Answers one of its tuples, by Emitted::messageId.
  void ack(const Value& messageId);
  void fail(const Value& messageId);
  ///@}
  /// Calls its close.
  void close();
  /// Whether it has called finish() since its last fail.
  bool finished() const;
  /// What a state spout has published.
  std::map<Value, Value> table() const;
};

}  // namespace teacup::testkit
