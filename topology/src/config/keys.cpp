#include <teacup/config/keys.hpp>
#include <teacup/limits.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <array>

#include "secrets.hpp"

namespace teacup::keys {
namespace {

struct Rule {
  Key key;
  Value::Type type;
  Value fallback = {};
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::vector<std::string> choices = {};
};

Rule flag(Key key, Value fallback) { return {key, Value::Type::Bool, std::move(fallback)}; }
Rule number(Key key, Value fallback, std::int64_t least, std::int64_t most = INT32_MAX) {
  return {key, Value::Type::Long, std::move(fallback), least, most};
}
Rule choice(Key key, Value fallback, std::vector<std::string> choices) {
  return {key, Value::Type::String, std::move(fallback), 0, 0, std::move(choices)};
}

constexpr std::int64_t kLargestStackKib = 1 << 20;

/// A task's stack is by default as deep as the main thread's.
std::int64_t defaultStackKib() {
  constexpr std::int64_t kUsual = 8192;
  rlimit stack{};
  if (::getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_cur == RLIM_INFINITY) return kUsual;
  return std::clamp(static_cast<std::int64_t>(stack.rlim_cur >> 10), kUsual, kLargestStackKib);
}

const std::vector<Rule>& rules() {
  static const std::vector<Rule> kRules = {
      {kName, Value::Type::String},
      flag(kDebug, false),
      number(kWorkers, 1, 1, limits::kWorkers),
      number(kAckers, {}, 0, limits::kExecutors),
      number(kTasks, {}, 1, limits::kTasks),
      number(kMaxTaskParallelism, {}, 1),
      number(kMaxSpoutPending, {}, 1),
      number(kMessageTimeout, 30, 1),
      flag(kEnableTimeouts, true),
      number(kTickFrequency, {}, 1),
      number(kReceiveBuffer, 4096, 1),
      number(kSpoutWait, 1, 1),
      flag(kAlwaysSerialize, false),
      flag(kHotDeploy, false),
      flag(kUpgrade, false),
      number(kUpgradeWorkerCount, {}, 1),
      {kUpgradeComponent, Value::Type::String},
      {kUpgradeWorkers, Value::Type::List},
      number(kUpgradeTtl, 86'400'000, 1),
      number(kCheckpointInterval, 1000, 1),
      choice(kStateProvider, {},
             {"memory", "sqlite", "redis", "org.apache.storm.state.InMemoryKeyValueStateProvider",
              "org.apache.storm.redis.state.RedisKeyValueStateProvider"}),
      {kStateProviderConfig, Value::Type::String},
      {kEnvironment, Value::Type::Map},
      flag(kShellLockstep, false),
      flag(kShellEndOfInput, false),
      number(kShellMaxPending, 100, 1),
      number(kSubprocessTimeout, 30, 1),
      number(kShutdownGrace, 3, 0),
      {kNimbusSeeds, Value::Type::List},
      number(kNimbusPort, 6627, 1, 65535),
      number(kNimbusRetries, 3, 0, 100),
      number(kNimbusRetryInterval, 500, 0),
      number(kNimbusTimeout, 20'000, 1),
      number("teacup.storm.leader.wait.secs", {}, 0),
      number("teacup.storm.java.version", {}, 17),
      number(kThreads, {}, 1, 1024),
      flag(kDedicatedThread, false),
      choice(kGuarantee, "at-least-once", {"at-least-once", "exactly-once"}),
      flag(kBarriers, {}),
      number(kIdleTimeout, 5000, 1),
      flag(kFiniteSource, false),
      number(kWindowMemory, 512, 1),
      flag(kKeepOpenWindows, false),
      number(kStackSize, defaultStackKib(), 64, kLargestStackKib),
      number(kQueueSize, 16384, 1),
      flag(kChaining, true),
      number(kEmitCap, 100'000, 1),
      number(kCycleLimit, 1'000'000, 1),
      number(kWatchdog, 2000, 0),
      choice(kOnError, "fail", {"fail", "restart"}),
      choice(kLogLevel, "warn", {"debug", "info", "warn", "error", "off"}),
      flag(kDryRun, false),
      flag(kMeasureWork, false),
      number(kPredictCores, {}, 1),
      number(kPredictRate, {}, 1),
      {kPredictExecutors, Value::Type::Map},
      {kPredictCosts, Value::Type::Map},
      {kPredictWaits, Value::Type::Map},
      {kPredictFanOuts, Value::Type::Map},
      {kPredictCrossingCost, Value::Type::String, "1us"},
      {kPredictCrossingDelay, Value::Type::String, "500us"},
      number(kPredictRun, 2000, 1),
      flag(kExplain, {}),
      number(kExplainLimit, 100'000, 100),
      {kStormResources, Value::Type::List},
      {kStormLibraries, Value::Type::List},
  };
  return kRules;
}

const Rule* ruleFor(Key key) {
  for (const Rule& rule : rules()) {
    if (rule.key == key) return &rule;
  }
  return nullptr;
}

bool isStormKey(Key key) {
  constexpr std::array kFamilies = {"topology.", "storm.", "nimbus.", "supervisor.",
                                    "worker.",   "drpc.",  "ui.",     "logviewer."};
  return std::ranges::any_of(kFamilies, [&](Key family) { return key.starts_with(family); });
}

std::string unmetDemand(const Rule& rule, const Value& value) {
  if (rule.type == Value::Type::Long) {
    const bool fits = value.is(rule.type) && value.asLong() >= rule.least && value.asLong() <= rule.most;
    return fits ? "" : text::cat("an integer from ", rule.least, " to ", rule.most);
  }
  if (rule.type == Value::Type::List) {
    const auto isString = [](const Value& item) { return item.is(Value::Type::String); };
    return value.is(rule.type) && std::ranges::all_of(value.asList(), isString) ? "" : "a list of strings";
  }
  if (!rule.choices.empty()) {
    const bool listed = value.is(rule.type) && std::ranges::count(rule.choices, value.asString()) != 0;
    return listed ? "" : "one of " + text::list(rule.choices);
  }
  return value.is(rule.type) ? "" : std::string(describe(rule.type));
}

}  // namespace

std::vector<std::string> all() {
  std::vector<std::string> names;
  for (const Rule& rule : rules()) names.emplace_back(rule.key);
  return names;
}

Config defaults() {
  Config conf;
  for (const Rule& rule : rules()) {
    if (!rule.fallback.isNull()) conf.put(rule.key, rule.fallback);
  }
  return conf;
}

Value setting(const Config& conf, Key key) {
  if (const Value& value = conf.get(key); !value.isNull()) return value;
  const Rule* rule = ruleFor(key);
  return rule == nullptr ? Value() : rule->fallback;
}

std::string problemWith(Key key, const Value& value) {
  if (!text::isUtf8(key)) {
    return text::cat("config key ", text::quote(key), " is not UTF-8, so JSON cannot hold it");
  }
  if (const std::string obstacle = jsonObstacle(value); !obstacle.empty()) {
    return text::cat("config key ", text::quote(key), " holds ", obstacle, ", which JSON cannot hold");
  }
  const Rule* rule = ruleFor(key);
  if (rule == nullptr || value.isNull()) return "";
  const std::string demand = unmetDemand(*rule, value);
  if (demand.empty()) return "";
  return text::cat("config key ", text::quote(key), " must be ", demand, ", but is ",
                   withoutSecrets(key, value).toString(80));
}

std::string warningAbout(Key key) {
  if (ruleFor(key) != nullptr) return "";
  const std::string hint = text::didYouMean(key, all());
  if (!hint.empty() || key.starts_with("teacup.")) {
    return text::cat("config key ", text::quote(key), " is unknown", hint);
  }
  return isStormKey(key) ? text::cat("config key ", text::quote(key), " is Storm's, and Teacup ignores it") : "";
}

std::vector<std::string> warningsAbout(const std::vector<std::string>& given) {
  std::vector<std::string> warnings;
  std::vector<std::string> ignored;
  for (const std::string& key : given) {
    std::string warning = warningAbout(key);
    if (warning.empty()) continue;
    if (warning.ends_with("ignores it")) {
      ignored.push_back(key);
    } else {
      warnings.push_back(std::move(warning));
    }
  }
  if (ignored.size() == 1) warnings.push_back(warningAbout(ignored[0]));
  if (ignored.size() > 1) {
    warnings.push_back(text::cat(
        ignored.size(), " config keys are Storm's, and Teacup ignores them: ", listOf(ignored).toString(300)));
  }
  return warnings;
}

}  // namespace teacup::keys
