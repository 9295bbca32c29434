#pragma once

#include <teacup/values/value.hpp>

#include <utility>

namespace teacup {

/// A map from key to Value. Storm's keys mean what they mean in Storm; Teacup's own start with "teacup.".
class Config {
 public:
  Config() = default;
  Config(std::initializer_list<ValueMap::value_type> entries) : entries_(entries) {}
  explicit Config(ValueMap entries) : entries_(std::move(entries)) {}

  /// Sets a key, in place of any earlier value.
  Config& put(std::string_view key, Value value);
  /// Copies the entries of `other`, in place of any with the same keys.
  Config& putAll(const Config& other);
  /// Does nothing if there is no such key.
  void remove(std::string_view key) { entries_.erase(std::string(key)); }
  /// A key that is set to null counts as present.
  bool contains(std::string_view key) const { return entries_.contains(key); }
  /// Returns null if the key is missing.
  const Value& get(std::string_view key) const;
  /// Returns `fallback` if the key is missing or null.
  Value get(std::string_view key, const Value& fallback) const { return get(key).isNull() ? fallback : get(key); }

  ///@{
  /// The entries are sorted by key.
  const ValueMap& entries() const { return entries_; }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  ///@}
  bool operator==(const Config&) const = default;

  ///@{
  /// These are Storm's setters. docs/config.md has their keys.
  Config& setDebug(bool on);
  Config& setNumWorkers(int workers);
  Config& setNumAckers(int ackers);
  Config& setMaxSpoutPending(int trees);
  Config& setMessageTimeoutSecs(int seconds);
  Config& setMaxTaskParallelism(int tasks);
  Config& setTickTupleFreqSecs(int seconds);
  ///@}

 private:
  ValueMap entries_;
};

}  // namespace teacup
