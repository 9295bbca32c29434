#pragma once

#include <condition_variable>

#include "host/host_driver.hpp"
#include "routing/router.hpp"
#include "tracing/task_report.hpp"
#include "warn_once.hpp"

namespace teacup {

/// The calls that threads of the user's own make to a task's collector. They wait here for the task, and take
/// effect in their order. A thread that finds the queue full blocks.
class ExternalCallQueue {
 public:
  using Call = std::function<void()>;
  struct Limits {
    std::size_t calls;
    std::size_t bytes;
  };

  ExternalCallQueue(const ComponentLayout& component, int task, HostDriver& driver, const TaskReport& report)
      : component_(component), task_(task), driver_(driver), report_(report) {}

  // Any thread may call these.
  void post(Call call, std::size_t bytes = 0);
  /// Checks and routes an emit on the caller's thread, and posts the call that `deliver` makes for it.
  TaskIds emit(const Destination& to, ValuesView values, const Value& messageId,
               const std::function<Call(const Route&)>& deliver);
  bool hasCalls() const { return hasCalls_.load(std::memory_order_relaxed); }

  // Only the task calls these.
  void open(Limits limits, std::uint64_t seed);
  void relocate(ClusterView cluster);
  /// Lets waiting and later calls through, so that cleanup can join their thread.
  void liftLimits();
  /// Drops waiting and later calls.
  void close();
  /// Runs all calls that have been posted so far. Inside one of them it does nothing, which keeps their order.
  void runAll();
  /// Runs at least one, and goes on until `pause`.
  void runSome(const std::atomic<bool>& pause);

 private:
  void awaitRoom(std::unique_lock<std::mutex>& lock);
  void push(Call call, std::size_t bytes, std::unique_lock<std::mutex>& lock);
  void runTaken(const std::atomic<bool>* pause);

  // This is only a hint. A user who orders calls across threads has ordered this too, and the driver's notify()
  // covers the rest.
  std::atomic<bool> hasCalls_{false};
  const ComponentLayout& component_;
  int task_;
  HostDriver& driver_;
  const TaskReport& report_;

  // Only the task uses these.
  std::vector<Call> taken_;
  std::size_t nextTaken_ = 0;
  bool running_ = false;

  std::mutex mutex_;
  std::condition_variable room_;
  std::vector<Call> posted_;
  std::size_t postedBytes_ = 0;
  Limits limits_{};
  std::size_t stretch_ = 0;  // From 1 on, this is a factor on the limits.
  bool open_ = false;
  bool unlimited_ = false;
  ClusterView cluster_;
  // The queue makes a router of its own on first use, so that the task's router needs no lock.
  std::optional<Router> router_;
  std::uint64_t seed_ = 0;
  WarnOnce warnings_;
};

}  // namespace teacup
