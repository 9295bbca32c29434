#pragma once

#include <teacup/state/stateful_bolt.hpp>

#include <future>

#include "event_time/source_splits.hpp"
#include "spout/discovery.hpp"
#include "spout/translation.hpp"
#include "spout/unacked_records.hpp"

namespace teacup::connectors {

/// One task of a KafkaSpout. It is given a state only exactly once. It never waits for the brokers, but at its
/// close: whatever does is an errand, on another thread, one at a time.
class PartitionReader final : public IStatefulSpout {
 public:
  explicit PartitionReader(KafkaSpoutConfig::Settings settings);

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
    /// The next offset to emit, and where it stops.
    std::int64_t next, stop;
    /// All before it has been acked, as of the last look.
    std::int64_t acked = next;
    /// Exactly once, its positions in the checkpoint under way and in the last.
    std::int64_t prepared = next, checkpointed = next;
    /// By this task.
    std::optional<std::int64_t> committed = {};
    bool isAtEnd = false;
    /// Of the last record that was read. A restart reads it again, to see that the topic is the same.
    std::int64_t lastOffset = -1, lastTimestamp = -1;
  };
  using Offsets = std::map<TopicPartition, std::int64_t>;
  /// What the task does about an errand's result.
  using Sequel = std::function<void()>;

  bool emitRetry();
  bool emitNext();
  bool fetch();
  void dropWhatWasRead(const Partition& partition);
  void advancePast(const KafkaConsumer::Fetched& fetched);
  bool isFull(const Partition& partition) const;

  void doChores();
  void startErrand(std::function<Sequel()> errand);
  void discover();
  void adopt(const Discovery::Result& found);
  void storeOffsets(const Offsets& offsets);
  void commit(Offsets offsets);
  Offsets offsetsToCommit();
  void lookAtAcks();
  ValueList awaitedSplits() const;
  void count(const char* counter, std::int64_t amount, const std::string& warning);
  void warnNowAndThen(const std::string& warning);

  KafkaSpoutConfig::Settings settings_;
  TopicFilter filter_;
  Translation translation_;
  UnackedRecords unacked_;
  TopologyContext* context_ = nullptr;
  SpoutOutputCollector* out_ = nullptr;
  SourceSplits* splits_ = nullptr;
  KeyValueState* state_ = nullptr;
  bool usesDefaultStream_ = settings_.stream == kDefaultStream;
  bool tracks_ = false, commitsFirst_ = false, storesOffsets_ = true, hasDiscovered_ = false;
  std::string signature_;
  std::vector<Partition> partitions_;
  std::size_t current_ = 0;
  KafkaConsumer::Fetched batch_;  // What is left of the current partition's.
  TimePoint discoverAt_, commitAt_, warnAt_;
  std::unique_ptr<KafkaConsumer> consumer_;
  std::future<Sequel> errand_;  // Last, so that it ends before all that it uses.
};

}  // namespace teacup::connectors
