#include <teacup/testkit/scripted_run.hpp>

#include "job.hpp"
#include "played_spout.hpp"
#include "replay/scripted_spout.hpp"
#include "sources.hpp"
#include "state/marks.hpp"
#include "state/task_state.hpp"
#include "written_rows.hpp"

namespace teacup::testkit {
namespace {

class WritesHook final : public ITaskHook {
 public:
  explicit WritesHook(std::map<std::string, WrittenRows>& rows) : rows_(rows) {}
  void prepare(const Config& /*conf*/, TopologyContext& context) override {
    rows_[context.getThisComponentId()].watch(context);
  }

 private:
  std::map<std::string, WrittenRows>& rows_;
};

std::vector<Values> takeNew(const std::vector<Values>& all, std::size_t& taken) {
  std::vector<Values> fresh(all.begin() + static_cast<std::ptrdiff_t>(taken), all.end());
  taken = all.size();
  return fresh;
}

}  // namespace

struct ScriptedRun::Parts {
  Parts(StormTopology given, const ScriptOptions& options)
      : topology(std::move(given)),
        cluster(testClusterOptions({.seed = seedFromEnvironment().value_or(options.seed)})) {}

  SpoutLog& openLogOf(const std::string& spout) {
    const auto found = logs.find(spout);
    if (found == logs.end()) {
      throw Error(text::cat("the test plays no spout ", text::quote(spout), ", only ",
                            text::list(text::keysOf(logs)), text::didYouMean(spout, text::keysOf(logs))));
    }
    if (found->second->hasEnded) throw Error("the input has ended");
    return *found->second;
  }
  void addWatermark(const std::string& spout, std::int64_t time) {
    SpoutLog& log = openLogOf(spout);
    if (!log.hasScriptedWatermarks) throw Error("with watermarksFromRecords, only the records move the watermark");
    std::int64_t& latest = watermarks.try_emplace(spout, time).first->second;
    if (time < latest) {
      throw Error(
          text::cat("the watermark of ", text::quote(spout), " cannot go back from ", latest, " to ", time));
    }
    latest = time;
    log.entries.push_back({.stream = "", .values = {}, .watermark = time});
    log.wake();
  }
  const ComponentSpec& specOf(const std::string& id) const {
    if (const ComponentSpec* spec = topology.find(id)) return *spec;
    throw Error(text::cat("the topology has no component ", text::quote(id),
                          text::didYouMean(id, topology.componentIds())));
  }

  const std::string name{kTestName};
  StormTopology topology;
  std::map<std::string, std::shared_ptr<SpoutLog>> logs;
  std::map<std::string, std::int64_t> watermarks;
  std::map<std::string, WrittenRows> written;
  std::map<GlobalStreamId, std::size_t> tuplesTaken;
  std::map<std::string, std::size_t> rowsTaken;
  /// It comes last, so that its tasks end before what they use.
  LocalCluster cluster;
};

ScriptedRun::ScriptedRun(const StormTopology& topology, const ScriptOptions& options)
    : parts_(std::make_unique<Parts>(topology, options)) {
  for (auto& [id, spout] : parts_->topology.spouts) {
    if (isSystemId(id) || !spout.traits.onlyLocal.empty()) continue;
    const auto log = std::make_shared<SpoutLog>();
    log->hasScriptedWatermarks = !options.watermarksFromRecords;
    parts_->logs[id] = log;
    replaceSpout(spout, [log] { return playedSpout(log); });
  }
  parts_->topology.task_hooks.emplace_back(
      [&rows = parts_->written] { return std::make_unique<WritesHook>(rows); });
  parts_->cluster.submitTopology(parts_->name, Job(topology, options.conf).confForMocks(), parts_->topology);
  parts_->cluster.waitForIdle();
}

ScriptedRun::~ScriptedRun() = default;

ScriptedRun& ScriptedRun::send(const std::string& spout, Values values, std::string_view stream) {
  SpoutLog& log = parts_->openLogOf(spout);
  checkMockedSource(parts_->topology, {spout, std::string(stream)}, {values});
  log.entries.push_back({std::string(stream), std::move(values)});
  log.wake();
  parts_->cluster.waitForIdle();
  return *this;
}

ScriptedRun& ScriptedRun::advanceWatermark(std::int64_t time) {
  for (const auto& entry : parts_->logs) parts_->addWatermark(entry.first, time);
  parts_->cluster.waitForIdle();
  return *this;
}

ScriptedRun& ScriptedRun::advanceWatermark(const std::string& spout, std::int64_t time) {
  parts_->addWatermark(spout, time);
  parts_->cluster.waitForIdle();
  return *this;
}

ScriptedRun& ScriptedRun::advanceClock(Duration length) {
  parts_->cluster.advanceClusterTime(length);
  parts_->cluster.waitForIdle();
  return *this;
}

ScriptedRun& ScriptedRun::crash() {
  for (const WorkerInfo& worker : parts_->cluster.getTopologyInfo(parts_->name).workers)
    parts_->cluster.killWorker(worker.id);
  parts_->cluster.waitForIdle();
  return *this;
}

ScriptedRun& ScriptedRun::endInput() {
  for (const auto& [id, log] : parts_->logs) {
    log->hasEnded = true;
    log->wake();
  }
  parts_->cluster.awaitCompletion(parts_->name);
  return *this;
}

std::vector<Values> ScriptedRun::takeTuples(const std::string& component, std::string_view stream) {
  return takeNew(parts_->cluster.readTuples(parts_->name, component, stream),
                 parts_->tuplesTaken[{component, std::string(stream)}]);
}

std::vector<Values> ScriptedRun::takeWritten(const std::string& sink) {
  if (!parts_->specOf(sink).traits.has<marks::WritesOutside>()) {
    throw Error(text::quote(sink) + " is no connector's sink for a file, a database or real brokers");
  }
  return takeNew(parts_->written[sink].rows(), parts_->rowsTaken[sink]);
}

std::vector<Values> ScriptedRun::stateOf(const std::string& component) {
  if (!parts_->specOf(component).traits.has<marks::Stateful>())
    throw Error(text::quote(component) + " is not stateful");
  std::vector<Values> entries;
  for (const TaskInfo& task : parts_->cluster.getTopologyInfo(parts_->name).tasks) {
    if (task.component != component) continue;
    for (const ContentsTable& table :
         parts_->cluster.taskContents(parts_->name, task.id, {.rowsOnAPage = SIZE_MAX})) {
      if (table.title != TaskState::kStateTitle) continue;
      for (const ValueList& row : table.rows) entries.emplace_back(row);
    }
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

LocalCluster& ScriptedRun::cluster() { return parts_->cluster; }

}  // namespace teacup::testkit
