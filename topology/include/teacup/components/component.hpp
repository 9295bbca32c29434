#pragma once

#include <teacup/components/collectors.hpp>
#include <teacup/components/tuple_run.hpp>
#include <teacup/config/config.hpp>
#include <teacup/time.hpp>

#include <functional>

namespace teacup {

class TopologyContext;
struct WiringPass;

struct StreamInfo {
  Fields output_fields;
  bool direct = false;
  bool operator==(const StreamInfo&) const = default;
};
using Streams = std::map<std::string, StreamInfo, std::less<>>;

/// Declaring a stream twice throws std::invalid_argument.
class OutputFieldsDeclarer {
 public:
  void declare(Fields fields) { declareStream(kDefaultStream, false, std::move(fields)); }
  void declare(bool direct, Fields fields) { declareStream(kDefaultStream, direct, std::move(fields)); }
  void declareStream(std::string_view stream, Fields fields) { declareStream(stream, false, std::move(fields)); }
  void declareStream(std::string_view stream, bool direct, Fields fields);
  const Streams& streams() const { return streams_; }

 private:
  Streams streams_;
};

/// What the builder has to know about a component.
struct ComponentTraits {
  // Which of Teacup's own kinds it is. Only those kinds' wiring passes read these.
  bool stateful = false;
  bool windowed = false;
  bool batchSpout = false;
  bool batchBolt = false;

  std::string timestampField = {};
  Duration watermarkInterval = {};
  /// Returns what is wrong with the component under a given config, or "".
  std::function<std::string(const Config&)> check = {};
  /// What createTopology() has to run for it.
  std::vector<const WiringPass*> passes = {};
  /// It runs as a bolt, but is given to setSpout: one of its passes supplies its input.
  bool declaredAsSpout = false;
  /// A spout that goes back to a checkpoint, as the guarantee of exactly once needs.
  bool rewinds = false;
  bool keyedTimers = false;
};

/// Each task has its own instance, which is never called twice at once.
class IComponent {
 public:
  virtual ~IComponent() = default;
  virtual void declareOutputFields(OutputFieldsDeclarer& /*declarer*/) const {}
  /// Settings for this component alone. Those given through its declarer win.
  virtual Config getComponentConfiguration() const { return {}; }
};

/// A component as the runtime runs it. Every other kind is adapted to a rich spout or a rich bolt.
class IRichComponent : public IComponent {
 public:
  virtual ComponentTraits traits() const { return {}; }
};

namespace detail {
/// A component that stands for another program.
class RunsCommand {
 public:
  virtual ~RunsCommand() = default;
  virtual const std::vector<std::string>& command() const = 0;
};
}  // namespace detail

class IRichSpout : public IRichComponent {
 public:
  /// All three arguments outlive the spout.
  virtual void open(const Config& /*conf*/, TopologyContext& /*context*/, SpoutOutputCollector& /*collector*/) {}
  virtual void close() {}
  virtual void activate() {}
  virtual void deactivate() {}
  virtual void nextTuple() = 0;
  virtual void ack(const Value& /*messageId*/) {}
  virtual void fail(const Value& /*messageId*/) {}
};

class IRichBolt : public IRichComponent {
 public:
  /// All three arguments outlive the bolt.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/, OutputCollector& /*collector*/) {}
  virtual void execute(const Tuple& input) = 0;
  /// Override it too, to do work once for many tuples. It must take at least one. A bolt that subscribes to a
  /// state spout gets its tuples through execute() alone.
  virtual void executeRun(TupleRun& run) {
    while (const Tuple* input = run.next()) execute(*input);
  }
  virtual void cleanup() {}
};

/// Storm's names for the same classes: in C++ the interfaces carry the defaults themselves.
using BaseRichSpout = IRichSpout;
using BaseRichBolt = IRichBolt;

}  // namespace teacup
