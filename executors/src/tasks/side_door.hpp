#pragma once

#include <condition_variable>

#include "executors/src/routing/router.hpp"

namespace teacup {

/// How a thread of the user's own reaches a task: its calls wait here, in order, for the task's fiber.
class SideDoor {
 public:
  using Call = std::function<void()>;

  SideDoor(const Network& network, int task) : network_(network), task_(task) {}

  // From any thread.
  void post(Call call);
  /// Checks and routes an emit on the caller's thread, and posts the call that `deliver` makes for it. While the
  /// task is backed up, it waits once the cap is reached.
  TaskIds emit(const Destination& to, ValuesView values, const std::function<Call(const Route&)>& deliver);
  bool hasCalls() const { return hasCalls_.load(std::memory_order_relaxed); }

  // From the task.
  void open(std::size_t cap, std::uint64_t seed);
  void relocate(std::shared_ptr<const Placement> placement);
  /// Lets waiting and later emits through, so that cleanup can join their thread.
  void liftCap();
  /// Drops waiting and later calls.
  void close();
  void runCalls();
  /// The task is not backed up.
  void admitMore();

 private:
  void push(Call call, std::unique_lock<std::mutex>& lock);

  // Hints. A user who orders calls across threads has ordered these too, and the doorbell covers the rest.
  std::atomic<bool> hasCalls_{false};
  std::atomic<std::size_t> emits_{0};
  const Network& network_;
  int task_;
  std::mutex mutex_;
  std::condition_variable room_;
  std::vector<Call> calls_;
  std::shared_ptr<const Placement> placement_;
  std::optional<Router> router_;  // Its own, made on first use, so that the task's needs no lock.
  std::size_t cap_ = 0;
  std::uint64_t seed_ = 0;
  bool open_ = false;
};

}  // namespace teacup
