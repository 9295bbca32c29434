#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace teacup::connectors {

struct MemoryBroker;

/// A Kafka for tests: give it to a KafkaSpoutConfig or a KafkaBolt in place of the brokers' addresses. How much
/// each partition delivers, and when, follows the simulator's seed and clock. Copies share the same topics and
/// offsets, and any thread may call them. An unknown topic or partition throws teacup::Error.
class MemoryKafka {
 public:
  /// One of a topic's.
  struct Record {
    ///@{
    /// Empty for null.
    std::optional<std::string> key = {}, value = {};
    ///@}
    /// In milliseconds.
    std::int64_t timestamp = 0;
    /// If it is empty, the key's hash chooses, as in Kafka's Java client; without a key they are taken in turn.
    std::optional<int> partition = {};
    /// Set by the topic.
    std::int64_t offset = 0;
  };

  MemoryKafka();

  /// Or gives one that exists more partitions.
  void createTopic(const std::string& topic, int partitions = 1) const;
  /// Appends a record.
  void send(const std::string& topic, Record record) const;
  /// All that is committed, by partition and then by offset.
  std::vector<Record> read(const std::string& topic) const;
  /// The offset of the next record that the group is to read.
  std::optional<std::int64_t> committed(const std::string& group, const std::string& topic, int partition) const;
  /// Deletes a partition's records before that offset, as retention does.
  void deleteRecords(const std::string& topic, int partition, std::int64_t before) const;
  /// While it is not, spouts and bolts cannot reach it.
  void setAvailable(bool available) const;

  /// For the spout and the bolt.
  const std::shared_ptr<MemoryBroker>& broker() const { return broker_; }

 private:
  std::shared_ptr<MemoryBroker> broker_;
};

}  // namespace teacup::connectors
