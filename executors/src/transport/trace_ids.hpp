#pragma once

#include <cstdint>
#include <deque>
#include <mutex>

namespace teacup {

/// The journal's numbers for the tuples on one edge, in their order. They travel beside the batches and not in
/// them, so that explanations change nothing about when a batch or a queue is full.
class TraceIds {
 public:
  // The sender calls these.
  void push(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    ids_.push_back(id);
  }
  void dropLast(std::size_t count) {
    const std::scoped_lock lock(mutex_);
    ids_.resize(ids_.size() - count);
  }

  /// The receiver calls this.
  std::uint64_t pop() {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t first = ids_.front();
    ids_.pop_front();
    return first;
  }

 private:
  std::mutex mutex_;
  std::deque<std::uint64_t> ids_;
};

}  // namespace teacup
