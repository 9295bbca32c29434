#pragma once

#include <teacup/values/value.hpp>

#include <utility>

namespace teacup {

/// A map from key to Value. Storm's keys mean what they mean in Storm; Teacup's own start with "teacup.".
class Config {
 public:
  Config() = default;
  ///@{
  /// From keys and their values.
  Config(std::initializer_list<ValueMap::value_type> entries) : entries_(entries) {}
  explicit Config(ValueMap entries) : entries_(std::move(entries)) {}
  ///@}

  /// Sets a key, in place of any earlier value.
  Config& put(std::string_view key, Value value);
  /// The other's entries win.
  Config& putAll(const Config& other);
  /// Does nothing if there is no such key.
  void remove(std::string_view key) { entries_.erase(std::string(key)); }
  /// Whether the key is set, be it to null.
  bool contains(std::string_view key) const { return entries_.contains(key); }
  /// Null if the key is missing.
  const Value& get(std::string_view key) const;
  /// `fallback` if the key is missing or null.
  Value get(std::string_view key, const Value& fallback) const { return get(key).isNull() ? fallback : get(key); }

  ///@{
  /// Its entries, sorted by key.
  const ValueMap& entries() const { return entries_; }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  ///@}
  /// Entry by entry.
  bool operator==(const Config&) const = default;

  ///@{
  /// Storm's setters. docs/config.md has their keys.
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
