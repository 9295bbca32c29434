#pragma once

#include <future>

#include "host/component_host.hpp"

namespace teacup {

/// What has gone into and out of a task.
struct TaskTraffic {
  std::uint64_t queued;
  std::uint64_t queueCapacity;
  std::uint64_t crossWorker;
  /// These count tuples by receiving component.
  std::map<std::string, std::uint64_t> sentTo;
  std::map<std::string, std::uint64_t> systemSentTo;
};

/// A task as the control plane sees it.
class TaskControl {
 public:
  virtual ~TaskControl() = default;

  // Any thread may call these.
  virtual int id() const = 0;
  virtual const ComponentLayout& component() const = 0;
  virtual const TaskReport& report() const = 0;
  virtual TaskTraffic traffic() const = 0;
  virtual bool isDown() const = 0;
  /// Returns whether user code holds a copy of a tuple of a tree, which it may yet ack.
  virtual bool holdsTuples() const { return false; }

  /// Returns what its operators hold. Call it only between two steps of a simulation.
  virtual std::vector<ContentsTable> contents(const ContentsQuery& query) = 0;
  /// Has the task read that between two calls of user code. The future is invalid while an earlier one is not
  /// ready, so that questions to a task that is stuck do not pile up.
  virtual std::future<std::vector<ContentsTable>> askForContents(ContentsQuery query) = 0;

  // These are the commands. Each is carried out between two calls of user code, in order.
  /// Has a task that is down keep its input until its start. It takes effect at once.
  virtual void holdInput() = 0;
  /// It must be down, or have been asked to stop.
  virtual void start(std::shared_ptr<const TaskCode> code, bool active) = 0;
  /// Stops the task with its cleanup. `keepInput` holds on to tuples for the next start instead of dropping them.
  virtual void stop(bool keepInput) = 0;
  /// Stops the task without its cleanup, and drops all that is queued.
  virtual void kill() = 0;
  virtual void setActive(bool active) = 0;
  virtual void flush(FlushReason reason) = 0;
  virtual void relocate(std::shared_ptr<const Placement> placement) = 0;
  /// Takes effect at once: no more tuples are executed, and waits return early; those of a cleanup after a grace.
  virtual void halt() = 0;
  /// Takes effect at once: while they are held, no timer of the task fires.
  virtual void holdTimers(bool hold) = 0;
  /// Tells it whether the coming drain ends in its stop, or in a spout's.
  virtual void expectStop(bool expected) = 0;
  virtual bool isHalted() const = 0;
  virtual bool hasCommands() const = 0;
};

}  // namespace teacup
