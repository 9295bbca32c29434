#pragma once

#include <teacup/state/state_provider.hpp>
#include <teacup/testkit/consistency.hpp>

namespace teacup::testkit {

/// Keeps what one simulated run puts out. It is that run's state provider, and so knows what has been committed.
class OutputRecorder final : public StateProvider, public std::enable_shared_from_this<OutputRecorder> {
 public:
  struct Entry {
    /// This is the tuple's place among all tuples of the run.
    std::uint64_t number;
    Values values;
    /// Only Compare::LastByKey uses it.
    Values key;
  };

  explicit OutputRecorder(std::vector<Output> outputs) : outputs_(std::move(outputs)), entries_(outputs_.size()) {}

  /// Returns a copy of the topology that reports here.
  StormTopology watch(StormTopology topology);
  /// Call it after the run. It returns the tuples of that output, in the order in which they came.
  std::vector<Entry> entriesOf(std::size_t output);

  Commit open() override { return store_->open(); }
  void load(const StateOwner& owner, const std::function<void(Value, Value)>& add) override {
    store_->load(owner, add);
  }
  void commit(const Commit& commit, const StateChanges& changes) override;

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
  std::uint64_t count_ = 0;
  std::shared_ptr<StateProvider> store_ = memoryStateProvider();
};

}  // namespace teacup::testkit
