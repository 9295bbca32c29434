#pragma once

#include <teacup/state/stateful_bolt.hpp>

#include <boost/unordered/unordered_flat_set.hpp>

#include <deque>

#include "state/input_groups.hpp"

namespace teacup {

/// The table that holds all checkpointed data of a task: a user's state, timers, windows and streams' aggregates.
///
/// Its memory follows the number of live keys, and a checkpoint costs as much as the keys that have changed. No
/// call takes long, however large the table is, because the task's senders would have to wait for it:
/// - The index is split into shards, which grow one at a time.
/// - A checkpoint freezes the list of changed entries, and encodes them in steps while the task goes on. An entry
///   that is about to change again is encoded first, so the checkpoint holds the table as it was when frozen.
class KeyedTable final : public KeyValueState {
 public:
  using Clock = std::function<TimePoint()>;

  KeyedTable(InputGroups& groups, Clock clock) : groups_(groups), clock_(std::move(clock)) {}

  const Value* find(const Value& key) const override;
  void put(const Value& key, Value value) override { putUntil(key, std::move(value), kNoExpiry); }
  void put(const Value& key, Value value, std::chrono::milliseconds timeToLive) override;
  void remove(const Value& key) override;
  std::size_t size() const override;
  void forEach(const std::function<void(const Value&, const Value&)>& visit) const override;
  /// Visits entries as forEach() does, until `visit` returns false.
  void forEachWhile(const std::function<bool(const Value&, const Value&)>& visit) const;
  /// The group is unknown if there is no such key.
  KeyGroup groupOf(const Value& key) const;
  /// Brings the entries that these inputs will probably use into the cache, on the guess that the keys are their
  /// grouping's. A look-up waits for memory twice, and only here can those waits overlap.
  void prefetch(std::span<const Tuple> inputs) const;

  /// Replaces the content with the committed entries that `load` gives its argument.
  void restore(const std::function<void(const EntryVisitor&)>& load);
  /// Has each key that is used go through InputGroups::requireOwn(). With 0, none does.
  void checkKeys(int tasksBeforeGuess) { tasksBeforeGuess_ = tasksBeforeGuess; }

  bool hasChanges() const { return !changed_.empty(); }
  /// Begins a checkpoint of the table as it is now. The last checkpoint must have been taken.
  void freeze();
  /// Encodes up to `most` of the frozen changes, and returns whether all are now encoded.
  bool encodeFrozen(std::size_t most);
  /// Returns the checkpoint, once all of it is encoded, as EncodedChanges::toValue() gives it.
  Value takeFrozen() { return encoded_.toValue(); }

  /// If this is set, it is told of each put and remove. The value is null for a removal.
  std::function<void(const Value& key, const Value* value)> onChange;
  /// If this is set, it is told the time to live of each put that has one.
  std::function<void(std::chrono::milliseconds)> onTimeToLive;

 private:
  static constexpr std::int64_t kNoExpiry = INT64_MAX;

  struct Entry;
  using Expiries = std::multimap<std::int64_t, Entry*>;
  /// An entry that was removed stays in the index for as long as the provider has it. After that it is free.
  struct alignas(64) Entry {
    KeyGroup group() const { return {hash, groupKind}; }

    Value key;
    Value value;
    Expiries::iterator expiry = {};
    std::int32_t hash = 0;
    KeyGroup::Kind groupKind = KeyGroup::Kind::Unknown;
    /// This is the round whose list of changes has the entry, or 0.
    std::uint8_t changedIn = 0;
    bool isLive : 1 = false;
    bool isStored : 1 = false;
    bool expires : 1 = false;
  };

  /// A key with its hash, which is worked out once for the shard and for the place in it.
  struct Probe {
    const Value& key;
    std::size_t hash;
  };
  /// It matches the first entry whose hash looks right, and only prefetches that.
  struct Prefetch {
    std::size_t hash;
  };
  struct Hash {
    using is_transparent = void;
    using is_avalanching = void;
    std::size_t operator()(const Entry* entry) const { return entry->key.hash(); }
    std::size_t operator()(const Probe& probe) const { return probe.hash; }
    std::size_t operator()(Prefetch probe) const { return probe.hash; }
  };
  struct SameKey {
    using is_transparent = void;
    bool operator()(const Entry* a, const Entry* b) const { return a == b; }
    bool operator()(const Probe& probe, const Entry* entry) const { return probe.key == entry->key; }
    bool operator()(Prefetch /*probe*/, const Entry* entry) const {
      __builtin_prefetch(entry);
      return true;
    }
  };
  using Shard = boost::unordered_flat_set<Entry*, Hash, SameKey>;

  std::size_t shardOf(std::size_t hash) const;
  Entry* lookUp(const Value& key) const;
  std::int64_t nowInMilliseconds() const { return clock_().time_since_epoch() / std::chrono::milliseconds(1); }
  void putUntil(const Value& key, Value value, std::int64_t expiresAt);
  Entry& insert(const Value& key);
  void setExpiry(Entry& entry, std::int64_t expiresAt);
  void noteChange(Entry& entry);
  void encode(Entry& entry);
  void erase(Entry& entry);
  void eraseExpired(std::size_t most);
  void release(Entry& entry);
  void shrinkIfSparse();
  void buildIndex();

  InputGroups& groups_;
  Clock clock_;
  int tasksBeforeGuess_ = 0;
  std::deque<Entry> entries_;
  std::vector<Entry*> free_;
  std::vector<Shard> shards_{1};
  Expiries expiries_;
  std::size_t live_ = 0;
  mutable Entry* lastFound_ = nullptr;  // A put mostly follows a get of the same key.

  /// The rounds are 1 and 2 in turn. The frozen changes are those of the other round.
  std::uint8_t round_ = 1;
  std::deque<Entry*> changed_;
  std::deque<Entry*> frozen_;
  EncodedChanges encoded_;
};

}  // namespace teacup
