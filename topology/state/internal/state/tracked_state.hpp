#pragma once

#include <teacup/errors.hpp>
#include <teacup/state/state_provider.hpp>
#include <teacup/state/stateful_bolt.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

namespace teacup {

/// A table that knows what has changed since the last checkpoint.
class TrackedState final : public KeyValueState {
 public:
  const Value* find(const Value& key) const override {
    const Table::value_type* found = lookUp(key);
    return found != nullptr ? &found->second.value : nullptr;
  }
  void put(const Value& key, Value value) override {
    if (key.holdsOpaque() || value.holdsOpaque()) throw Error("a state cannot hold an opaque object");
    Table::value_type* found = lookUp(key);
    if (found == nullptr) found = last_ = &*table_.try_emplace(Value(key)).first;
    found->second.value = std::move(value);
    if (!std::exchange(found->second.changed, true)) changed_.push_back(found->first);
  }
  void remove(const Value& key) override {
    const Table::value_type* found = lookUp(key);
    if (found == nullptr) return;
    if (!found->second.changed) changed_.push_back(key);
    last_ = nullptr;
    table_.erase(table_.find(key));
  }
  std::size_t size() const override { return table_.size(); }
  void forEach(const std::function<void(const Value&, const Value&)>& visit) const override {
    for (const auto& [key, entry] : table_) visit(key, entry.value);
  }

  void clear() { *this = TrackedState(); }
  /// An entry that is already committed.
  void restore(Value key, Value value) {
    last_ = nullptr;
    table_.emplace(std::move(key), Entry{std::move(value)});
  }
  std::size_t changeCount() const { return changed_.size(); }
  /// Gives `take` the key of each change, with the value or for a removal null.
  template <class Take>
  void takeChanges(const Take& take) {
    for (Value& key : changed_) {
      Table::value_type* found = lookUp(key);
      if (found != nullptr) found->second.changed = false;
      take(std::move(key), found != nullptr ? &found->second.value : nullptr);
    }
    changed_.clear();
  }

 private:
  struct Entry {
    Value value;
    bool changed = false;
  };
  using Table = boost::unordered_flat_map<Value, Entry, std::hash<Value>>;

  // A put mostly follows a get of the same key.
  Table::value_type* lookUp(const Value& key) const {
    if (last_ != nullptr && last_->first == key) return last_;
    const auto found = table_.find(key);
    return last_ = found == table_.end() ? nullptr : &*found;
  }

  mutable Table table_;
  mutable Table::value_type* last_ = nullptr;
  std::vector<Value> changed_;
};

}  // namespace teacup
