#pragma once

#include <boost/context/continuation.hpp>
#include <boost/fiber/algo/algorithm.hpp>
#include <boost/fiber/context.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <condition_variable>
#include <deque>

#include "scheduling/driven_fiber.hpp"
#include "scheduling/fiber_thread.hpp"

namespace teacup {

struct FiberProperties : boost::fibers::fiber_properties {
  using fiber_properties::fiber_properties;

  /// This is false for a fiber that has just been launched.
  bool isKnown = false;
  /// This is null for a fiber that is not Teacup's.
  std::shared_ptr<DrivenFiber> driven;
};

/// Boost.Fiber's scheduling algorithm on each thread that runs Teacup's fibers.
///
/// It runs a DrivenFiber only when a driver asks for that, and then picks that driver next. A DrivenFiber is
/// attached to the thread only while it runs or waits, so at any other time it is free to move. All other fibers,
/// such as a test's own, take turns as they would under Boost's round_robin.
class FiberAlgorithm final : public boost::fibers::algo::algorithm_with_properties<FiberProperties>,
                             public FiberThread {
 public:
  using Context = boost::fibers::context;

  FiberAlgorithm();
  ~FiberAlgorithm() override;
  static FiberAlgorithm& current();
  /// Returns null if the thread has none.
  static FiberAlgorithm* find();

  // DrivenFiber calls these.
  /// The next fiber that is launched is that one's.
  void expectLaunch(DrivenFiber& fiber) { launching_ = &fiber; }
  /// Returns when something has switched back to the caller.
  void switchTo(Context& target);
  /// Frees the fibers that have ended, and ends the waits that are over.
  void runDispatcher();
  /// If it waits on this thread, the thread lets go of it for good.
  void release(DrivenFiber& fiber);
  /// A driver calls this when it has got the thread back. It does not return if the fiber has called exit().
  void passOnExit();

  Time nextPoll() const override;
  void poll() override;
  void awaitPoll() override { waitForNotice(nextPoll()); }
  void awaitPollUntil(Time latest) override { waitForNotice(std::min(nextPoll(), latest)); }
  void setBell(std::function<void()> bell) override;
  bool hasWaitingFibers() const override { return !waiting_.empty(); }

  // Boost.Fiber calls these.
  void awakened(Context* context, FiberProperties& properties) noexcept override;
  Context* pick_next() noexcept override;
  bool has_ready_fibers() const noexcept override { return !others_.empty(); }
  void suspend_until(const Time& deadline) noexcept override;
  void notify() noexcept override;

 private:
  struct ThreadEnd;

  Context* chooseNext();
  void noteLeaving(DrivenFiber& fiber);
  void noteDirectLaunch();
  static void offerToParent(DrivenFiber& parent, Context& context, FiberProperties& properties);
  void onDrivenAwakened(DrivenFiber& fiber);
  void waitForNotice(Time deadline);
  void prepareForThreadEnd();

  /// These are the fibers that are ready and are not Teacup's. Boost's dispatcher is among them unless it is
  /// running.
  std::deque<Context*> others_;
  boost::unordered_flat_set<DrivenFiber*> waiting_;
  /// This is what pick_next() has returned last. If another fiber is running, launch::dispatch has switched to it.
  Context* picked_;

  // Each of these says what the next call from Boost means.
  Context* target_ = nullptr;
  bool expectsDriver_ = false;
  bool isRegistering_ = false;
  DrivenFiber* launching_ = nullptr;
  /// These are the caller of runDispatcher(), and whether the dispatcher has told its deadline yet.
  Context* dispatcherCaller_ = nullptr;
  bool hasDispatcherAnswered_ = false;

  /// This is when the first timed wait ends, unless waits have begun or ended since the dispatcher last ran.
  Time deadline_ = Time::max();
  bool isDeadlineStale_ = false;
  /// This is the call of exit() that a DrivenFiber has made.
  boost::context::continuation exiting_;

  std::mutex mutex_;
  std::condition_variable noticed_;
  std::atomic<bool> hasNotice_{false};  // This is set under the lock, and before the bell rings.
  std::function<void()> bell_;
};

}  // namespace teacup
