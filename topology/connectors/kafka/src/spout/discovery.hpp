#pragma once

#include <set>

#include "client.hpp"
#include "spout/offset_metadata.hpp"
#include "spout/topic_filter.hpp"

namespace teacup::connectors {

/// Returns the index of the task that reads the partition.
int ownerOf(const TopicPartition& id, int tasks);

/// Finds a task's new partitions, and where each is to start. It runs on another thread, so it has copies of all
/// that may change meanwhile.
struct Discovery {
  struct Start {
    TopicPartition id;
    std::int64_t offset;
    std::int64_t begin, end;
    /// So many offsets were deleted before they were read.
    std::int64_t missed;
  };
  struct Result {
    std::vector<Start> starts;
    std::vector<std::string> missingTopics;
  };

  Result run(KafkaConsumer& consumer) const;

  const KafkaSpoutConfig::Settings& settings;
  const TopicFilter& filter;
  int taskIndex;
  int tasks;
  OffsetMetadata metadata;
  std::set<TopicPartition> known;
  /// Under exactly once, these are the positions of the last checkpoint.
  std::map<TopicPartition, std::int64_t> stored;
  /// The partitions were made after the job began, so all of their records are new.
  bool isLater;
};

}  // namespace teacup::connectors
