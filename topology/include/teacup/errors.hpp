#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

namespace teacup {

/// The one type that catches whatever Teacup throws, apart from std::bad_alloc. Each such exception is also a
/// std::exception: an Error is a std::runtime_error, and a UsageError is a std::invalid_argument.
class Exception {
 public:
  virtual ~Exception() = default;
  virtual const char* what() const noexcept = 0;
};

/// Something has gone wrong in a run, or with its input. It is the base of the exceptions below.
class Error : public std::runtime_error, public Exception {
 public:
  using std::runtime_error::runtime_error;
  const char* what() const noexcept override { return std::runtime_error::what(); }
};

/// The program has passed an argument that cannot be right, such as a parallelism of 0.
class UsageError : public std::invalid_argument, public Exception {
 public:
  using std::invalid_argument::invalid_argument;
  const char* what() const noexcept override { return std::invalid_argument::what(); }
};

/// A refused submission. what() lists every problem, one to a line.
class InvalidTopologyException : public Error {
 public:
  explicit InvalidTopologyException(const std::string& problem);
  explicit InvalidTopologyException(std::vector<std::string> problems);
  /// Each problem is one sentence.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  std::vector<std::string> problems_;
};

class AlreadyAliveException : public Error {
 public:
  using Error::Error;
};

class NotAliveException : public Error {
 public:
  using Error::Error;
};

/// A basic or batch bolt throws this to fail its input without failing the topology.
class FailedException : public Error {
 public:
  /// The reason goes nowhere unless the bolt reports it.
  explicit FailedException(const std::string& reason = "the tuple failed") : Error(reason) {}
};

/// User code threw. The cause is nested: std::rethrow_if_nested and nested_ptr() reach it.
class TopologyFailedException : public Error, public std::nested_exception {
 public:
  /// Construct it while the cause is being handled.
  TopologyFailedException(const std::string& message, std::string component, int task, std::string input)
      : Error(message), component_(std::move(component)), task_(task), input_(std::move(input)) {}

  const std::string& component() const { return component_; }
  int task() const { return task_; }
  /// Returns the tuple that was being executed, as text, or "" if the exception came from outside execute().
  const std::string& input() const { return input_; }

 private:
  std::string component_;
  int task_;
  std::string input_;
};

/// A simulation cannot go on, or has reached its step limit. what() says what each task waits for.
class TopologyStalledException : public Error {
 public:
  using Error::Error;
};

/// Implementers of Nimbus throw these two, so that every cluster uses the same words.
NotAliveException notAlive(const std::string& topology);
AlreadyAliveException alreadyAlive(const std::string& topology);

/// Returns the message of any exception, even one that is no std::exception.
std::string messageOf(const std::exception_ptr& error);

}  // namespace teacup
