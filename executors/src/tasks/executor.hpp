#pragma once

#include "tasks/task.hpp"

namespace teacup {

/// One fiber, which gives its tasks their turns.
class Executor : public std::enable_shared_from_this<Executor> {
 public:
  Executor(Environment& environment, const ComponentLayout& component)
      : environment_(environment), component_(component) {}

  /// `onExit` is the fiber's last act, and may outlive the environment.
  void spawn(std::function<void()> onExit);
  /// A command. A task may be given to one executor only after another has let go of it.
  void assign(std::vector<Task*> tasks);
  /// No command may be outstanding.
  void exit();
  /// Once it has exited. Joins a dedicated thread.
  void join() { fiber_.reset(); }
  /// See SimulatedTopology.
  std::string findUnnoticedWork();

 private:
  void run();
  TimePoint giveTurn(Fiber& fiber);
  void onHeld(Duration held, Duration limit);

  Environment& environment_;
  const ComponentLayout& component_;
  std::shared_ptr<Fiber> fiber_;
  std::vector<Task*> tasks_, due_;

  std::mutex mutex_;  // Guards the orders, and keeps the fiber from exiting while the watchdog looks at its task.
  std::optional<std::vector<Task*>> nextTasks_;
  bool exiting_ = false;
  std::atomic<bool> hasOrders_{false};  // Stored before the fiber is woken.
  std::atomic<Task*> running_{nullptr};
  Duration lastHeld_{};
};

}  // namespace teacup
