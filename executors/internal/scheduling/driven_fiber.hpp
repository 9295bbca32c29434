#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "scheduling/fiber_stack.hpp"

namespace boost::fibers {
class context;
}

namespace teacup {

class DrivenFiber;

/// Whoever decides when a DrivenFiber runs. These calls come from inside Boost.Fiber, so they must only take note.
class FiberOwner {
 public:
  virtual ~FiberOwner() = default;
  /// What the fiber was waiting for has come, or it has yielded. The call comes on the thread where it last ran.
  virtual void onReady() = 0;
  /// The fiber has launched another. Returns the owner of that one, or null to leave it to its thread.
  virtual FiberOwner* adopt(const std::shared_ptr<DrivenFiber>& child) = 0;
  /// Its function has returned. This call is the exception: it comes from resume(), and may destroy the owner.
  virtual void onEnded() {}
};

/// The record of the exceptions in flight that the Itanium C++ ABI specifies for each thread.
struct ExceptionState {
  void* caught = nullptr;
  unsigned int uncaught = 0;

  static ExceptionState ofThisThread();
  /// Makes this the thread's state, and returns the state that it replaces.
  ExceptionState install() const;
};

/// A boost::fibers::fiber that runs only inside resume().
///
/// Boost.Fiber does the switching and the waiting, but never chooses what runs: the thread's FiberAlgorithm goes
/// from the caller of resume(), the *driver*, to this fiber, and back as soon as the fiber parks, waits, yields or
/// ends. So Teacup's schedulers stay the policy, and a simulation stays repeatable.
class DrivenFiber : public std::enable_shared_from_this<DrivenFiber> {
 public:
  enum class State {
    /// It has called park(), or has not run yet. Any thread may resume it.
    Parked,
    Running,
    /// It waits inside Boost.Fiber. It belongs to its thread, which has to poll its FiberThread.
    Waiting,
    /// That wait is over. Any thread may resume it.
    Ready,
    Ended,
  };

  /// Makes one of Teacup's own fibers. `body` must not throw. When it has ended, resume() runs `body` again in a
  /// new fiber.
  DrivenFiber(FiberOwner& owner, std::unique_ptr<FiberStack> stack, std::function<void()> body);
  /// Wraps a fiber that user code has launched.
  explicit DrivenFiber(boost::fibers::context& context) : context_(&context) {}

  /// Runs it until it gives up the thread. It must not be waiting.
  State resume();
  /// The running fiber calls this to go back to its driver.
  static void park();
  /// It will never run again, and its owner hears no more of it. Its stack is never freed, since whatever it waits
  /// for points into that.
  void abandon();

  bool isReady() const { return state_.load() == State::Ready; }
  /// Returns whether the real clock or another thread has ended a wait of it since the last call.
  bool takeOutsideWake();
  /// The fiber must have ended.
  std::unique_ptr<FiberStack> takeStack() { return std::move(stack_); }
  FiberOwner* owner() const { return owner_; }

  /// Returns the fiber that this thread is running, or null. It is safe in a signal handler, like currentStack().
  static DrivenFiber* current();
  /// Returns null if there is none, or if it is user code's.
  static const FiberStack* currentStack();
  /// Returns whether a fiber that has been suspended can go on on another thread without harm. From version 1.88
  /// on, Boost.Context then overwrites the old thread's ExceptionState.
  static bool canChangeThread();

 private:
  friend class FiberAlgorithm;

  /// Returns the fiber that was current before.
  static DrivenFiber* makeCurrent(DrivenFiber* fiber);
  void launch();
  void enter();
  /// These run on the fiber's own stack, just after a switch to it and just before one from it.
  void onEntered();
  void onLeaving();
  /// This runs on the fiber's own stack, which it has reached from `parent`'s without a driver's help.
  void takeOverFrom(DrivenFiber& parent);
  void becomeReady(bool fromOutside);
  void watchEnd();
  void startSwitch(void** savedFakeStack) const;

  std::mutex mutex_;  // It keeps the owner from going while another thread tells it something.
  FiberOwner* owner_ = nullptr;
  std::unique_ptr<FiberStack> stack_;
  std::function<void()> body_;
  boost::fibers::context* context_ = nullptr;
  boost::fibers::context* driver_ = nullptr;
  std::atomic<State> state_{State::Parked};  // Becoming Ready publishes the rest to the next driver.
  ExceptionState exceptions_;
  bool isEndWatched_ = false;
  bool hasOutsideWake_ = false;
  // These are for the sanitizers, which must be told of each switch.
  [[maybe_unused]] const void* driverStack_ = nullptr;
  [[maybe_unused]] std::size_t driverStackSize_ = 0;
  [[maybe_unused]] void* fakeStack_ = nullptr;
  [[maybe_unused]] void* tsanFiber_ = nullptr;
};

}  // namespace teacup
