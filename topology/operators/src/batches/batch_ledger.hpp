#pragma once

#include "state/state_storage.hpp"

namespace teacup {

/// Records how far a batch spout has come. It is kept by the state provider, so it outlives the coordinator's task.
class BatchLedger {
 public:
  BatchLedger(const Config& conf, TopologyContext& context)
      : storage_(conf, context), owner_{context.getThisComponentId(), 0} {
    storage_.load(owner_, nullptr, [this](const Value& key, const Value& value) {
      if (key.isNull()) {
        next_ = value.asLong();
      } else {
        attempts_[key.asLong()] = value.asLong();
      }
    });
  }
  void close() { storage_.close(); }

  /// Returns the first batch that has not been started.
  std::int64_t next() const { return next_; }
  /// Returns the batches that have been started and not finished, with their attempts so far.
  const std::map<std::int64_t, std::int64_t>& openBatches() const { return attempts_; }
  /// Returns the number of a new attempt.
  std::int64_t attempt(std::int64_t batch) {
    next_ = std::max(next_, batch + 1);
    const std::int64_t number = attempts_[batch];
    attempts_[batch] = number + 1;
    store({{batch, number + 1}, {nullptr, next_}});
    return number;
  }
  void finish(std::int64_t batch) {
    attempts_.erase(batch);
    store({{batch, std::nullopt}});
  }

 private:
  void store(std::vector<StateChange> changes) {
    storage_.write({{StateStorage::runtimeOwner(owner_), std::move(changes)}});
  }

  StateStorage storage_;
  StateOwner owner_;
  std::int64_t next_ = 0;
  std::map<std::int64_t, std::int64_t> attempts_;
};

}  // namespace teacup
