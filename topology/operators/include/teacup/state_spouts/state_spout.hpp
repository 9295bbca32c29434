#pragma once

#include <teacup/components/context.hpp>

namespace teacup {

/// Takes the entries of a whole table.
class SynchronizeOutputCollector {
 public:
  virtual ~SynchronizeOutputCollector() = default;
  /// A second add of a key replaces the first.
  virtual void add(const Value& key, const Value& value) = 0;
};

/// Takes the changes to a table.
class StateSpoutOutputCollector : public SynchronizeOutputCollector {
 public:
  virtual void remove(const Value& key) = 0;
  /// Says that no more changes will come, as SpoutOutputCollector::finish() does.
  virtual void finish() = 0;
  /// Pauses the calls of nextTuple(), as SpoutOutputCollector::waitForWake() does.
  virtual void waitForWake() = 0;
};

/// Publishes a keyed table. With several tasks, each publishes keys of its own.
class IStateSpout : public IComponent {
 public:
  /// Called before any other method. Both arguments outlive the spout.
  virtual void open(const Config& /*conf*/, TopologyContext& /*context*/) {}
  /// Called when the task stops, unless it is killed.
  virtual void close() {}
  /// Gives the whole table, after each open(). It replaces what an earlier instance of the task has published.
  virtual void synchronize(SynchronizeOutputCollector& collector) = 0;
  /// Gives the changes. By default there are none.
  virtual void nextTuple(StateSpoutOutputCollector& collector) { collector.finish(); }
};
/// This name follows those of Storm's base classes.
using BaseStateSpout = IStateSpout;

/// TopologyBuilder calls this to run the spout as a rich spout.
std::unique_ptr<IRichSpout> adapt(std::unique_ptr<IStateSpout> spout);

/// Hears of each change to a task's copy of a table.
class ISubscribedState {
 public:
  virtual ~ISubscribedState() = default;
  /// Called when an entry is new, or has a new value.
  virtual void set(const Value& key, const Value& value) = 0;
  /// Called when an entry has been removed.
  virtual void remove(const Value& key) = 0;
};

/// One task's copy of a table. It is whole before the task's first tuple, and changes only between its calls.
class SubscribedState final : public ISubscribedState {
 public:
  void set(const Value& key, const Value& value) override;
  void remove(const Value& key) override;

  /// Returns null if there is no such key.
  Value get(const Value& key) const;
  bool contains(const Value& key) const { return entries_.contains(key); }
  const std::map<Value, Value>& entries() const { return entries_; }
  /// `listener` must live as long as the bolt.
  void listen(ISubscribedState& listener) { listeners_.push_back(&listener); }

 private:
  std::map<Value, Value> entries_;
  std::vector<ISubscribedState*> listeners_;
};

/// Returns the task's copy of a table, for a bolt whose declarer has called subscribeState(stateSpout). Call it in
/// prepare(). The copy outlives the bolt.
SubscribedState& subscribedState(TopologyContext& context, const std::string& stateSpout);

}  // namespace teacup
