#include "spout/offset_metadata.hpp"

#include <teacup/values/json.hpp>

#include <random>

#include "shared_if_local.hpp"
#include "state/cures.hpp"

namespace teacup::connectors {
namespace {

/// Two local clusters can give their topologies the same id.
struct LocalRun {
  std::uint32_t number = std::random_device()();
};

/// Other programs may have committed any text.
ValueMap objectIn(const std::string& metadata) {
  try {
    return parseJson(metadata).asMap();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

OffsetMetadata::OffsetMetadata(TopologyContext& context) : submission_{{"topologyId", context.getStormId()}} {
  if (!context.runtime().isDistributed()) submission_["run"] = sharedIfLocal<LocalRun>(context, "run")->number;
}

void OffsetMetadata::setState(LoadedCommit state, bool storesPositions) {
  state_ = std::move(state);
  storesPositions_ = storesPositions;
}

std::string OffsetMetadata::write(bool isProgress) const {
  ValueMap metadata = submission_;
  if (!state_.identity.empty()) {
    const std::int64_t txid = isProgress ? state_.txid : -1;
    metadata["state"] = StateStamp{state_.identity, state_.topology, state_.address, txid}.toValue();
    metadata["progress"] = isProgress;
  }
  return toLossyJson(std::move(metadata));
}

bool OffsetMetadata::isOfThisSubmission(const CommittedOffset& committed) const {
  return std::ranges::includes(objectIn(committed.metadata), submission_);
}

bool OffsetMetadata::goesWithState(const TopicPartition& id, const CommittedOffset& committed) const {
  if (state_.identity.empty()) return true;
  ValueMap metadata = objectIn(committed.metadata);
  const std::optional<StateStamp> stamp = StateStamp::of(metadata["state"]);
  const bool isProgress = metadata["progress"] == Value(true);
  const bool wasReset = state_.oldPositions == OldPositions::Ignore;
  // An offset without a stamp may have been set by hand, so it is passed over only by the first run after a reset.
  if (!stamp) return !wasReset || state_.txid >= 0;
  if (stamp->identity != state_.identity) {
    if (isProgress && state_.oldPositions == OldPositions::Refuse)
      refuse(id, "was committed by " + stamp->describeWriter());
    return !wasReset;
  }
  // The position that such an offset is a copy of has been dropped, or the state is from before it.
  if (storesPositions_) return !isProgress;
  if (stamp->txid > state_.txid && !state_.acceptsOutputs) refuse(id, "is of a later checkpoint than the state");
  return true;
}

void OffsetMetadata::refuse(const TopicPartition& id, const std::string& problem) const {
  throw Error(
      text::cat("the group's offset in ", id.toString(), " ", problem,
                ", so this state lacks the records before it. Put back, or name, the state that goes with it. ",
                "Or, to read from the beginning, use ", cureFor(state_.address, "reset"),
                ". Or, to go on from that offset, use ", cureFor(state_.address, "accept")));
}

}  // namespace teacup::connectors
