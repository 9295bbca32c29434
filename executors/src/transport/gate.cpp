#include "transport/gate.hpp"

#include <cmath>

namespace teacup {

std::int64_t Gate::tupleLimit() const {
  return tracked_.load() ? std::min(limits_.tuples, static_cast<std::int64_t>(workLimit_.load())) : limits_.tuples;
}

std::int64_t Gate::capacity() const {
  return tracked_.load() ? std::min(limits_.tuples, measured_.load()) : limits_.tuples;
}

double Gate::partOf(std::int64_t tuples, std::int64_t bytes) const {
  const double byTuples = static_cast<double>(tuples) / static_cast<double>(tupleLimit());
  return std::max(byTuples, static_cast<double>(bytes) / static_cast<double>(limits_.bytes));
}

// Each sender finds a gate full only with a batch, so all their batches together must be a small part of its work.
std::int64_t Gate::batchLimit() const {
  std::int64_t tuples = limits_.tuples;
  if (limits_.work != Duration::zero()) {
    const std::int64_t measured = measured_.load(std::memory_order_relaxed);
    const bool cautious = tracked_.load() || measured == kUnmeasured;
    const std::int64_t fitting = cautious ? static_cast<std::int64_t>(workLimit_.load()) : measured;
    tuples = std::min(tuples, fitting / limits_.senders);
  }
  return std::max<std::int64_t>(1, tuples / 4);
}

void Gate::add(const Batch& batch) {
  if (batch.tracked && limits_.work != Duration::zero() && !tracked_.load()) tracked_ = true;
  depth_ += batch.records;
  bytes_ += batch.bytes();
}

bool Gate::charge(Account& account, const Batch& batch) {
  if (fill() <= 0.5 && !contended_.load(std::memory_order_relaxed)) return false;
  // No other thread touches an account that is not waiting, so a sender that may go on takes no lock.
  std::unique_lock lock(mutex_, std::defer_lock);
  if (account.waiting.load()) lock.lock();
  spend(account, batch);
  if (account.waiting.load()) return true;
  if (fill() < 2 && (hasWaiters_.load() ? account.credit > 0 : !isFull())) return false;
  if (!lock.owns_lock()) lock.lock();
  account.waiting = true;
  waiters_.push_back(&account);
  watched_ = true;
  const bool hasToWait = fill() > 0.5;
  if (!hasToWait) {
    account.waiting = false;
    waiters_.pop_back();
  }
  hasWaiters_ = !waiters_.empty();
  return hasToWait;
}

// A round's credit cannot be saved up, and the debt of a sender that had the gate to itself is not held against it.
void Gate::spend(Account& account, const Batch& batch) const {
  const std::uint64_t round = round_.load();
  if (account.round != round) {
    account.round = round;
    account.credit = std::min(account.credit, 0.0) + share_.load();
  }
  if (!contended_.load(std::memory_order_relaxed)) account.credit = std::max(account.credit, -0.5);
  account.credit -= partOf(batch.records, batch.bytes());
}

void Gate::stamp(Batch& batch, TimePoint now) const {
  batch.postedAt = now;
  batch.removedAtPost = removed_.load(std::memory_order_relaxed);
}

void Gate::measure(const Batch& batch, TimePoint now) {
  constexpr double kEndless = 1e15;
  const auto drained =
      static_cast<double>(removed_.load(std::memory_order_relaxed) + batch.records - batch.removedAtPost);
  const auto stay = static_cast<double>(std::max<std::int64_t>(1, (now - batch.postedAt).count()));
  const double fitting = std::clamp(drained * static_cast<double>(limits_.work.count()) / stay, 1.0, kEndless);
  measured_.store(static_cast<std::int64_t>(fitting), std::memory_order_relaxed);
  // A stage seems quick until the queues after it are full. Were each limit to grow by all that has passed, the
  // queues before a slow bolt would double from stage to stage.
  workLimit_ = std::min(fitting, workLimit_.load() + static_cast<double>(batch.records) / limits_.stages);
}

void Gate::remove(std::int64_t tuples, std::int64_t bytes) {
  removed_.fetch_add(tuples, std::memory_order_relaxed);
  depth_ -= tuples;
  bytes_ -= bytes;
  if (watched_.load()) {
    if (fill() <= 0.5) endRound(partOf(tuples, bytes));
  } else if (depth() == 0) {
    contended_.store(false, std::memory_order_relaxed);
  }
}

// A sender that has sent more than its share sits out rounds until it has paid for it. The best placed of those
// that have been competing always goes on, and all do once the gate is empty.
void Gate::endRound(double removed) {
  const std::scoped_lock lock(mutex_);
  // While only debtors wait, the gate may stay below half, and a round lasts until the others have had their share.
  const bool othersGoOn = waiters_.size() < competitors_ && depth() != 0;
  if (othersGoOn && waiters_.size() == debtors_) {
    removedInRound_ += removed;
    if (removedInRound_ < 0.25) return;
  }
  removedInRound_ = 0;
  ++round_;
  if (waiters_.size() > 1) contended_.store(true, std::memory_order_relaxed);
  if (!othersGoOn || waiters_.size() > debtors_) competitors_ = waiters_.size();
  share_ = 0.5 / static_cast<double>(std::max<std::size_t>(2, competitors_));
  double best = waiters_.size() < competitors_ ? 0 : -HUGE_VAL;
  for (const Account* waiter : waiters_) best = std::max(best, std::min(waiter->credit, 0.0));
  const bool freesAll = depth() == 0;
  std::erase_if(waiters_, [&](Account* waiter) {
    waiter->round = round_;
    waiter->credit = std::min(waiter->credit, 0.0) - best + share_;
    if (waiter->credit <= 0 && !freesAll) return false;
    waiter->waiting = false;
    waiter->sender.raise();
    return true;
  });
  debtors_ = waiters_.size();
  hasWaiters_ = !waiters_.empty();
  watched_ = !waiters_.empty();
}

}  // namespace teacup
