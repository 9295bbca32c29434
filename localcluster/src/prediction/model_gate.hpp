#pragma once

#include <teacup/cluster/cost.hpp>

#include "transport/gate.hpp"

namespace teacup::prediction {

/// A tuple that has been sent, and is not done yet.
struct Transfer {
  /// This is the number of the spout's tuple that it stems from.
  std::uint32_t tree;
  int receiver;
  TimePoint sentAt = {};
  std::int64_t removedAtSend = 0;
};

/// Lets a model pass single tuples through the engine's gate, which counts batches.
class ModelGate {
 public:
  ModelGate(const Gate::Limits& limits, bool tracked) : gate_(limits) {
    constexpr std::int64_t kBytesOfATuple = 32;
    tuple_.records = 1;
    tuple_.tracked = tracked;
    tuple_.heldBytes = kBytesOfATuple - tuple_.bytes();
  }

  bool isOverHalfFull() const { return gate_.isOverHalfFull(); }

  void enter(Transfer& transfer, Seconds now) {
    transfer.sentAt = onClock(now);
    transfer.removedAtSend = gate_.removed();
    gate_.add(tuple_);
  }
  /// Call it after enter(). It returns whether the sender has to stop.
  bool charge(Gate::Account& account) { return gate_.charge(account, tuple_); }
  void leave(const Transfer& transfer, Seconds now) {
    if (tuple_.tracked && gate_.limits().work != Duration::zero()) {
      tuple_.postedAt = transfer.sentAt;
      tuple_.removedAtPost = transfer.removedAtSend;
      gate_.measure(tuple_, onClock(now));
    }
    gate_.remove(1, tuple_.bytes());
  }

 private:
  static TimePoint onClock(Seconds time) {
    constexpr std::chrono::years kLatest{200};
    return TimePoint(std::chrono::duration_cast<Duration>(std::min<Seconds>(time, kLatest)));
  }

  Gate gate_;
  Batch tuple_;
};

}  // namespace teacup::prediction
