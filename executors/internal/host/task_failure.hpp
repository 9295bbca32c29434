#pragma once

#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/tuple.hpp>

// A call of user code can end by an exception in two ways. Every driver reports them in the same words.
namespace teacup {

/// Unwinds a call that goes on waiting while its task is being stopped. It is no std::exception, so that user code
/// does not catch it by mistake.
struct TaskInterrupted {
  /// Returns a warning that lacks only its subject. `unwound` is "call" or "cleanup".
  static std::string describe(std::string_view unwound) {
    return text::cat("went on waiting or emitting after it was told to stop, so its ", unwound, " was unwound");
  }
};

/// An exception from user code, put into words.
struct TaskFailure {
  /// Describes the exception that is being handled. `failedInput` is null unless it came from execute().
  static TaskFailure current(std::string_view taskLabel, const Tuple* failedInput) {
    TaskFailure failure;
    // A tuple on one of the builder's own streams, such as a barrier, would tell the user nothing.
    const bool namesInput = failedInput != nullptr && !failedInput->getSourceStreamId().starts_with('$');
    if (namesInput) failure.input = failedInput->toString();
    failure.cause = messageOf(std::current_exception());
    const std::string when = namesInput ? " while executing " + failure.input : "";
    failure.message = text::cat(taskLabel, " threw", when, ": ", failure.cause);
    return failure;
  }

  std::string input;
  std::string cause;
  /// This names the task, the input and the cause.
  std::string message;
};

}  // namespace teacup
