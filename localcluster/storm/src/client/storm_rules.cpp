#include "client/storm_rules.hpp"

#include <teacup/config/keys.hpp>
#include <teacup/text.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include "secrets.hpp"

namespace teacup::storm {
namespace {
namespace rules {

using Test = std::function<bool(const Value&)>;

Test is(Value::Type type) {
  return [type](const Value& value) { return value.is(type); };
}
Test either(const Test& one, const Test& other) {
  return [=](const Value& value) { return one(value) || other(value); };
}
Test both(const Test& one, const Test& other) {
  return [=](const Value& value) { return one(value) && other(value); };
}
Test orNull(const Test& test) { return either(is(Value::Type::Null), test); }

Test listWith(const Test& item) {
  return
      [=](const Value& value) { return value.is(Value::Type::List) && std::ranges::all_of(value.asList(), item); };
}
Test mapWith(const Test& item) {
  return [=](const Value& value) {
    return value.is(Value::Type::Map) &&
           std::ranges::all_of(value.asMap(), [&](const auto& entry) { return item(entry.second); });
  };
}
/// The value must be a map that has this entry.
Test entry(std::string_view key, const Test& test) {
  return [=](const Value& value) {
    return value.is(Value::Type::Map) && value.asMap().contains(key) && test(value[key]);
  };
}
/// The value must be a map, which may lack this entry.
Test optionalEntry(std::string_view key, const Test& test) {
  return [=](const Value& value) {
    return value.is(Value::Type::Map) && (!value.asMap().contains(key) || test(value[key]));
  };
}

bool isText(const Value& value) { return value.is(Value::Type::String); }
bool isNumber(const Value& value) { return value.is(Value::Type::Long) || value.is(Value::Type::Double); }
bool isPositive(const Value& value) { return isNumber(value) && value.asDouble() > 0; }
bool isNotNegative(const Value& value) { return isNumber(value) && value.asDouble() >= 0; }
bool isFraction(const Value& value) { return isPositive(value) && value.asDouble() <= 1; }
/// The value must fit Java's int, though it may be written as 2.0.
bool isInteger(const Value& value) {
  return isNumber(value) && std::trunc(value.asDouble()) == value.asDouble() && value.asDouble() >= INT32_MIN &&
         value.asDouble() <= INT32_MAX;
}
bool isSensitivity(const Value& value) {
  return std::ranges::any_of(ValueList{"S0", "S1", "S2", "S3"}, [&](const Value& level) { return level == value; });
}

bool spellsInteger(const Value& value) {
  if (!isText(value)) return value.is(Value::Type::Long) && isInteger(value);
  std::string_view digits = value.asString();
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc() && end == digits.data() + digits.size();
}

bool isPlacementConstraint(const Value& value) {
  return value.is(Value::Type::Map) && std::ranges::all_of(value.asMap(), [](const auto& constraint) {
           const auto& [kind, given] = constraint;
           if (kind == "maxNodeCoLocationCnt") return spellsInteger(given);
           return kind == "incompatibleComponents" && (!given.is(Value::Type::List) || listWith(isText)(given));
         });
}

struct Rule {
  std::string_view demand;
  Test test;
  /// The keys are written without "topology.". A key that starts with "!" may not be null.
  std::vector<std::string_view> keys;
};

std::vector<Rule> simpleRules() {
  const Test texts = listWith(orNull(isText)), writtenWhole = both(is(Value::Type::Long), isInteger);
  // clang-format off
  return {
      {"true or false", is(Value::Type::Bool),
       {"backpressure.enable", "debug", "!disable.loadaware.messaging", "enable.message.timeouts",
        "enable.send.iconnection.metrics", "enable.v2.metrics.tick", "fall.back.on.java.serialization",
        "ras.one.component.per.worker", "ras.one.executor.per.worker", "serialized.message.size.metrics",
        "skip.missing.kryo.registrations", "testing.always.try.serialize", "!worker.nimbus.thrift.client.use.tls"}},
      {"a string", isText,
       {"backpressure.wait.strategy", "bolt.wait.strategy", "bolts.late.tuple.stream", "bolts.message.id.field.name",
        "kryo.factory", "logging.config", "multilang.log.handler", "multilang.serializer", "name",
        "!scheduler.strategy", "spout.wait.strategy", "state.provider", "state.provider.config",
        "submitter.principal", "submitter.user", "transactional.id", "tuple.serializer", "version"}},
      {"S0, S1, S2 or S3", isSensitivity, {"!logging.sensitivity"}},
      {"a list of strings", texts,
       {"auto-credentials", "auto.task.hooks", "kryo.decorators", "scheduler.favored.nodes",
        "scheduler.unfavored.nodes", "spread.components", "state.kryo.register"}},
      {"a string or a list of strings", either(isText, texts),
       {"classpath", "classpath.beginning", "groups", "readonly.groups", "readonly.users", "users",
        "worker.childopts", "worker.gc.childopts", "worker.logwriter.childopts"}},
      {"a number above 0", isPositive,
       {"!localityaware.higher.bound", "!localityaware.lower.bound", "worker.max.heap.size.mb"}},
      {"a number of 0 or more", isNotNegative,
       {"acker.cpu.pcore.percent", "acker.resources.offheap.memory.mb", "acker.resources.onheap.memory.mb",
        "!backpressure.wait.park.microsec", "!backpressure.wait.progressive.level3.sleep.millis",
        "!bolt.wait.park.microsec", "!bolt.wait.progressive.level3.sleep.millis", "component.cpu.pcore.percent",
        "component.resources.offheap.memory.mb", "component.resources.onheap.memory.mb",
        "metrics.consumer.cpu.pcore.percent", "metrics.consumer.resources.offheap.memory.mb",
        "metrics.consumer.resources.onheap.memory.mb", "!spout.wait.park.microsec",
        "!spout.wait.progressive.level3.sleep.millis"}},
      {"a 32-bit integer", isInteger,
       {"builtin.metrics.bucket.size.secs", "error.throttle.interval.secs", "tick.tuple.freq.secs",
        "worker.shared.thread.pool.size"}},
      {"a 32-bit integer above 0", both(isInteger, isPositive),
       {"!backpressure.check.millis", "bolts.tuple.timestamp.max.lag.ms", "bolts.watermark.event.interval.ms",
        "bolts.window.length.count", "bolts.window.length.duration.ms", "bolts.window.sliding.interval.count",
        "bolts.window.sliding.interval.duration.ms", "executor.receive.buffer.size", "isolate.machines",
        "max.error.report.per.interval", "max.spout.pending", "max.task.parallelism", "!message.timeout.secs",
        "!producer.batch.size", "ras.constraint.max.state.search", "ras.constraint.max.time.secs",
        "!shellbolt.max.pending", "state.checkpoint.interval.ms", "!state.synchronization.timeout.secs",
        "subprocess.timeout.secs", "transfer.batch.size", "transfer.buffer.size",
        "trident.batch.emit.interval.millis", "trident.windowing.cache.tuple.limit",
        "v2.metrics.tick.interval.seconds", "!worker.timeout.secs", "workers"}},
      {"a 32-bit integer of 0 or more", both(isInteger, isNotNegative),
       {"acker.executors", "!backpressure.wait.progressive.level1.count",
        "!backpressure.wait.progressive.level2.count", "!batch.flush.interval.millis",
        "!bolt.wait.progressive.level1.count", "!bolt.wait.progressive.level2.count", "!executor.overflow.limit",
        "priority", "ras.acker.executors.per.worker", "sleep.spout.wait.strategy.time.ms", "!spout.recvq.skips",
        "!spout.wait.progressive.level1.count", "!spout.wait.progressive.level2.count", "tasks"}},
      // Storm's validator lets more through than these, but then Nimbus fails the submission, or each worker dies.
      {"a 32-bit integer", writtenWhole, {"!max.replication.wait.time.sec", "!min.replication.count"}},
      {"a 32-bit integer of 0 or more", both(writtenWhole, isNotNegative), {"eventlogger.executors"}},
      {"a number above 0 and at most 1", isFraction, {"!stats.sample.rate"}},
  };
  // clang-format on
}

std::vector<Rule> nestedRules() {
  const Test anyMap = is(Value::Type::Map), className = orNull(isText);
  const auto plugins = [&](const Test& more) { return listWith(orNull(both(entry("class", className), more))); };
  return {
      {"a map of strings", mapWith(orNull(isText)), {"environment", "worker.metrics"}},
      {"a map of numbers", mapWith(orNull(isNumber)), {"component.resources.map"}},
      {"a map of maps", mapWith(anyMap), {"!blobstore.map"}},
      {"a list of strings and maps of strings", listWith(either(isText, mapWith(isText))), {"kryo.register"}},
      {R"(a list of maps, each with a "class" and perhaps a map of "arguments")",
       plugins(optionalEntry("arguments", orNull(anyMap))),
       {"event.logger.register"}},
      {R"(a list of maps, each with a "class" and an integer "parallelism.hint")",
       plugins(entry("parallelism.hint", orNull(isInteger))),
       {"metrics.consumer.register"}},
      {R"(a list of maps, each with a "class" and perhaps a map "filter" with its own)",
       plugins(optionalEntry("filter", optionalEntry("class", className))),
       {"metrics.reporters"}},
      {R"(a list of lists of strings, or a map of maps with "maxNodeCoLocationCnt" and "incompatibleComponents")",
       either(listWith(listWith(isText)), mapWith(isPlacementConstraint)),
       {"ras.constraints"}},
  };
}

std::vector<std::string> findBroken(const Config& conf) {
  std::vector<std::string> problems;
  for (const std::vector<Rule>& group : {simpleRules(), nestedRules()}) {
    for (const Rule& rule : group) {
      for (const std::string_view written : rule.keys) {
        const bool needsValue = written.starts_with('!');
        const std::string key = text::cat("topology.", written.substr(needsValue ? 1 : 0));
        const Value& value = conf.get(key);
        if (!conf.contains(key) || (value.isNull() && !needsValue) || rule.test(value)) continue;
        if (!keys::problemWith(key, value).empty()) continue;
        problems.push_back(text::cat("config key ", text::quote(key), " must be ", rule.demand,
                                     " on Apache Storm, but is ", withoutSecrets(conf).get(key).toString(80)));
      }
    }
  }
  return problems;
}

}  // namespace rules
}  // namespace

std::vector<std::string> findTopologySettingProblems(const Config& conf) { return rules::findBroken(conf); }

std::vector<std::string> findComponentSettingProblems(const Config& conf) {
  Config read;
  // These are the keys that Storm reads there, and for which Teacup has no rule of its own.
  for (const keys::Key key :
       {"topology.component.cpu.pcore.percent", "topology.component.resources.map",
        "topology.component.resources.offheap.memory.mb", "topology.component.resources.onheap.memory.mb",
        "topology.kryo.decorators", "topology.kryo.register", "topology.spout.wait.strategy"}) {
    if (conf.contains(key)) read.put(key, conf.get(key));
  }
  return rules::findBroken(read);
}

}  // namespace teacup::storm
