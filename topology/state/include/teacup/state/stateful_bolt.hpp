#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// One task's table. Changes become durable at the next checkpoint. Opaque values cannot be stored.
class KeyValueState {
 public:
  virtual ~KeyValueState() = default;

  /// Null if there is no such key. Valid until the state next changes.
  virtual const Value* find(const Value& key) const = 0;
  /// Sets an entry, in place of any earlier one.
  virtual void put(const Value& key, Value value) = 0;
  /// It only says what the struct lacks.
  template <class Key, class Item>
    requires(detail::IsUndeclared<Key> || detail::IsUndeclared<Item>)
  void put(const Key& /*key*/, const Item& /*value*/) {
    detail::refuseUndeclared<Key, Item>();
  }
  /// Does nothing if there is no such key.
  virtual void remove(const Value& key) = 0;
  /// The number of entries.
  virtual std::size_t size() const = 0;
  /// In no particular order. `visit` must not change the state.
  virtual void forEach(const std::function<void(const Value& key, const Value& value)>& visit) const = 0;

  /// Whether there is such a key.
  bool contains(const Value& key) const { return find(key) != nullptr; }
  /// A copy of the key's value, or `fallback`.
  Value get(const Value& key, const Value& fallback = {}) const {
    const Value* found = find(key);
    return found != nullptr ? *found : fallback;
  }
};

/// What a component with checkpointed state is told.
class IStateful {
 public:
  virtual ~IStateful() = default;
  /// After prepare() and before any tuple, with the last commit. `state` outlives the component.
  virtual void initState(KeyValueState& state) = 0;
  /// What the state holds when it returns goes into that checkpoint.
  virtual void prePrepare(std::int64_t /*txid*/) {}
  /// The checkpoint is durable, and its inputs are about to be acked.
  virtual void preCommit(std::int64_t /*txid*/) {}
  /// The state is about to go back to the last commit, and the inputs since then to fail. Exactly once it is never
  /// called, since each component is then made anew.
  virtual void preRollback() {}
};

/// Like a rich bolt, but at least once its acks leave only after the next commit. Ack from the task's own calls.
class IStatefulBolt : public IComponent, public IStateful {
 public:
  ///@{
  /// As for an IRichBolt.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/, OutputCollector& /*collector*/) {}
  virtual void execute(const Tuple& input) = 0;
  virtual void cleanup() {}
  ///@}
  /// For implementers of kinds of bolt.
  virtual ComponentTraits traits() const { return {}; }
};
/// Storm's name for it.
using BaseStatefulBolt = IStatefulBolt;

/// How the builder makes a rich bolt of it.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IStatefulBolt> bolt);

/// A spout whose position is part of each checkpoint. After a failure it is made anew, and gets the last commit, so
/// it needs no message ids and no replays of its own. Between its calls, or once prePrepare() has returned, the
/// state must say where to go on after all that it has emitted.
class IStatefulSpout : public IComponent, public IStateful {
 public:
  ///@{
  /// As for an IRichSpout.
  virtual void open(const Config& /*conf*/, TopologyContext& /*context*/, SpoutOutputCollector& /*collector*/) {}
  virtual void close() {}
  virtual void activate() {}
  virtual void deactivate() {}
  virtual void nextTuple() = 0;
  ///@}
  /// Only at least once, for a tuple that it has given a message id.
  virtual void ack(const Value& /*messageId*/) {}
  /// Only at least once, for such a tuple, just before the spout is made anew.
  virtual void fail(const Value& /*messageId*/) {}
};
/// Named as Storm names its base classes.
using BaseStatefulSpout = IStatefulSpout;

/// How the builder makes a rich spout of it.
std::unique_ptr<IRichSpout> adapt(std::unique_ptr<IStatefulSpout> spout);

}  // namespace teacup
