#pragma once

#include <teacup/time.hpp>

#include "bridge/payload.hpp"

namespace teacup::storm {

/// Follows the signals and the tuple numbers of the tasks that send to one bolt task.
class Upstream {
 public:
  /// `signalling` are the tasks whose signals it waits for.
  Upstream(int taskCount, std::vector<int> signalling)
      : senders_(static_cast<std::size_t>(taskCount) + 1), signalling_(std::move(signalling)) {}

  void noteTuple(int task, std::optional<std::uint32_t> number) {
    Sender& sender = at(task);
    if (sender.signal.state == Signal::State::Silent) sender.signal = {};
    if (!number) return;
    if (*number != sender.nextNumber) ++sender.flaws;
    sender.nextNumber = *number + 1;
  }
  std::uint64_t flawsFrom(int task) const { return senders_.at(static_cast<std::size_t>(task)).flaws; }

  void noteSignal(int task, Signal signal, TimePoint now) {
    constexpr std::chrono::seconds kLease{5};  // Its task may die, and the first signal of the next be lost.
    Sender& sender = at(task);
    const bool isOver = signal.state >= Signal::State::Drained;
    if (isOver && signal.round != sender.lastRound) {
      sender.lastRound = signal.round;
      hasNewRound_ = true;
    }
    sender.signal = signal;
    sender.until = after(now, kLease);
    recomputeAt_ = {};
  }
  bool isSilent(int task, TimePoint now) {
    return at(task).signal.state == Signal::State::Silent && now < at(task).until;
  }
  /// Returns the least of the senders' states, where a silent task is a running one.
  Signal::State state(TimePoint now) {
    if (now < recomputeAt_) return state_;
    state_ = Signal::State::Ended;
    recomputeAt_ = kNever;
    for (const int task : signalling_) {
      const Sender& sender = at(task);
      if (sender.signal.state < Signal::State::Drained || now >= sender.until) {
        state_ = Signal::State::Running;
        return state_;
      }
      state_ = std::min(state_, sender.signal.state);
      recomputeAt_ = std::min(recomputeAt_, sender.until);
    }
    return state_;
  }
  /// Returns whether any sender has flushed again since the last call.
  bool takeNewRound() { return std::exchange(hasNewRound_, false); }
  /// A task that restarts must hear its senders' signals again.
  void forgetSignals() {
    for (Sender& sender : senders_) sender.signal = {};
    recomputeAt_ = {};
  }

 private:
  struct Sender {
    Signal signal;
    TimePoint until;
    std::uint64_t lastRound = 0, flaws = 0;
    std::uint32_t nextNumber = 0;
  };

  Sender& at(int task) { return senders_.at(static_cast<std::size_t>(task)); }

  std::vector<Sender> senders_;  // This is indexed by task id.
  std::vector<int> signalling_;
  Signal::State state_ = Signal::State::Running;
  TimePoint recomputeAt_;
  bool hasNewRound_ = false;
};

}  // namespace teacup::storm
