#pragma once

#include <teacup/state/two_phase_commit_bolt.hpp>

#include "state/marks.hpp"
#include "state/state_storage.hpp"

// A connector's sink under exactly once. Beside its two phases, it keeps state and output in step in two ways:
// - Each commit gives the state a receipt. An output that does not match its receipt has been replaced or restored.
// - Each commit leaves a stamp with the output. A stamp that the state does not know shows that the state has been
//   restored or lost.
namespace teacup {

/// Decides what to do about an output that may be of another moment than the state.
class OutputCheck {
 public:
  explicit OutputCheck(LoadedCommit state) : state_(std::move(state)) {}

  bool usesStamps() const { return !state_.identity.empty(); }
  bool hasCheckpoint() const { return state_.txid >= 0; }
  const StateStamp& ownStamp() const { return state_; }
  StateStamp stampAt(std::int64_t txid) const { return {state_.identity, state_.topology, state_.address, txid}; }
  /// Returns how the stamp shows rows that the state would write again, starting with a verb; or "" if it does not.
  std::string problemWith(const StateStamp& stamp) const;

  // Each of these throws teacup::Error, unless the user has accepted the outputs as they are. `output` is a noun.
  /// Returns false for a stamp that has a problem. The caller must then remove the stamp.
  bool knowsStamp(const StateStamp& stamp, const std::string& output) const;
  /// Call it for an output that does not match the state. `problem` says how, and starts with a verb.
  void refuse(const std::string& output, const std::string& problem) const;
  /// Call it for an output that has gone altogether. A program that names its state may move its output away.
  void noteGone(const std::string& output) const;

 private:
  LoadedCommit state_;
};

class StagedSink {
 public:
  /// The task whose output the sink writes. After a rescale, a task finishes the work of tasks that have gone.
  struct Slot {
    int index;
    int tasks;
  };
  struct Receipt {
    /// A later receipt with the same name replaces this one. If it is "", the state keeps no receipt.
    std::string name = {};
    Value proof = {};
  };

  virtual ~StagedSink() = default;
  /// The sink must check its stamps before it repeats or drops any rows. `check` outlives the sink.
  virtual void open(const Config& conf, TopologyContext& context, Slot slot, const OutputCheck& check) = 0;
  // These are called as those of a BaseTwoPhaseCommitBolt are.
  virtual void write(const Tuple& input) = 0;
  virtual Value prepare(std::int64_t txid) = 0;
  virtual Receipt commit(const Value& handle) = 0;
  virtual void abort() = 0;
  virtual void close() {}
  /// Compares the output with a receipt, which may be another slot's. Returns whether the state is to keep it.
  virtual bool verify(const Receipt& receipt) = 0;
};

using StagedSinkFactory = std::function<std::unique_ptr<StagedSink>()>;

std::unique_ptr<BaseTwoPhaseCommitBolt> boltOfStagedSinks(StagedSinkFactory factory);
/// This is TableContent::rescale for such a bolt.
void rescaleStagedSinks(Rescaling& table);

}  // namespace teacup
