#pragma once

#include <teacup/components/collectors.hpp>
#include <teacup/components/tuple_run.hpp>
#include <teacup/config/config.hpp>
#include <teacup/time.hpp>

#include <any>
#include <functional>

namespace teacup {

class TopologyContext;
struct WiringPass;

/// A stream as it was declared.
struct StreamInfo {
  /// The names of each tuple's values.
  Fields output_fields;
  /// Whether each emit must name its receiver.
  bool direct = false;
  bool operator==(const StreamInfo&) const = default;
};
/// Streams by their ids.
using Streams = std::map<std::string, StreamInfo, std::less<>>;

/// Collects the streams that a component emits on. Declaring a stream twice throws UsageError.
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
  /// Facts about the component, each of a type of its own. The model does not know those types: a kind of component
  /// defines its marks, and its wiring pass looks for them.
  std::vector<std::any> marks = {};
  /// Returns what is wrong with the component under a given config, or "".
  std::function<std::string(const Config&)> check = {};
  /// createTopology() runs these passes for the component.
  std::vector<const WiringPass*> passes = {};
  /// It runs as a bolt, but is given to setSpout: one of its passes supplies its input.
  bool declaredAsSpout = false;
  /// Where or how long it keeps inputs before it acks them, such as "in a window". Explanations of timeouts say so.
  std::string holdsInputs = {};
  /// What it is, if it has no meaning outside this process, such as "a spout of a LocalDRPC".
  std::string onlyLocal = {};

  /// Returns null if the component has no mark of that type.
  template <class Mark>
  const Mark* find() const {
    for (const std::any& mark : marks) {
      const auto* found = std::any_cast<Mark>(&mark);
      if (found != nullptr) return found;
    }
    return nullptr;
  }
  template <class Mark>
  bool has() const {
    return find<Mark>() != nullptr;
  }
};

/// A spout or a bolt. Each task has its own instance, which is never called twice at once.
class IComponent {
 public:
  virtual ~IComponent() = default;
  /// Declares each stream that it emits on. The builder calls it, on an instance that never runs.
  virtual void declareOutputFields(OutputFieldsDeclarer& /*declarer*/) const {}
  /// Returns settings for this component alone. Those given through its declarer win.
  virtual Config getComponentConfiguration() const { return {}; }
};

/// A component as the runtime runs it. Every other kind is adapted to a rich spout or a rich bolt.
class IRichComponent : public IComponent {
 public:
  /// Only implementers of kinds of component override this.
  virtual ComponentTraits traits() const { return {}; }
};

namespace detail {
/// A component that stands for another program.
class RunsCommand {
 public:
  virtual ~RunsCommand() = default;
  virtual const std::vector<std::string>& command() const = 0;
  virtual bool isBareCommand() const { return true; }
};
}  // namespace detail

/// A source of tuples.
class IRichSpout : public IRichComponent {
 public:
  /// Is called first. All three arguments outlive the spout.
  virtual void open(const Config& /*conf*/, TopologyContext& /*context*/, SpoutOutputCollector& /*collector*/) {}
  /// Is called when the task stops, unless the task is killed.
  virtual void close() {}
  /// Is called before the first nextTuple(), and again when a deactivated topology goes on.
  virtual void activate() {}
  /// nextTuple() is not called until the next activate().
  virtual void deactivate() {}
  /// Emits what there is, if anything, and returns. It is called again and again.
  virtual void nextTuple() = 0;
  /// Every tuple in the tree of that message has been acked.
  virtual void ack(const Value& /*messageId*/) {}
  /// A tuple in that tree has failed, or the tree has timed out.
  virtual void fail(const Value& /*messageId*/) {}
};

/// A bolt that anchors and answers by itself.
class IRichBolt : public IRichComponent {
 public:
  /// Is called before any tuple. All three arguments outlive the bolt.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/, OutputCollector& /*collector*/) {}
  /// Is called for each input, which the bolt must ack or fail sooner or later.
  virtual void execute(const Tuple& input) = 0;
  /// Override it too, to do work once for many tuples. It must take at least one. A bolt that subscribes to a
  /// state spout gets its tuples through execute() alone.
  virtual void executeRun(TupleRun& run) {
    while (const Tuple* input = run.next()) execute(*input);
  }
  /// Is called when the task stops, unless the task is killed.
  virtual void cleanup() {}
  /// Only implementers of kinds of bolt override this. It says that each input may stand for a whole ColumnRun.
  virtual bool readsColumns() const { return false; }
};

/// These are Storm's names for the same classes: in C++ the interfaces carry the defaults themselves.
using BaseRichSpout = IRichSpout;
using BaseRichBolt = IRichBolt;

}  // namespace teacup
