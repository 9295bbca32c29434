#include "tasks/task_roster.hpp"

namespace teacup {

TaskRoster::TaskRoster(ExecutorRange range, SignalInbox& inbox)
    : range_(range), inbox_(inbox), places_(range.size()), due_(range.size()) {}

std::vector<Task*> TaskRoster::tasks() const {
  std::vector<Task*> held;
  for (const Place& place : places_) {
    if (place.task != nullptr) held.push_back(place.task);
  }
  return held;
}

TaskRoster::Place* TaskRoster::find(int task) {
  if (!range_.contains(task)) return nullptr;
  Place& place = places_[static_cast<std::size_t>(task - range_.firstTask)];
  return place.task != nullptr ? &place : nullptr;
}

void TaskRoster::add(Task& task, TimePoint now) {
  Place& place = places_[static_cast<std::size_t>(task.id() - range_.firstTask)];
  place.task = &task;
  task.mailbox().signal().rearm();
  review(place, now);
}

void TaskRoster::review(int task, TimePoint now) {
  if (Place* place = find(task)) review(*place, now);
}

void TaskRoster::review(Place& place, TimePoint now) {
  const bool due = place.task->isDue(now);
  due_.set(static_cast<std::size_t>(&place - places_.data()), due);
  const TimePoint deadline = due ? kNever : place.task->wakeAt();
  if (deadline != place.deadline) timers_.set(place, deadline);
}

std::size_t TaskRoster::countDue(TimePoint now) {
  inbox_.take(signalled_);
  for (const int task : signalled_) {
    Place* place = find(task);
    if (place == nullptr) continue;
    place->task->mailbox().signal().rearm();
    review(*place, now);
  }
  while (Place* place = timers_.popDue(now)) review(*place, now);
  return due_.size();
}

}  // namespace teacup
