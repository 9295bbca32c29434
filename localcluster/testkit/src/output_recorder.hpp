#pragma once

#include <teacup/testkit/consistency.hpp>

#include <set>

#include "result_history.hpp"
#include "state/state_store.hpp"

namespace teacup::testkit {

inline Fields fieldsOfState() { return {"key", "value"}; }
inline Fields fieldsOfWindows() { return {"key", "start", "end", "content"}; }

/// Keeps what one simulated life of a job puts out. It is the job's state provider, and so knows what has been
/// committed.
class OutputRecorder final : public StateStore, public std::enable_shared_from_this<OutputRecorder> {
 public:
  struct Entry {
    /// This is the tuple's place among all tuples of the run.
    std::uint64_t number;
    Values values;
    Fields fields;
    /// The tuple stems from this result of a window or an aggregate.
    std::size_t result = ResultHistory::kNone;
    /// This is filled in after the run.
    ResultHistory::Standing standing = ResultHistory::Standing::Final;
  };

  explicit OutputRecorder(std::vector<Output> outputs) : outputs_(std::move(outputs)), entries_(outputs_.size()) {}

  /// Returns a copy of the topology that reports here.
  StormTopology watch(StormTopology topology);
  /// Call it before each submission. What the old version of a job puts out is not kept.
  void beginRun(bool isOldVersion);
  /// Call it after the last run. It returns the tuples of that output, in the order in which they came.
  std::vector<Entry> entriesOf(std::size_t output);
  /// Returns the bolts that have stored an entry whose time to live is over by then.
  std::set<std::string> boltsWithExpiriesBy(TimePoint time) const;

  Commit open() override { return store_->open(); }
  std::vector<StateOwner> owners() override { return store_->owners(); }
  void scan(const StateOwner& owner, const EntryVisitor& visit) override { store_->scan(owner, visit); }
  void store(const Commit& commit, const StoreChanges& changes) override;

 private:
  class Hook;
  /// Each entry comes with the place of its output.
  using Uncommitted = std::vector<std::pair<std::size_t, Entry>>;
  struct Prepared {
    std::int64_t txid;
    Uncommitted entries;
  };

  std::vector<Output> outputs_;
  std::vector<std::vector<Entry>> entries_;
  std::map<int, Prepared> preparedByTask_;
  std::map<std::string, TimePoint> firstExpiries_;
  std::uint64_t count_ = 0;
  bool isOldVersion_ = false;
  ResultHistory results_;
  std::shared_ptr<StateStore> store_ = storeOf(memoryStateProvider());
};

}  // namespace teacup::testkit
