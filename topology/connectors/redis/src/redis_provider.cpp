#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <charconv>
#include <iostream>
#include <random>
#include <thread>

#include "connection.hpp"
#include "state/provider_extension.hpp"

namespace teacup::connectors {
namespace {

std::string encoded(const Value& value) {
  const Bytes cbor = toCbor(value);
  return {cbor.begin(), cbor.end()};
}
Value decoded(std::string_view cbor) {
  return parseCbor({reinterpret_cast<const std::uint8_t*>(cbor.data()), cbor.size()});
}

/// docs/state.md describes the format. Each write has a number and a random name, which are stored with it. They
/// show whether a write whose answer was lost has happened, whether the server has forgotten one, and whether
/// another program writes too.
class RedisProvider final : public StateProvider {
 public:
  explicit RedisProvider(RedisSettings settings)
      : settings_(std::move(settings)), headKey_(settings_.prefix + ":checkpoint") {}

  bool isDurable() const override { return true; }

  Commit open() override {
    Head head;
    // A server that was never reached is more likely a wrong address than one that is restarting.
    constexpr std::chrono::milliseconds kFirstPatience{2000};
    const auto patience = hasReached_ ? settings_.patience : std::min(settings_.patience, kFirstPatience);
    withConnection(patience, [&] {
      head = readHead();
      if (!hasReached_) warnUnlessDurable();
    });
    hasReached_ = true;
    if (head.contains("version") && numberIn(head, "version") > kVersion) {
      refuse(text::cat("has format version ", head["version"], ", but this Teacup reads up to version ", kVersion));
    }
    if (!head.empty() && !head.contains("version")) refuse("is not Teacup's");
    head_ = std::move(head);
    Commit last{head_.empty() ? -1 : numberIn(head_, "txid")};
    for (const auto& [field, value] : head_) {
      if (field.starts_with(kTasksOf)) {
        last.shape[field.substr(kTasksOf.size())] = static_cast<int>(numberIn(head_, field));
      }
    }
    return last;
  }

  void close() override { connection_.reset(); }

  void load(const StateOwner& owner, const std::function<void(Value, Value)>& add) override {
    const std::string key = keyOf(owner);
    if (!head_.contains(text::cat(kHas, key))) return;
    std::map<std::string, std::string> entries;  // A scan may give one twice.
    withConnection(settings_.patience, [&] {
      entries.clear();
      std::string cursor = "0";
      do {
        const RedisConnection::Reply page = connection_->call({"HSCAN", key, cursor, "COUNT", "10000"});
        cursor = RedisConnection::textOf(*page->element[0]);
        addPairs(*page->element[1], entries);
      } while (cursor != "0");
      requireUnchanged(readHead());
    });
    if (entries.erase("") == 0) {
      refuse(text::cat("has lost the key ", text::quote(key), ", which was deleted or evicted"));
    }
    for (const auto& [field, value] : entries) add(decoded(field), decoded(value));
  }

  void commit(const Commit& commit, const StateChanges& changes) override {
    std::random_device chance;
    Head update{{"version", std::to_string(kVersion)},
                {"txid", std::to_string(commit.txid)},
                {"writes", std::to_string(head_.empty() ? 1 : numberIn(head_, "writes") + 1)},
                {"write", text::cat(chance(), "-", chance())}};
    for (const auto& [component, tasks] : commit.shape) {
      update[text::cat(kTasksOf, component)] = std::to_string(tasks);
    }
    for (const auto& [owner, changed] : changes) {
      if (!changed.empty()) update[text::cat(kHas, keyOf(owner))] = "1";
    }
    withConnection(settings_.patience, [&] {
      bool isCommitted = false;
      while (!isCommitted) isCommitted = tryCommit(update, changes);
    });
    update.merge(head_);
    head_ = std::move(update);
  }

 private:
  using Head = std::map<std::string, std::string>;
  static constexpr std::int64_t kVersion = 1;
  static constexpr std::string_view kTasksOf = "tasks:";
  static constexpr std::string_view kHas = "has:";

  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(text::cat("the state ", text::quote(settings_.prefix), " in ", RedisConnection::nameOf(settings_),
                          " ", problem));
  }
  std::string keyOf(const StateOwner& owner) const {
    return text::cat(settings_.prefix, ":entries:", owner.taskIndex, ":", owner.component);
  }
  std::int64_t numberIn(const Head& head, const std::string& field) const {
    const std::string digits = head.contains(field) ? head.at(field) : "";
    std::int64_t number = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc()) {
      refuse(text::cat("is damaged: it has no number for ", text::quote(field)));
    }
    return number;
  }
  static void addPairs(const redisReply& list, Head& to) {
    for (std::size_t i = 0; i + 1 < list.elements; i += 2) {
      to[std::string(RedisConnection::textOf(*list.element[i]))] = RedisConnection::textOf(*list.element[i + 1]);
    }
  }
  Head readHead() {
    Head head;
    addPairs(*connection_->call({"HGETALL", headKey_}), head);
    return head;
  }

  void withConnection(std::chrono::milliseconds patience, const std::function<void()>& work) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (true) {
      try {
        if (!connection_) connection_.emplace(settings_);
        work();
        return;
      } catch (const RedisUnavailable&) {
        connection_.reset();
        if (std::chrono::steady_clock::now() >= deadline) throw;
      } catch (...) {
        connection_.reset();  // It may be inside a transaction.
        throw;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  void warnUnlessDurable() {
    try {
      const RedisConnection::Reply answer = connection_->call({"CONFIG", "GET", "append*"});
      Head config;
      addPairs(*answer, config);
      if (config["appendonly"] == "yes" && config["appendfsync"] == "always") return;
      std::cerr << text::cat("teacup warning: ", RedisConnection::nameOf(settings_),
                             " may lose commits when it stops: set appendonly yes and appendfsync always\n");
    } catch (const RedisUnavailable&) {
      throw;
    } catch (const Error&) {  // A managed server does not tell.
      return;
    }
  }

  void requireUnchanged(const Head& found) const {
    if (found == head_) return;
    const auto writesOf = [this](const Head& head) { return head.empty() ? 0 : numberIn(head, "writes"); };
    refuse(writesOf(found) < writesOf(head_)
               ? "has lost commits, as a server does that restarts without appendfsync always"
               : "is in use by another process or topology");
  }

  // Returns false if a key has changed between the look and the write. Redis does not undo a transaction of which
  // one command fails, so the types are checked first.
  bool tryCommit(const Head& update, const StateChanges& changes) {
    connection_->call({"WATCH", headKey_});
    const Head found = readHead();
    if (found.contains("write") && found.at("write") == update.at("write")) {
      connection_->call({"UNWATCH"});
      return true;
    }
    requireUnchanged(found);
    for (const auto& [owner, changed] : changes) {
      if (changed.empty()) continue;
      const std::string key = keyOf(owner);
      connection_->send({"WATCH", key});
      connection_->send({"TYPE", key});
      connection_->receive();
      const std::string_view expected = head_.contains(text::cat(kHas, key)) ? "hash" : "none";
      if (RedisConnection::textOf(*connection_->receive()) != expected) {
        refuse(text::cat("is damaged: the key ", text::quote(key), " was changed, deleted or evicted"));
      }
    }
    connection_->call({"MULTI"});
    for (const auto& [owner, changed] : changes) queueChanges(keyOf(owner), changed);
    RedisConnection::Command head{"HSET", headKey_};
    for (const auto& [field, value] : update) head.insert(head.end(), {field, value});
    connection_->call(head);
    return connection_->call({"EXEC"})->type == REDIS_REPLY_ARRAY;
  }

  // The field "" keeps the hash from vanishing with its last entry.
  void queueChanges(const std::string& key, std::span<const StateChange> changes) {
    constexpr std::size_t kAtOnce = 4096;
    while (!changes.empty()) {
      std::vector<std::string> puts{"HSET", key, "", ""};
      std::vector<std::string> removals{"HDEL", key};
      const std::size_t taken = std::min(changes.size(), kAtOnce);
      for (const auto& [field, value] : changes.first(taken)) {
        if (value) {
          puts.push_back(encoded(field));
          puts.push_back(encoded(*value));
        } else {
          removals.push_back(encoded(field));
        }
      }
      if (removals.size() > 2) connection_->call({removals.begin(), removals.end()});
      connection_->call({puts.begin(), puts.end()});
      changes = changes.subspan(taken);
    }
  }

  RedisSettings settings_;
  std::string headKey_;
  std::optional<RedisConnection> connection_;
  Head head_;  // This provider has last read or written this head.
  bool hasReached_ = false;
};

std::shared_ptr<StateProvider> providerFromConfig(const std::string& setting, const std::string& topology) {
  RedisSettings settings = RedisSettings::parse(setting);
  if (settings.prefix.empty()) settings.prefix = "teacup:" + topology;
  return redisStateProvider(std::move(settings));
}

}  // namespace

std::shared_ptr<StateProvider> redisStateProvider(RedisSettings settings) {
  if (settings.prefix.empty()) throw Error("the state in Redis needs a prefix for its keys");
  return std::make_shared<RedisProvider>(std::move(settings));
}

}  // namespace teacup::connectors

extern "C" const teacup::ProviderExtension* teacup::teacupRedisExtension() {
  static constexpr ProviderExtension kExtension{connectors::providerFromConfig};
  return &kExtension;
}
