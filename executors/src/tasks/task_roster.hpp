#pragma once

#include "scheduling/ranked_set.hpp"
#include "scheduling/timer_queue.hpp"
#include "tasks/task.hpp"

namespace teacup {

/// The tasks that one executor has in hand, and which of them are due. A turn costs no more for there being many.
class TaskRoster {
 public:
  /// It has a place for each task of the range, and starts empty.
  TaskRoster(ExecutorRange range, SignalInbox& inbox);

  ExecutorRange range() const { return range_; }
  std::vector<Task*> tasks() const;
  /// Its signal must be connected to the inbox.
  void add(Task& task, TimePoint now);
  /// Call it after the task's turn. It does nothing for a task that the roster lacks.
  void review(int task, TimePoint now);
  /// Takes note of signals and of the time, and returns how many tasks are due.
  std::size_t countDue(TimePoint now);
  /// The tasks that are due are ranked by their ids.
  Task& nthDue(std::size_t rank) const { return *places_[due_.nth(rank)].task; }
  /// Returns when time alone will make another task due.
  TimePoint nextDeadline() const { return timers_.earliest(); }

 private:
  struct Place : Timed {
    Task* task = nullptr;
  };

  Place* find(int task);
  void review(Place& place, TimePoint now);

  ExecutorRange range_;
  SignalInbox& inbox_;
  std::vector<Place> places_;
  RankedSet due_;
  TimerQueue<Place> timers_;
  std::vector<int> signalled_;
};

}  // namespace teacup
