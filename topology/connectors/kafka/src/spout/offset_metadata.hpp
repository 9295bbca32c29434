#pragma once

#include <teacup/components/context.hpp>

#include "client.hpp"
#include "state/loaded_commit.hpp"

namespace teacup::connectors {

/// Writes and reads the metadata of the offsets that a spout commits to its group. It is a JSON object that names
/// the submission. If the job has a state that lasts, it has that state's stamp too, because an offset which
/// outlives its state would have the job go on with totals that start from nothing.
class OffsetMetadata {
 public:
  explicit OffsetMetadata(TopologyContext& context);

  /// `storesPositions` says whether the state has a position for each partition that the job has read.
  void setState(LoadedCommit state, bool storesPositions);
  /// Returns the metadata for an offset up to which the job has processed the records.
  std::string forProgress() const { return write(true); }
  /// Returns the metadata for the offset at which the job has chosen to begin.
  std::string forStart() const { return write(false); }
  bool isOfThisSubmission(const CommittedOffset& committed) const;
  /// Returns whether a spout that has no position of its own may go on from the offset, or is to begin again.
  /// Throws teacup::Error if the user has to decide that.
  bool goesWithState(const TopicPartition& id, const CommittedOffset& committed) const;

 private:
  std::string write(bool isProgress) const;
  [[noreturn]] void refuse(const TopicPartition& id, const std::string& problem) const;

  ValueMap submission_;
  LoadedCommit state_;
  bool storesPositions_ = false;
};

}  // namespace teacup::connectors
