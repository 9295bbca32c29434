#pragma once

#include <teacup/values/value.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace teacup {
namespace detail {

/// Gives a large table huge pages where the system has them. Its look-ups are spread over all of its memory, and
/// with small pages many of them would first have to wait for the address to be translated.
void* allocateTable(std::size_t bytes);
void freeTable(void* memory, std::size_t bytes) noexcept;

template <class T>
struct TableAllocator {
  using value_type = T;

  TableAllocator() = default;
  template <class Other>
  TableAllocator(const TableAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocateTable(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept { freeTable(memory, count * sizeof(T)); }
  bool operator==(const TableAllocator&) const = default;
};

}  // namespace detail

/// A hash table from values to small things, such as counts. A key that is a number, or a string of up to 22 bytes,
/// lies in its slot beside its `T`, so most look-ups touch one line of the cache.
///
/// Keys can only be removed all at once. Adding a key may move the entries.
template <class T>
class ValueTable {
 public:
  ValueTable() = default;
  ValueTable(const ValueTable&) = default;
  /// The other table is left empty, which takes memory.
  ValueTable(ValueTable&& other) { swap(other); }  // NOLINT(performance-noexcept-move-constructor)
  ValueTable& operator=(ValueTable other) noexcept {
    swap(other);
    return *this;
  }
  ~ValueTable() = default;

  /// Returns the key's entry, which starts as `T()`.
  [[gnu::always_inline]] T& operator[](const Value& key) { return entryOf(key, key.hash()); }
  /// Calls `change` with the index of each key and its entry, in the order of the keys. That is much faster than
  /// operator[] for each, since the look-ups wait for memory all at once. The keys must not lie in the table.
  template <class Change>
  void update(std::span<const Value> keys, const Change& change) {
    constexpr std::size_t kAtOnce = 128;
    std::array<std::size_t, kAtOnce> hashes;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t first = 0; first < keys.size(); first += kAtOnce) {
      const std::size_t count = std::min(kAtOnce, keys.size() - first);
      for (std::size_t i = 0; i < count; ++i) {
        hashes[i] = keys[first + i].hash();
        __builtin_prefetch(&slots_[placeOf(hashes[i])]);
      }
      for (std::size_t i = 0; i < count; ++i) change(first + i, entryOf(keys[first + i], hashes[i]));
    }
  }

  /// Returns null if the table lacks the key.
  [[gnu::always_inline]] T* find(const Value& key) { return find(key, key.hash()); }
  /// Finds a key that is a string, without the copy that a Value makes of a long one.
  T* findString(std::string_view key) {
    if (key.size() <= Value::kInlineBytes) return find(key);
    for (std::size_t place = placeOf(Value::hashOf(key));; place = after(place)) {
      Slot& slot = slots_[place];
      if (slot.key.is(Value::Type::String) && slot.key.asString() == key) return &slot.entry;
      if (slot.key.isNull()) return nullptr;
    }
  }

  std::size_t size() const { return size_; }
  /// Calls `visit` with each key and its entry, in no fixed order.
  template <class Visit>
  void forEach(const Visit& visit) const {
    if (hasNull_) visit(Value(), ofNull_);
    for (const Slot& slot : slots_) {
      if (!slot.key.isNull()) visit(slot.key, slot.entry);
    }
  }
  /// Removes all keys. The table keeps its memory, unless they have used little of it.
  void clear() {
    constexpr std::size_t kSparse = 32;
    const bool isSparse = slots_.size() > kSparse * (size_ + kFewestSlots);
    if (isSparse) {
      *this = ValueTable();
      return;
    }
    for (Slot& slot : slots_) slot = Slot();
    size_ = 0;
    hasNull_ = false;
    ofNull_ = T();
  }

 private:
  /// A slot is free while its key is null.
  struct Slot {
    Value key;
    T entry = T();
  };
  using Slots = std::vector<Slot, detail::TableAllocator<Slot>>;
  static constexpr std::size_t kFewestSlots = 16;

  std::size_t placeOf(std::size_t hash) const { return hash & lastPlace_; }
  std::size_t after(std::size_t place) const { return (place + 1) & lastPlace_; }

  [[gnu::always_inline]] T* find(const Value& key, std::size_t hash) {
    if (key.isNull()) [[unlikely]] {
      return hasNull_ ? &ofNull_ : nullptr;
    }
    for (std::size_t place = placeOf(hash);; place = after(place)) {
      Slot& slot = slots_[place];
      if (key == slot.key) [[likely]] {
        return &slot.entry;
      }
      if (slot.key.isNull()) return nullptr;
    }
  }
  [[gnu::always_inline]] T& entryOf(const Value& key, std::size_t hash) {
    T* found = find(key, hash);
    return found != nullptr ? *found : insert(key);
  }

  Slot& freeSlotFor(const Value& key) {
    std::size_t place = placeOf(key.hash());
    while (!slots_[place].key.isNull()) place = after(place);
    return slots_[place];
  }
  void swap(ValueTable& other) noexcept {
    slots_.swap(other.slots_);
    std::swap(lastPlace_, other.lastPlace_);
    std::swap(size_, other.size_);
    std::swap(hasNull_, other.hasNull_);
    std::swap(ofNull_, other.ofNull_);
  }
  // It takes a copy of the key, which may be one of the entries that growing moves.
  [[gnu::noinline]] T& insert(Value key) {
    if (2 * size_ >= slots_.size()) grow();
    ++size_;
    if (key.isNull()) {
      hasNull_ = true;
      return ofNull_;
    }
    Slot& slot = freeSlotFor(key);
    slot.key = std::move(key);
    return slot.entry;
  }
  void grow() {
    Slots before(2 * slots_.size());
    before.swap(slots_);
    lastPlace_ = slots_.size() - 1;
    for (Slot& slot : before) {
      if (slot.key.isNull()) continue;
      Slot& free = freeSlotFor(slot.key);
      free = std::move(slot);
    }
  }

  Slots slots_ = Slots(kFewestSlots);
  std::size_t lastPlace_ = kFewestSlots - 1;
  std::size_t size_ = 0;
  bool hasNull_ = false;
  T ofNull_ = T();
};

}  // namespace teacup
