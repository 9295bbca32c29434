#pragma once

#include <teacup/state/stateful_bolt.hpp>

#include <future>

#include "components/source_runs.hpp"
#include "event_time/source_splits.hpp"
#include "spout/discovery.hpp"
#include "spout/translation.hpp"
#include "spout/unacked_records.hpp"
#include "state/state_storage.hpp"

namespace teacup::connectors {

/// One task of a KafkaSpout. It is given a state only under exactly once. It waits for the brokers only when it
/// closes. Any other call that must wait is a request on another thread, and one request runs at a time.
class PartitionReader final : public IStatefulSpout {
 public:
  explicit PartitionReader(KafkaSpoutConfig::Settings settings);

  /// Gives each partition's position to the task that now reads it.
  static std::vector<StateEntries> rescale(const std::vector<StateEntries>& before, int tasks);

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override;
  void initState(KeyValueState& state) override;
  void nextTuple() override;
  void ack(const Value& messageId) override;
  void fail(const Value& messageId) override;
  void deactivate() override { commitAt_ = {}; }
  void prePrepare(std::int64_t txid) override;
  void preCommit(std::int64_t txid) override;
  void close() override;

 private:
  struct Partition {
    TopicPartition id;
    int split;
    /// The task emits the offsets from `next` on, and before `stop`.
    std::int64_t next, stop;
    /// All offsets before this one had been acked at the last look.
    std::int64_t acked = next;
    /// Under exactly once, these are its positions in the checkpoint under way and in the last one that this start
    /// has seen committed. The one that it has loaded does not count, since a sink may still owe that commit.
    std::optional<std::int64_t> prepared = {};
    std::optional<std::int64_t> checkpointed = {};
    /// This task has last committed this offset.
    std::optional<std::int64_t> committed = {};
    /// The task knows that the group has had an offset for the partition during this run.
    bool isInGroup = false;
    bool isAtEnd = false;
    /// The consumer has stopped, because the partition lacks the offset that it was to read. The task has yet to
    /// find out why.
    bool isOutOfRange = false;
    /// The consumer is to read the last record again, and has not done so yet.
    bool isRereading = false;
    /// A restart reads the last record again and compares it with these, to see that the topic is the same.
    std::int64_t lastOffset = -1;
    std::int64_t lastTimestamp = -1;
  };
  using Offsets = std::map<TopicPartition, std::int64_t>;
  /// The task runs this on its own fiber, to take over a request's result.
  using Continuation = std::function<void()>;

  bool emitRetry();
  bool emitNext();
  bool readRun();
  void finish();
  bool fetch();
  void dropWhatWasRead(Partition& partition);
  void advancePast(const KafkaConsumer::Fetched& fetched);
  bool isFull(const Partition& partition) const;

  void serviceConsumer();
  std::launch launchOfRequests() const;
  void startRequest(std::function<Continuation()> request);
  void discover();
  void adopt(const Discovery::Result& found);
  std::int64_t offsetToAdopt(const Discovery::Start& start, bool isStored);
  void examineRange(std::size_t index);
  void skipDeleted(const TopicPartition& id, std::int64_t next, std::int64_t begin);
  [[noreturn]] void refuseChangedTopic(const TopicPartition& id, std::string_view finding) const;
  std::string_view cureForNewTopic() const;
  std::string metadataOfProgress();
  /// Returns a call that waits for the brokers, and that another thread may make.
  std::function<void()> checkOfTopics() const;
  void checkTopicsNow();
  void commit(Offsets offsets);
  Offsets offsetsToCommit();
  void lookAtAcks();
  std::optional<std::vector<SourceSplits::Split>> listSplits() const;
  void countLost(const char* metric, std::int64_t records, const std::string& warning);
  void warnNowAndThen(const std::string& warning);

  KafkaSpoutConfig::Settings settings_;
  TopicFilter filter_;
  Translation translation_;
  UnackedRecords unacked_;
  TopologyContext* context_ = nullptr;
  SpoutOutputCollector* out_ = nullptr;
  SourceSplits* splits_ = nullptr;
  int splitCount_ = 0;
  bool hasReadSinceReport_ = false;
  KeyValueState* state_ = nullptr;
  std::optional<SourceRuns> runs_;
  bool tracks_ = false;
  bool commitsFirst_ = false;
  bool hasDiscovered_ = false;
  bool hasCheckedEnd_ = false;
  bool isClosing_ = false;
  std::optional<StateStorage> storage_;  // It is set if the job has any state.
  std::optional<OffsetMetadata> metadata_;
  std::vector<Partition> partitions_;
  std::size_t current_ = 0;
  KafkaConsumer::Fetched batch_;  // This is what is left of the current partition's batch.
  TimePoint discoverAt_;
  TimePoint commitAt_;
  /// From then on, a commit also repeats the offsets that have not changed, since Kafka lets old ones expire.
  TimePoint renewAt_;
  TimePoint warnAt_;
  std::unique_ptr<KafkaConsumer> consumer_;
  std::future<Continuation> request_;  // It comes last, so that it ends before all that it uses.
};

}  // namespace teacup::connectors
