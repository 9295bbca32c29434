#pragma once

#include <boost/context/continuation.hpp>

#include <functional>
#include <optional>

#include "scheduling/fiber_stack.hpp"

namespace teacup {

/// A stack with a function on it, which is handed control directly, and hands it back to whoever resumed it.
///
/// It is a continuation of Boost.Context, the layer that Boost.Fiber switches with. That library's `fiber` would
/// do, but from Boost 1.88 to 1.91 it gives the exception state of a fiber that has changed thread to the old
/// thread.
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

  /// That of the fiber that this thread is running, or null. Safe in a signal handler.
  static const FiberStack* currentStack();

 private:
  /// The record of the exceptions in flight that the Itanium C++ ABI specifies for each thread.
  struct ExceptionState {
    void* caught = nullptr;
    unsigned int uncaught = 0;
  };

  boost::context::continuation enter();
  void swapExceptionState();

  std::function<void()> body_;
  std::optional<FiberStack> stack_;  // Until the body has returned.
  boost::context::continuation fiber_, host_;
  ExceptionState exceptions_;
  // For the sanitizers, which must be told of each switch.
  [[maybe_unused]] const void* hostStack_ = nullptr;
  [[maybe_unused]] std::size_t hostStackSize_ = 0;
  [[maybe_unused]] void* fakeStack_ = nullptr;
  [[maybe_unused]] void* tsanFiber_ = nullptr;
};

}  // namespace teacup
