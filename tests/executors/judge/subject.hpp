#pragma once

#include "tests/executors/judge/plan.hpp"

// A plan as a topology whose components write down all that they see and do, through the public API alone.
namespace teacup::tests::judge {

/// One task's notes. Moments are readings of one counter that all tasks share.
struct TaskLog {
  struct Received {
    int sourceTask;
    std::string stream;
    Values values;
    /// 0 if it was never answered.
    std::uint64_t answeredAt = 0;
    bool failed = false;
    bool operator==(const Received&) const = default;
  };
  struct Sent {
    std::string stream;
    Values values;
    std::vector<int> receivers;
    /// Places in `received`.
    std::vector<std::size_t> anchors;
    /// From a spout, with its place in `sent` as its message id.
    bool rootsTree;
    bool operator==(const Sent&) const = default;
  };
  struct Answer {
    std::size_t messageId;
    bool acked;
    std::uint64_t at;
    /// It came as late as the default message timeout.
    bool timedOut;
    bool operator==(const Answer&) const = default;
  };

  const ComponentPlan* component = nullptr;
  int index = 0;
  std::vector<int> workerTasks;
  std::vector<Received> received;
  std::vector<Sent> sent;
  std::vector<Answer> answers;
  int ticks = 0;

  bool operator==(const TaskLog&) const = default;
};

/// Each task writes only its own log.
struct Logs {
  std::vector<TaskLog> byTask = std::vector<TaskLog>(64);
  std::atomic<std::uint64_t> moments{0};
};

/// `plan` and `logs` must outlive the topology's run.
TopologyBuilder builderFor(const Plan& plan, bool mayForget, Logs& logs);

}  // namespace teacup::tests::judge
