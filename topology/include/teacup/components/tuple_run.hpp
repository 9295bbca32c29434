#pragma once

#include <teacup/values/tuple.hpp>

namespace teacup {

/// Tuples that are ready for one bolt task, in order, all from one task and on one stream. A tuple counts as
/// executed once it has been taken. Those that are left are offered again.
class TupleRun {
 public:
  TupleRun(const TupleRun&) = delete;
  TupleRun& operator=(const TupleRun&) = delete;

  /// Takes one tuple. Returns null at the end of the run, and earlier if the task has to pause: for a full queue,
  /// say.
  const Tuple* next() {
    if (next_ == end_) return nullptr;
    if (watched_ || pause_.load(std::memory_order_relaxed)) [[unlikely]] {
      if (!mayTake(1)) return nullptr;
    }
    count(1);
    const Tuple* taken = next_;
    ++next_;
    return taken;
  }
  /// Takes all that is left. The span is valid until the run's call returns.
  std::span<const Tuple> takeAll() {
    const std::span<const Tuple> all = upcoming();
    if (all.empty() || !mayTake(all.size())) return {};
    count(all.size());
    next_ = end_;
    return all;
  }
  /// Shows the tuples that are left, without taking them.
  std::span<const Tuple> upcoming() const { return {next_, end_}; }

 protected:
  TupleRun(std::span<const Tuple> tuples, bool watched, const std::atomic<bool>& pause,
           std::atomic<std::uint64_t>& executed)
      : next_(tuples.data()), end_(next_ + tuples.size()), watched_(watched), pause_(pause), executed_(executed) {}
  ~TupleRun() = default;

  /// Is asked before tuples are taken from a run that is watched, or while a pause is wanted.
  virtual bool mayTake(std::size_t count) = 0;

 private:
  void count(std::size_t tuples) {
    executed_.store(executed_.load(std::memory_order_relaxed) + tuples, std::memory_order_relaxed);
  }

  const Tuple* next_;
  const Tuple* end_;
  bool watched_;
  // The first is a hint, and the second has one writer. Neither orders anything.
  const std::atomic<bool>& pause_;
  std::atomic<std::uint64_t>& executed_;
};

}  // namespace teacup
