#pragma once

#include "acking/pending_trees.hpp"
#include "acking/timeout_clock.hpp"
#include "acking/work_rounds.hpp"
#include "host/spout_host.hpp"
#include "tasks/component_task.hpp"
#include "warn_once.hpp"

namespace teacup {

class SpoutTask final : public ComponentTask {
 public:
  SpoutTask(Environment& environment, int id);
  ~SpoutTask() override;

  /// Returns when its oldest tree will have used a tenth of its timeout.
  TimePoint latestBusyTime();

  // The host calls these.
  std::uint64_t addTree(const Value& messageId);
  [[gnu::always_inline]] TaskIds deliver(const Route& route, const Destination& /*to*/, record::Payload payload,
                                         const Value& /*messageId*/, std::uint64_t root) {
    noteEmitAfterEnd(route.stream);
    writeToEach(
        route, payload, [ this, root ]() __attribute__((always_inline))->record::Trees {
          if (root == 0 || !acks_.hasAckers()) return {};
          onlyTree_ = {root, edgeIds_.next()};
          firstEdges_ ^= onlyTree_.id;
          return {&onlyTree_, 1};
        });
    if (root != 0) announce(root);
    return afterEmit(route);
  }
  void deliverRun(const RunRoute& route) {
    noteEmitAfterEnd(route.stream);
    writeRun(route, [] { return record::Trees(); });
  }
  void onFinished(bool finished);
  void waitForWake() {
    pollAt_ = kNever;
    nudge();
  }

 private:
  ComponentHost* host() override { return &host_; }
  void open(const TaskCode& code, bool active) override;
  void close() override;
  void reset(bool died) override;
  void onActive(bool active) override { host_.setActive(active); }
  unsigned possibleWork(unsigned barred) override;
  unsigned workThatNeedsRoom() const override { return Poll; }
  std::uint32_t perform(Work work, std::uint32_t calls) override;
  TimePoint nextDeadline(unsigned barred) override;
  void onClock() override;
  void forgetCall() override { mailbox_.stopPolling(); }

  bool isHeldBack() override {
    const bool awaitsItsTurn = mayEmit() && mayHaveMore_;
    return awaitsItsTurn || !mayBePolled() || backedUp();
  }

  [[gnu::always_inline]] void noteEmitAfterEnd(const StreamLayout& stream) {
    if (host_.hasFinished() && !stream.origin.system) [[unlikely]] {
      ++environment_.status.endings;
    }
  }
  bool mayBePolled() const { return host_.isActive() && !host_.isPaused() && pending_.size() < maxPending_; }
  bool mayEmit() const { return mayBePolled() && !host_.hasFinished(); }
  [[gnu::noinline]] void warnIfStarvedByWindow();
  /// Returns what the clock for timeouts shows at now_.
  TimePoint timeoutTime() {
    if (now_ >= nextLook_) [[unlikely]] {
      lookAtTimeoutClock();
    }
    return timeoutClock_.read(now_);
  }
  [[gnu::noinline]] void lookAtTimeoutClock();
  bool countsRounds() const;
  std::uint32_t poll(std::uint32_t calls);
  void idle();
  void announce(std::uint64_t root);
  void readAnswers(std::uint32_t batches);
  void answer(std::uint64_t root, TraceEvent::Kind fate);

  std::size_t maxPending_ = SIZE_MAX;
  Duration pollInterval_{};
  TimePoint pollAt_;
  TimePoint idleSince_ = kNever;
  bool mayHaveMore_ = true;  // The last poll decides this.
  PendingTrees pending_;     // Its times are those of timeoutClock_.
  TimeoutClock timeoutClock_;
  TimePoint nextLook_;
  WorkRounds rounds_;
  /// Where rounds are counted, each takes at most this much of a tree's timeout.
  Duration timePerRound_{};
  // These belong to the emit at hand.
  detail::TreeEdge onlyTree_{};
  std::uint64_t firstEdges_ = 0;
  /// Without ackers a tree is complete at once, but its ack waits until the emitting call has returned.
  std::vector<std::uint64_t> complete_;
  std::vector<std::uint64_t> completing_;
  // One tree at a time is timed.
  std::uint64_t timedRoot_ = 0;
  TimePoint timedSince_;
  TimePoint lastAnswerAt_;
  WarnOnce warnings_;
  SpoutHost<SpoutTask> host_;
};

}  // namespace teacup
