#pragma once

#include <cstddef>
#include <functional>

namespace boost::fibers {
class context;
}

namespace teacup {

/// A Boost.Fiber context that is handed control directly, and hands it back to whoever resumed it. Going round
/// Boost's per-thread ready queue leaves the caller's own fibers alone, and lets two clusters share a thread.
class FiberContext {
 public:
  /// `body` must not throw, and must have returned before the FiberContext is destroyed.
  FiberContext(std::size_t stackBytes, std::function<void()> body);
  FiberContext(const FiberContext&) = delete;
  FiberContext& operator=(const FiberContext&) = delete;

  /// Runs the fiber on this thread until it suspends. False once its body has returned.
  bool resume();
  /// From the fiber itself.
  void suspend();

 private:
  struct Stack {
    const void* bottom = nullptr;
    std::size_t size = 0;
  };
  /// The C++ ABI's per-thread record of the exceptions in flight.
  struct ExceptionState {
    void* caught = nullptr;
    unsigned int uncaught = 0;
  };
  class StackAllocator;

  void run();
  void swapExceptionState();
  void retire();

  std::function<void()> body_;
  boost::fibers::context* context_ = nullptr;
  boost::fibers::context* host_ = nullptr;
  bool finished_ = false;
  ExceptionState exceptions_;
  // For the sanitizers, which must be told of each switch.
  Stack stack_;
  [[maybe_unused]] Stack hostStack_;
  [[maybe_unused]] void* fakeStack_ = nullptr;
  [[maybe_unused]] void* tsanFiber_ = nullptr;
};

}  // namespace teacup
