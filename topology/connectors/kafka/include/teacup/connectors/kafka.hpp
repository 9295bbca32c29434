#pragma once

#include <teacup/components/component.hpp>
#include <teacup/connectors/memory_kafka.hpp>

namespace teacup::connectors {

/// Which Kafka to use, and librdkafka's settings for it.
class KafkaBrokers {
 public:
  KafkaBrokers() = default;
  ///@{
  /// As "host:9092,other:9092".
  KafkaBrokers(const std::string& bootstrapServers) { set("bootstrap.servers", bootstrapServers); }
  KafkaBrokers(const char* bootstrapServers) : KafkaBrokers(std::string(bootstrapServers)) {}
  ///@}
  /// One in memory, for a test.
  KafkaBrokers(MemoryKafka memory) : memory_(std::move(memory)) {}

  /// Throws UsageError for a name or a value that librdkafka does not take.
  void set(const std::string& name, const Value& value);
  /// Those that are set.
  const std::map<std::string, std::string>& props() const { return props_; }
  /// Empty for real brokers.
  const std::optional<MemoryKafka>& memory() const { return memory_; }

 private:
  std::map<std::string, std::string> props_;
  std::optional<MemoryKafka> memory_;
};

/// A record as a translator sees it. The views are valid during that call.
struct KafkaRecord {
  ///@{
  /// Where it is.
  std::string_view topic;
  int partition;
  std::int64_t offset;
  ///@}
  /// In milliseconds.
  std::int64_t timestamp;
  ///@{
  /// Empty for null.
  std::optional<std::string_view> key, value;
  ///@}
};

/// Where a newly submitted topology begins. A task that starts again, and a checkpoint, go on where they were.
enum class FirstPollOffsetStrategy {
  EARLIEST,
  LATEST,
  /// At the first record of KafkaSpoutConfig::setStartTimeStamp or later.
  TIMESTAMP,
  /// At the group's committed offset; if it has none, as EARLIEST.
  UNCOMMITTED_EARLIEST,
  UNCOMMITTED_LATEST,
  UNCOMMITTED_TIMESTAMP,
};

/// When offsets are committed, unless the topology runs exactly once.
enum class ProcessingGuarantee {
  /// Up to the first record that has not been acked. One that fails is emitted again.
  AT_LEAST_ONCE,
  /// Before their records are emitted.
  AT_MOST_ONCE,
  /// Now and then, up to the last record emitted.
  NO_GUARANTEE,
};

/// The n-th retry of a record waits `delayPeriod` times 2^(n-1), but the first `initialDelay`.
struct KafkaSpoutRetryExponentialBackoff {
  /// See the type.
  Duration initialDelay = {};
  /// See the type.
  Duration delayPeriod = std::chrono::milliseconds(2);
  /// After so many, the record is counted as dropped, and its offset is committed.
  int maxRetries = INT32_MAX;
  /// No retry waits longer.
  Duration maxDelay = std::chrono::seconds(10);
};

/// How a KafkaSpout reads. The setters are those of Storm's builder, with its defaults.
class KafkaSpoutConfig {
 public:
  /// Returns the tuple for a record, or nothing to pass it over. Each task has a copy.
  using RecordTranslator = std::function<std::optional<Values>(const KafkaRecord&)>;

  /// What its setters have set.
  struct Settings {
    ///@{
    /// Each as the constructor or its setter describes it.
    KafkaBrokers brokers;
    std::vector<std::string> topics;
    FirstPollOffsetStrategy strategy = FirstPollOffsetStrategy::UNCOMMITTED_EARLIEST;
    std::int64_t startTimeStamp = 0;
    ProcessingGuarantee guarantee = ProcessingGuarantee::AT_LEAST_ONCE;
    KafkaSpoutRetryExponentialBackoff retry = {};
    std::chrono::milliseconds commitPeriod{30'000}, refreshPeriod{2000};
    std::int64_t maxUncommittedOffsets = 10'000'000;
    RecordTranslator translator = {};
    Fields fields = {"topic", "partition", "offset", "key", "value"};
    std::string stream = std::string(kDefaultStream);
    bool stopsAtEnd = false;
    ///@}
  };

  /// A topic that starts with "^" is a regular expression, which must match a whole name.
  KafkaSpoutConfig(KafkaBrokers brokers, std::vector<std::string> topics);

  /// Any setting of librdkafka's.
  KafkaSpoutConfig& setProp(const std::string& name, const Value& value);
  /// By default the topology's name and the spout's id.
  KafkaSpoutConfig& setGroupId(const std::string& group) { return setProp("group.id", group); }
  /// See the type.
  KafkaSpoutConfig& setFirstPollOffsetStrategy(FirstPollOffsetStrategy strategy);
  /// In milliseconds.
  KafkaSpoutConfig& setStartTimeStamp(std::int64_t time);
  /// See the type.
  KafkaSpoutConfig& setProcessingGuarantee(ProcessingGuarantee guarantee);
  /// See the type.
  KafkaSpoutConfig& setRetry(const KafkaSpoutRetryExponentialBackoff& retry);
  /// It also commits when it is deactivated, and when it closes.
  KafkaSpoutConfig& setOffsetCommitPeriodMs(std::int64_t milliseconds);
  /// How often it looks for new topics and partitions.
  KafkaSpoutConfig& setPartitionRefreshPeriodMs(std::int64_t milliseconds);
  /// A partition is not read further than this past its first record that has not been acked.
  KafkaSpoutConfig& setMaxUncommittedOffsets(std::int64_t offsets);
  /// In place of the default one.
  KafkaSpoutConfig& setRecordTranslator(RecordTranslator translator, Fields fields,
                                        std::string_view stream = kDefaultStream);
  /// Without a translator: which of "topic", "partition", "offset", "key", "value" and "timestamp" it emits.
  KafkaSpoutConfig& setOutputFields(Fields fields);
  /// It finishes at the ends that the partitions have when it finds them.
  KafkaSpoutConfig& setStopAtEnd(bool stops = true);

  /// All of that.
  const Settings& settings() const { return settings_; }

 private:
  Settings settings_;
};

/// Reads topics. Each partition belongs to one task, and has a watermark of its own.
class KafkaSpout : public IComponent {
 public:
  /// It connects when it is opened.
  explicit KafkaSpout(KafkaSpoutConfig config) : config_(std::move(config)) {}

  /// As it was given.
  const KafkaSpoutConfig& config() const { return config_; }

 private:
  KafkaSpoutConfig config_;
};

/// Writes each input to a topic. Text and bytes go as they are, and any other value as JSON.
class KafkaBolt : public IComponent {
 public:
  /// What its setters have set.
  struct Settings {
    ///@{
    /// Each as the constructor or its setter describes it.
    KafkaBrokers brokers;
    std::string topic;
    std::string topicField = {}, keyField = "key", messageField = "message";
    bool needsKeyField = false, resendsExpired = false;
    ///@}
  };

  /// Without a topic, it takes the config's "topic".
  explicit KafkaBolt(KafkaBrokers brokers = {}, std::string topic = "")
      : settings_{std::move(brokers), std::move(topic)} {}

  /// Any setting of librdkafka's. A "transactional.id" gets each task's index appended.
  KafkaBolt& setProp(const std::string& name, const Value& value);
  /// In place of the constructor's.
  KafkaBolt& withTopicSelector(std::string topic);
  /// An input that has text in this field goes to the topic of that name.
  KafkaBolt& withTopicField(std::string field);
  /// By default "key", if the input has it.
  KafkaBolt& withKeyField(std::string field);
  /// By default "message".
  KafkaBolt& withMessageField(std::string field);
  /// Exactly once, a job that crashed over a week ago cannot tell whether its last commit went through, and fails.
  /// With this it sends those records, perhaps again.
  KafkaBolt& resendingExpired();

  /// All of that.
  const Settings& settings() const { return settings_; }

 private:
  Settings settings_;
};

/// How the builder makes a rich spout of it.
std::unique_ptr<IRichSpout> adapt(std::unique_ptr<KafkaSpout> spout);
/// How the builder makes a rich bolt of it.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<KafkaBolt> bolt);

}  // namespace teacup::connectors
