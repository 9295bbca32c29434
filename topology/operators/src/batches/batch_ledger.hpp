#pragma once

#include "state/state_storage.hpp"

namespace teacup {

/// Records how far a batch spout has come. It is kept by the state provider, so it outlives the coordinator's task.
class BatchLedger {
 public:
  BatchLedger(const Config& conf, TopologyContext& context)
      : storage_(conf, context), owner_{context.getThisComponentId(), 0} {
    storage_.load(owner_, nullptr, [this](std::string_view key, std::string_view content) {
      const StoredEntry entry = StoredEntry::decode(key, content);
      if (entry.key.isNull()) {
        next_ = entry.value.asLong();
      } else {
        attempts_[entry.key.asLong()] = entry.value.asLong();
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
    EncodedChanges changes;
    changes.put(batch, number + 1);
    changes.put(nullptr, next_);
    store(std::move(changes));
    return number;
  }
  void finish(std::int64_t batch) {
    attempts_.erase(batch);
    EncodedChanges changes;
    changes.remove(batch);
    store(std::move(changes));
  }

 private:
  void store(EncodedChanges changes) { storage_.write({{runtimeOwner(owner_), std::move(changes)}}); }

  StateStorage storage_;
  StateOwner owner_;
  std::int64_t next_ = 0;
  std::map<std::int64_t, std::int64_t> attempts_;
};

}  // namespace teacup
