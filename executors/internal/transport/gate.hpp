#pragma once

#include <mutex>
#include <vector>

#include "transport/batch.hpp"
#include "transport/work_signal.hpp"

namespace teacup {

/// Counts what is queued for a task, or for a whole cycle, and holds its senders back while that is too much: in
/// tuples, in bytes or, once it carries tracked tuples, in the time that it takes to work them off.
///
/// Senders share it in rounds. A round ends when it is half empty, and gives each sender an equal credit. While any
/// sender waits, the others may only spend theirs. It is never let fill to more than twice its limits.
class Gate {
 public:
  struct Limits {
    std::int64_t tuples;
    std::int64_t bytes;
    /// Zero means no limit.
    Duration work = {};
    /// This many tasks can send to the gate.
    std::int64_t senders = 1;
    /// A tree may pass this many queues.
    int stages = 1;
  };
  /// One edge's standing with a gate. While it is waiting, the gate's lock guards it. Otherwise it is the sender's
  /// own.
  struct Account {
    explicit Account(WorkSignal& ofSender) : sender(ofSender) {}

    WorkSignal& sender;
    /// The credit is a fraction of the whole gate.
    double credit = 0;
    std::uint64_t round = 0;
    std::atomic<bool> waiting{false};  // This is cleared before the sender's signal is raised.
  };

  explicit Gate(const Limits& limits) : limits_(limits) {}

  // Any thread may call these.
  std::int64_t depth() const { return depth_.load(); }
  std::int64_t bytes() const { return bytes_.load(); }
  /// Returns how many tuples have ever left it.
  std::int64_t removed() const { return removed_.load(std::memory_order_relaxed); }
  const Limits& limits() const { return limits_; }
  /// Returns the most tuples that it holds, as far as that is known to be less than the setting.
  std::int64_t capacity() const;
  bool isOverHalfFull() const { return depth() * 2 > capacity() || bytes() * 2 > limits_.bytes; }
  bool isFull() const { return fill() >= 1; }
  /// Even a sender that is in the middle of a call should wait.
  bool isOverflowing() const { return bytes() >= 2 * limits_.bytes; }
  /// It is known to hold several times as much tracked work as it should.
  bool isFarBehind() const { return tracked_.load() && depth() / 4 >= measured_.load(); }

  // Senders call these.
  /// Returns the most tuples to put in a batch.
  std::int64_t batchLimit() const;
  void add(const Batch& batch);
  /// Call it after add(). Returns whether the sender has to stop. If so, its signal is raised when it may go on.
  bool charge(Account& account, const Batch& batch);
  /// Returns whether a sender that had to stop still has to.
  static bool holdsBack(const Account& account) { return account.waiting.load(); }

  // Receivers call these.
  /// Notes on a batch what measure() needs.
  void stamp(Batch& batch, TimePoint now) const;
  /// Fits the limit to how fast the gate drained while an executed batch was in it. Call it before remove().
  void measure(const Batch& batch, TimePoint now);
  void remove(std::int64_t tuples, std::int64_t bytes);

 private:
  /// This limit holds until the receiver has shown its speed.
  static constexpr double kFirstWorkLimit = 8;
  static constexpr std::int64_t kUnmeasured = INT64_MAX;

  std::int64_t tupleLimit() const;
  double partOf(std::int64_t tuples, std::int64_t bytes) const;
  double fill() const { return partOf(depth(), bytes()); }
  void spend(Account& account, const Batch& batch) const;
  void endRound(double removed);

  // These are sequentially consistent with watched_: a sender sees the gate half empty, or the receiver sees it
  // watched.
  std::atomic<std::int64_t> depth_{0};
  std::atomic<std::int64_t> bytes_{0};
  std::atomic<double> workLimit_{kFirstWorkLimit};
  std::atomic<bool> watched_{false};
  std::atomic<bool> tracked_{false};
  // These are measurements and hints, which order nothing.
  std::atomic<std::int64_t> removed_{0};
  std::atomic<std::int64_t> measured_{kUnmeasured};
  std::atomic<bool> contended_{false};
  Limits limits_;

  std::mutex mutex_;
  std::vector<Account*> waiters_;
  // These three change only under the lock. Senders read them without it.
  std::atomic<bool> hasWaiters_{false};
  std::atomic<std::uint64_t> round_{1};
  std::atomic<double> share_{0.25};
  double removedInRound_ = 0;
  /// These count how many were waiting when a round last ended, and how many of those it has not let go.
  std::size_t competitors_ = 0;
  std::size_t debtors_ = 0;
};

}  // namespace teacup
