#pragma once

#include <teacup/graph/component_object.hpp>

namespace teacup::testkit {

struct TupleOptions {
  /// By default "field1", "field2", …, as in Storm.
  Fields fields = {};
  std::string component = "component";
  std::string stream = std::string(kDefaultStream);
  int task = 1;
};

/// A tuple to give to a bolt by hand.
Tuple testTuple(Values values, const TupleOptions& options = {});

struct Emitted {
  std::string stream;
  Values values;
  std::vector<Tuple> anchors = {};
  Value messageId = {};
  std::optional<int> directTask = {};
};

/// One task of a component, without a cluster. It is called on the test's own thread, so its exceptions reach the
/// test.
class Harness {
 public:
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;

  const std::vector<Emitted>& emitted() const;
  std::vector<Values> readTuples(std::string_view stream = kDefaultStream) const;
  const std::vector<std::string>& errors() const;
  /// Moves the clock that the component sees, and runs the timers and ticks that become due.
  void advanceTime(Duration length);
  /// Runs the callbacks given to TopologyContext::onFlush.
  void endInput();

 protected:
  class Rig;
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
  template <class Source>
  explicit BoltHarness(Source&& bolt, const Config& conf = {})  // NOLINT(bugprone-forwarding-reference-overload)
      : Harness(componentObject(std::forward<Source>(bolt)), conf, false) {}

  void execute(const Tuple& input);
  void tick() { execute(Tuple::tick(1)); }
  void cleanup();
  const std::vector<Tuple>& acked() const;
  const std::vector<Tuple>& failed() const;
};

/// It takes what setSpout takes, and opens and activates the spout at once.
class SpoutHarness : public Harness {
 public:
  template <class Source>
  explicit SpoutHarness(Source&& spout, const Config& conf = {})  // NOLINT(bugprone-forwarding-reference-overload)
      : Harness(componentObject(std::forward<Source>(spout)), conf, true) {}

  void nextTuple();
  void ack(const Value& messageId);
  void fail(const Value& messageId);
  void close();
  /// Whether it has called finish() since its last fail.
  bool finished() const;
};

}  // namespace teacup::testkit
