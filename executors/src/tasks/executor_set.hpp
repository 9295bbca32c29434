#pragma once

#include "tasks/executor.hpp"

namespace teacup {

/// Makes a topology's executors, and deals its tasks out to them.
class ExecutorSet final : public Executors {
 public:
  /// `tasks` is in the order of their ids, and must be complete before the first assign().
  ExecutorSet(Environment& environment, const std::vector<std::unique_ptr<Task>>& tasks);

  StackDemand held() const override;
  StackDemand lackingFor(const Plan& plan) const override;
  void reserve(const Plan& plan) override;
  void assign(const Plan& plan) override;
  bool areMoving() const override { return assignments_.unsettled.load() != 0; }
  const TaskControl* aheadOf(int task) const override;
  std::vector<const TaskControl*> inTurnSince(TimePoint time) const override;
  void exit() override;
  bool areExiting() const override { return exiting_->load() != 0; }
  void join() override;

  /// See SimulatedTopology.
  std::string findUnnoticedWork() const;
  void listMoves(std::vector<Move>& moves) const;

 private:
  using Group = std::vector<std::shared_ptr<Executor>>;
  using Ranges = std::span<const ExecutorRange>;

  /// Calls `visit` with each component, in order, and its part of the plan.
  void forEachComponent(const Plan& plan, const std::function<void(const ComponentLayout&, Ranges)>& visit) const;
  std::shared_ptr<Executor> spawn(const ComponentLayout& component);
  void dismiss(Executor& executor);
  std::vector<Executor*> match(const ComponentLayout& component, Ranges ranges);

  Environment& environment_;
  const std::vector<std::unique_ptr<Task>>& tasks_;
  TaskAssignments assignments_;
  // An executor that a rebalance leaves without tasks stays parked: senders may wake it, and a child process lives
  // only as long as the thread that started it.
  std::map<const ComponentLayout*, Group> groups_;
  // Its fall to 0 publishes all that the executors did.
  std::shared_ptr<std::atomic<int>> exiting_ = std::make_shared<std::atomic<int>>(0);
};

}  // namespace teacup
