#include "state/keyed_table.hpp"

#include <teacup/errors.hpp>

namespace teacup {
namespace {

constexpr std::size_t kShards = 256;
/// A table with fewer entries has one shard, and keeps the memory of removed entries for new ones.
constexpr std::size_t kSmallTable = 16'384;

}  // namespace

// The curve gives the last shard twice the keys of the first. Shards of one size would all grow at the same moment.
std::size_t KeyedTable::shardOf(std::size_t hash) const {
  constexpr std::size_t kOne = 1 << 16;
  const std::size_t fraction = hash >> 8 & (kOne - 1);
  const std::size_t curved = fraction * (4 * kOne - fraction) / 3;
  return curved * shards_.size() / (kOne * kOne);
}

[[gnu::flatten]] KeyedTable::Entry* KeyedTable::lookUp(const Value& key) const {
  if (lastFound_ != nullptr && lastFound_->key == key) return lastFound_;
  if (tasksBeforeGuess_ != 0) [[unlikely]] {
    groups_.requireOwn(key, tasksBeforeGuess_);
  }
  const std::size_t hash = key.hash();
  const Shard& shard = shards_[shardOf(hash)];
  const auto found = shard.find(Probe{key, hash});
  lastFound_ = found != shard.end() ? *found : nullptr;
  return lastFound_;
}

const Value* KeyedTable::find(const Value& key) const {
  const Entry* entry = lookUp(key);
  if (entry == nullptr || !entry->isLive) return nullptr;
  if (entry->expires && entry->expiry->first <= nowInMilliseconds()) return nullptr;
  return &entry->value;
}

[[gnu::flatten]] void KeyedTable::prefetch(std::span<const Tuple> inputs) const {
  if (live_ < kSmallTable) return;
  const std::optional<std::size_t> place = groups_.placeOfKeyIn(inputs.front());
  if (!place) return;
  for (const Tuple& input : inputs) {
    const std::size_t hash = input.getValues()[*place].hash();
    [[maybe_unused]] const volatile bool isThere = shards_[shardOf(hash)].contains(Prefetch{hash});
  }
}

KeyGroup KeyedTable::groupOf(const Value& key) const {
  const Entry* entry = lookUp(key);
  return entry != nullptr && entry->isLive ? entry->group() : KeyGroup();
}

// An entry that has expired is hidden at once, and removed by the next checkpoint at the latest.
std::size_t KeyedTable::size() const {
  if (expiries_.empty()) return live_;
  const auto expired = std::distance(expiries_.begin(), expiries_.upper_bound(nowInMilliseconds()));
  return live_ - static_cast<std::size_t>(expired);
}

void KeyedTable::forEach(const std::function<void(const Value&, const Value&)>& visit) const {
  forEachWhile([&visit](const Value& key, const Value& value) {
    visit(key, value);
    return true;
  });
}

void KeyedTable::forEachWhile(const std::function<bool(const Value&, const Value&)>& visit) const {
  const std::int64_t now = expiries_.empty() ? 0 : nowInMilliseconds();
  for (const Entry& entry : entries_) {
    const bool hasExpired = entry.expires && entry.expiry->first <= now;
    if (!entry.isLive || hasExpired) continue;
    const bool goesOn = visit(entry.key, entry.value);
    if (!goesOn) return;
  }
}

void KeyedTable::put(const Value& key, Value value, std::chrono::milliseconds timeToLive) {
  if (timeToLive.count() <= 0) throw UsageError("a time to live must be positive");
  if (onTimeToLive) onTimeToLive(timeToLive);
  const std::int64_t now = nowInMilliseconds();
  putUntil(key, std::move(value), now + std::min(timeToLive.count(), kNoExpiry - now));
}

void KeyedTable::putUntil(const Value& key, Value value, std::int64_t expiresAt) {
  if (key.holdsOpaque() || value.holdsOpaque()) throw Error("a state cannot hold an opaque object");
  if (onChange) onChange(key, &value);
  Entry* found = lookUp(key);
  Entry& entry = found != nullptr ? *found : insert(key);
  noteChange(entry);

  const KeyGroup group = groups_.current();
  if (!entry.isLive || entry.groupKind == KeyGroup::Kind::Unknown) {
    entry.hash = group.hash;
    entry.groupKind = group.kind;
  } else if (group.isHashed() && group.hash != entry.hash) {
    entry.groupKind = KeyGroup::Kind::Several;
  }
  if (!entry.isLive) ++live_;
  entry.isLive = true;
  entry.value = std::move(value);
  if (entry.expires || expiresAt != kNoExpiry) {
    setExpiry(entry, expiresAt);
    eraseExpired(2);  // That outpaces the puts, so keys that live less than a checkpoint's interval do not pile up.
  }
  shrinkIfSparse();
}

void KeyedTable::remove(const Value& key) {
  Entry* entry = lookUp(key);
  if (entry == nullptr || !entry->isLive) return;
  if (onChange) onChange(key, nullptr);
  erase(*entry);
  shrinkIfSparse();
}

KeyedTable::Entry& KeyedTable::insert(const Value& key) {
  if (shards_.size() == 1 && entries_.size() >= kSmallTable) buildIndex();
  Entry* entry = nullptr;
  if (free_.empty()) {
    entry = &entries_.emplace_back();
  } else {
    entry = free_.back();
    free_.pop_back();
  }
  entry->key = key;
  shards_[shardOf(key.hash())].insert(entry);
  lastFound_ = entry;
  return *entry;
}

void KeyedTable::setExpiry(Entry& entry, std::int64_t expiresAt) {
  if (entry.expires && entry.expiry->first == expiresAt) return;
  if (entry.expires) expiries_.erase(entry.expiry);
  entry.expires = expiresAt != kNoExpiry;
  if (entry.expires) entry.expiry = expiries_.emplace_hint(expiries_.end(), expiresAt, &entry);
}

// Call it before the entry changes.
void KeyedTable::noteChange(Entry& entry) {
  if (entry.changedIn == round_) return;
  if (entry.changedIn != 0) encode(entry);
  entry.changedIn = round_;
  changed_.push_back(&entry);
}

void KeyedTable::erase(Entry& entry) {
  noteChange(entry);
  setExpiry(entry, kNoExpiry);
  entry.value = {};
  entry.isLive = false;
  --live_;
  if (!entry.isStored) release(entry);
}

// The entry may stay in a list of changes, where it stands for no change until it is used again.
void KeyedTable::release(Entry& entry) {
  shards_[shardOf(entry.key.hash())].erase(&entry);
  entry.key = {};
  free_.push_back(&entry);
  lastFound_ = nullptr;
}

void KeyedTable::eraseExpired(std::size_t most) {
  const std::int64_t now = expiries_.empty() ? 0 : nowInMilliseconds();
  for (; most > 0 && !expiries_.empty() && expiries_.begin()->first <= now; --most)
    erase(*expiries_.begin()->second);
}

void KeyedTable::freeze() {
  eraseExpired(SIZE_MAX);
  frozen_.swap(changed_);
  round_ = round_ == 1 ? 2 : 1;
}

bool KeyedTable::encodeFrozen(std::size_t most) {
  for (; most > 0 && !frozen_.empty(); --most) {
    Entry& entry = *frozen_.front();
    frozen_.pop_front();
    if (entry.changedIn == round_) continue;  // It was encoded when it changed again.
    const bool isRemoval = entry.isStored && !entry.isLive;
    encode(entry);
    entry.changedIn = 0;
    if (isRemoval) release(entry);
  }
  return frozen_.empty();
}

void KeyedTable::encode(Entry& entry) {
  if (entry.isLive) {
    const auto expiresAt = entry.expires ? std::optional(entry.expiry->first) : std::nullopt;
    encoded_.put(entry.key, entry.value, entry.group(), expiresAt);
  } else if (entry.isStored) {
    encoded_.remove(entry.key);
  }
  entry.isStored = entry.isLive;
}

// This moves the entries, so it may run only at the end of a change, when no pointer from find() is valid.
void KeyedTable::shrinkIfSparse() {
  if (free_.size() < kSmallTable || free_.size() < entries_.size() / 4 * 3 || !frozen_.empty()) return;
  std::deque<Entry> kept;
  changed_.clear();
  for (Entry& old : entries_) {
    if (!old.isLive && !old.isStored) continue;
    Entry& entry = kept.emplace_back(std::move(old));
    if (entry.expires) entry.expiry->second = &entry;
    if (entry.changedIn != 0) changed_.push_back(&entry);
  }
  entries_.swap(kept);
  free_ = std::vector<Entry*>();
  buildIndex();
}

void KeyedTable::buildIndex() {
  lastFound_ = nullptr;
  shards_ = std::vector<Shard>(entries_.size() < kSmallTable ? 1 : kShards);
  std::vector<std::size_t> sizes(shards_.size());
  for (const Entry& entry : entries_) ++sizes[shardOf(entry.key.hash())];
  for (std::size_t shard = 0; shard < sizes.size(); ++shard) shards_[shard].reserve(sizes[shard]);
  for (Entry& entry : entries_) {
    if (entry.isLive || entry.isStored) shards_[shardOf(entry.key.hash())].insert(&entry);
  }
}

void KeyedTable::restore(const std::function<void(const EntryVisitor&)>& load) {
  entries_.clear();
  free_.clear();
  expiries_.clear();
  changed_.clear();
  frozen_.clear();
  encoded_ = EncodedChanges();
  live_ = 0;
  buildIndex();  // If the load throws, the index must not point to the entries that have gone.
  load([this](std::string_view key, std::string_view content) {
    StoredEntry stored = StoredEntry::decode(key, content);
    Entry& entry = entries_.emplace_back();
    entry.key = std::move(stored.key);
    entry.value = std::move(stored.value);
    entry.hash = stored.group.hash;
    entry.groupKind = stored.group.kind;
    entry.isLive = true;
    entry.isStored = true;
    ++live_;
    if (stored.expiresAt) setExpiry(entry, *stored.expiresAt);
  });
  buildIndex();
}

}  // namespace teacup
