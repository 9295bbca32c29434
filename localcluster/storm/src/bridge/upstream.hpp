#pragma once

#include <teacup/time.hpp>

#include "bridge/payload.hpp"

namespace teacup::storm {

/// What a bolt task knows of the tasks that send to it.
class Upstream {
 public:
  /// `signalling` are the tasks whose signals it waits for.
  Upstream(int taskCount, std::vector<int> signalling)
      : senders_(static_cast<std::size_t>(taskCount) + 1), signalling_(std::move(signalling)) {}

  void noteTuple(int task, std::optional<std::uint32_t> number) {
    Sender& sender = at(task);
    if (sender.signal.state == Signal::State::Silent) sender.signal = {};
    if (number && std::exchange(sender.nextNumber, *number + 1) != *number) ++sender.flaws;
  }
  std::uint64_t flawsFrom(int task) const { return senders_.at(static_cast<std::size_t>(task)).flaws; }

  void noteSignal(int task, Signal signal, TimePoint now) {
    constexpr std::chrono::seconds kLease{5};  // Its task may die, and the first signal of the next be lost.
    Sender& sender = at(task);
    const bool isOver = signal.state >= Signal::State::Drained;
    hasNewRound_ |= isOver && std::exchange(sender.lastRound, signal.round) != signal.round;
    sender.signal = signal;
    sender.until = after(now, kLease);
    lookAt_ = {};
  }
  bool isSilent(int task, TimePoint now) {
    return at(task).signal.state == Signal::State::Silent && now < at(task).until;
  }
  /// The least of their states, where a silent task is a running one.
  Signal::State state(TimePoint now) {
    if (now < lookAt_) return state_;
    state_ = Signal::State::Ended;
    lookAt_ = kNever;
    for (const int task : signalling_) {
      const Sender& sender = at(task);
      if (sender.signal.state < Signal::State::Drained || now >= sender.until)
        return state_ = Signal::State::Running;
      state_ = std::min(state_, sender.signal.state);
      lookAt_ = std::min(lookAt_, sender.until);
    }
    return state_;
  }
  /// Whether any has flushed anew since the last call.
  bool takeNewRound() { return std::exchange(hasNewRound_, false); }
  /// For a task that starts anew.
  void forgetSignals() {
    for (Sender& sender : senders_) sender.signal = {};
    lookAt_ = {};
  }

 private:
  struct Sender {
    Signal signal;
    TimePoint until;
    std::uint64_t lastRound = 0, flaws = 0;
    std::uint32_t nextNumber = 0;
  };

  Sender& at(int task) { return senders_.at(static_cast<std::size_t>(task)); }

  std::vector<Sender> senders_;  // By task id.
  std::vector<int> signalling_;
  Signal::State state_ = Signal::State::Running;
  TimePoint lookAt_;
  bool hasNewRound_ = false;
};

}  // namespace teacup::storm
