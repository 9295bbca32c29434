#include <teacup/config/config.hpp>
#include <teacup/config/keys.hpp>

namespace teacup {

Config& Config::put(std::string_view key, Value value) {
  entries_.insert_or_assign(std::string(key), std::move(value));
  return *this;
}

Config& Config::putAll(const Config& other) {
  for (const auto& [key, value] : other) entries_.insert_or_assign(key, value);
  return *this;
}

const Value& Config::get(std::string_view key) const {
  static const Value kNull;
  const auto found = entries_.find(key);
  return found == entries_.end() ? kNull : found->second;
}

Config& Config::setDebug(bool on) { return put(keys::kDebug, on); }
Config& Config::setNumWorkers(int workers) { return put(keys::kWorkers, workers); }
Config& Config::setNumAckers(int ackers) { return put(keys::kAckers, ackers); }
Config& Config::setMaxSpoutPending(int trees) { return put(keys::kMaxSpoutPending, trees); }
Config& Config::setMessageTimeoutSecs(int seconds) { return put(keys::kMessageTimeout, seconds); }
Config& Config::setMaxTaskParallelism(int tasks) { return put(keys::kMaxTaskParallelism, tasks); }
Config& Config::setTickTupleFreqSecs(int seconds) { return put(keys::kTickFrequency, seconds); }

}  // namespace teacup
