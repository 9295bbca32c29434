#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// One task's table. Changes become durable at the next checkpoint. Opaque values cannot be stored.
class KeyValueState {
 public:
  virtual ~KeyValueState() = default;

  /// Returns null if there is no such key. The pointer is valid until the state next changes.
  virtual const Value* find(const Value& key) const = 0;
  /// Sets an entry, in place of any earlier one.
  virtual void put(const Value& key, Value value) = 0;
  /// Sets an entry that disappears after that time on the cluster's clock, unless it is set again before.
  virtual void put(const Value& key, Value value, std::chrono::milliseconds timeToLive) = 0;
  /// This overload only gives a clear compile error for a struct that TEACUP_STRUCT has not declared.
  template <class Key, class Item>
    requires(detail::IsUndeclared<Key> || detail::IsUndeclared<Item>)
  void put(const Key& /*key*/, const Item& /*value*/) {
    detail::refuseUndeclared<Key, Item>();
  }
  /// Does nothing if there is no such key.
  virtual void remove(const Value& key) = 0;
  virtual std::size_t size() const = 0;
  /// Visits the entries in no particular order. `visit` must not change the state.
  virtual void forEach(const std::function<void(const Value& key, const Value& value)>& visit) const = 0;

  bool contains(const Value& key) const { return find(key) != nullptr; }
  /// Returns a copy of the key's value, or `fallback` if there is no such key.
  Value get(const Value& key, const Value& fallback = {}) const {
    const Value* found = find(key);
    return found != nullptr ? *found : fallback;
  }
};

/// Holds some of one task's entries.
using StateEntries = std::map<Value, Value>;

/// A component with checkpointed state receives these calls.
class IStateful {
 public:
  /// Is given the entries of each task that has stored the state, and returns those of each of `tasks` new tasks.
  using Rescaler = std::vector<StateEntries> (*)(const std::vector<StateEntries>& before, int tasks);

  virtual ~IStateful() = default;
  /// When the number of tasks changes, an entry that was written under one key of a fields grouping follows that
  /// key. Override this to say what becomes of the other entries, such as a task's total or a spout's position.
  virtual Rescaler getRescaler() const { return nullptr; }
  /// Called after prepare() and before any tuple, with the last commit. `state` outlives the component.
  virtual void initState(KeyValueState& state) = 0;
  /// What the state holds when it returns goes into that checkpoint.
  virtual void prePrepare(std::int64_t /*txid*/) {}
  /// The checkpoint is durable, and its inputs are about to be acked.
  virtual void preCommit(std::int64_t /*txid*/) {}
  /// The state is about to go back to the last commit, and the inputs since then to fail. Exactly once it is never
  /// called, since each component is then made anew.
  virtual void preRollback() {}
};

/// A bolt with checkpointed state, which is called as an IRichBolt is. Under the at-least-once guarantee, its acks
/// leave only after the next commit. Ack from the task's own calls.
class IStatefulBolt : public IComponent, public IStateful {
 public:
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/, OutputCollector& /*collector*/) {}
  virtual void execute(const Tuple& input) = 0;
  virtual void cleanup() {}
  /// Only those who implement a new kind of bolt need to override this.
  virtual ComponentTraits traits() const { return {}; }
};
/// This is Storm's name for the same class.
using BaseStatefulBolt = IStatefulBolt;

/// TopologyBuilder calls this to run the bolt as a rich bolt.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IStatefulBolt> bolt);

/// A spout whose position is part of each checkpoint. After a failure it is made anew, and gets the last commit, so
/// it needs no message ids and no replays of its own. Between its calls, or once prePrepare() has returned, the
/// state must say where to go on after all that it has emitted. Otherwise it is called as an IRichSpout is.
class IStatefulSpout : public IComponent, public IStateful {
 public:
  virtual void open(const Config& /*conf*/, TopologyContext& /*context*/, SpoutOutputCollector& /*collector*/) {}
  virtual void close() {}
  virtual void activate() {}
  virtual void deactivate() {}
  virtual void nextTuple() = 0;
  /// Called only under the at-least-once guarantee, for a tuple that was emitted with a message id.
  virtual void ack(const Value& /*messageId*/) {}
  /// Called on the same terms as ack(), just before the spout is made anew.
  virtual void fail(const Value& /*messageId*/) {}
  /// Only those who implement a new kind of spout need to override this.
  virtual ComponentTraits traits() const { return {}; }
};
/// This name follows those of Storm's base classes.
using BaseStatefulSpout = IStatefulSpout;

/// TopologyBuilder calls this to run the spout as a rich spout.
std::unique_ptr<IRichSpout> adapt(std::unique_ptr<IStatefulSpout> spout);

}  // namespace teacup
