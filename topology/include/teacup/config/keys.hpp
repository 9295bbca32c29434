#pragma once

#include <teacup/config/config.hpp>

/// The config keys that Teacup reads. docs/config.md describes each.
namespace teacup::keys {

using Key = std::string_view;

///@{
/// These keys are Storm's and JStorm's.
inline constexpr Key kName = "topology.name";
inline constexpr Key kDebug = "topology.debug";
inline constexpr Key kWorkers = "topology.workers";
inline constexpr Key kAckers = "topology.acker.executors";
inline constexpr Key kTasks = "topology.tasks";
inline constexpr Key kMaxTaskParallelism = "topology.max.task.parallelism";
inline constexpr Key kMaxSpoutPending = "topology.max.spout.pending";
inline constexpr Key kMessageTimeout = "topology.message.timeout.secs";
inline constexpr Key kEnableTimeouts = "topology.enable.message.timeouts";
inline constexpr Key kTickFrequency = "topology.tick.tuple.freq.secs";
inline constexpr Key kReceiveBuffer = "topology.executor.receive.buffer.size";
inline constexpr Key kSpoutWait = "topology.sleep.spout.wait.strategy.time.ms";
inline constexpr Key kAlwaysSerialize = "topology.testing.always.try.serialize";
inline constexpr Key kHotDeploy = "topology.hot.deploy.enable";
inline constexpr Key kUpgrade = "topology.upgrade";
inline constexpr Key kUpgradeWorkerCount = "topology.upgrade.worker.num";
inline constexpr Key kUpgradeComponent = "topology.upgrade.component";
inline constexpr Key kUpgradeWorkers = "topology.upgrade.workers";
inline constexpr Key kUpgradeTtl = "topology.upgrade.ttl";
inline constexpr Key kCheckpointInterval = "topology.state.checkpoint.interval.ms";
inline constexpr Key kStateProvider = "topology.state.provider";
inline constexpr Key kStateProviderConfig = "topology.state.provider.config";
inline constexpr Key kEnvironment = "topology.environment";
inline constexpr Key kShellMaxPending = "topology.shellbolt.max.pending";
inline constexpr Key kSubprocessTimeout = "topology.subprocess.timeout.secs";
inline constexpr Key kShutdownGrace = "supervisor.worker.shutdown.sleep.secs";
inline constexpr Key kNimbusSeeds = "nimbus.seeds";
inline constexpr Key kNimbusPort = "nimbus.thrift.port";
inline constexpr Key kNimbusRetries = "storm.nimbus.retry.times";
inline constexpr Key kNimbusRetryInterval = "storm.nimbus.retry.interval.millis";
inline constexpr Key kNimbusTimeout = "storm.thrift.socket.timeout.ms";
///@}

///@{
/// These keys are Teacup's own.
inline constexpr Key kThreads = "teacup.threads";
inline constexpr Key kDedicatedThread = "teacup.dedicated.thread";
inline constexpr Key kGuarantee = "teacup.guarantee";
inline constexpr Key kBarriers = "teacup.barriers";
inline constexpr Key kIdleTimeout = "teacup.source.idle.ms";
inline constexpr Key kFiniteSource = "teacup.source.finite";
inline constexpr Key kWindowMemory = "teacup.window.memory.mib";
inline constexpr Key kKeepOpenWindows = "teacup.window.keep.open";
inline constexpr Key kStackSize = "teacup.stack.kib";
inline constexpr Key kQueueSize = "teacup.queue.kib";
inline constexpr Key kChaining = "teacup.chaining";
inline constexpr Key kEmitCap = "teacup.emit.cap";
inline constexpr Key kCycleLimit = "teacup.cycle.limit";
inline constexpr Key kWatchdog = "teacup.watchdog.ms";
inline constexpr Key kOnError = "teacup.on.error";
inline constexpr Key kLogLevel = "teacup.log.level";
inline constexpr Key kExplain = "teacup.explain";
inline constexpr Key kExplainLimit = "teacup.explain.limit";
inline constexpr Key kDryRun = "teacup.dry.run";
inline constexpr Key kMeasureWork = "teacup.measure.work";
inline constexpr Key kPredictCores = "teacup.predict.cores";
inline constexpr Key kPredictRate = "teacup.predict.rate";
inline constexpr Key kPredictExecutors = "teacup.predict.executors";
inline constexpr Key kPredictCosts = "teacup.predict.costs";
inline constexpr Key kPredictWaits = "teacup.predict.waits";
inline constexpr Key kPredictFanOuts = "teacup.predict.fanouts";
inline constexpr Key kPredictCrossingCost = "teacup.predict.crossing.cost";
inline constexpr Key kPredictCrossingDelay = "teacup.predict.crossing.delay";
inline constexpr Key kPredictRun = "teacup.predict.run.ms";
inline constexpr Key kShellLockstep = "teacup.shell.lockstep";
inline constexpr Key kShellEndOfInput = "teacup.shell.end.of.input";
inline constexpr Key kStormResources = "teacup.storm.resources";
inline constexpr Key kStormLibraries = "teacup.storm.libraries";
///@}

/// Returns every key that Teacup reads.
std::vector<std::string> all();
/// Returns the defaults, which are the lowest layer of a config.
Config defaults();
/// Returns the value in `conf`, or the key's default where it is missing or null.
Value setting(const Config& conf, Key key);

/// Returns why `value` is refused for `key`, or "". Any key may hold what JSON can hold. The keys that Teacup reads
/// have types and ranges too.
std::string problemWith(Key key, const Value& value);
/// Returns a warning for a misspelt key, or for a Storm key that Teacup ignores; otherwise "".
std::string warningAbout(Key key);
/// Returns the warnings for many keys. All the ignored keys of Storm's share one warning.
std::vector<std::string> warningsAbout(const std::vector<std::string>& given);

}  // namespace teacup::keys
