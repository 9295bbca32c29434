#include "control/control_fiber.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "control/submission.hpp"
#include "tracing/fatal_events.hpp"

namespace teacup {

void ControlFiber::spawn(TakeTurn takeTurn) {
  const auto onHeld = [call = userCall_](Duration held) {
    const std::scoped_lock lock(call->mutex);
    if (call->onHeld) call->onHeld(held);
  };
  fiber_ = scheduler_.spawn({.onHeld = onHeld}, std::move(takeTurn));
}

void ControlFiber::runWatched(const std::function<void()>& call, std::function<void(Duration)> onHeld) {
  const auto swapWatcher = [&] {
    const std::scoped_lock lock(userCall_->mutex);
    userCall_->onHeld.swap(onHeld);
  };
  watchThisThread();
  swapWatcher();
  call();
  swapWatcher();
}

std::shared_ptr<Outcome> ControlFiber::post(std::function<void()> command) {
  auto outcome = std::make_shared<Outcome>();
  const std::scoped_lock lock(mutex_);
  if (closed_) {
    outcome->error = std::make_exception_ptr(notAlive(topology_));
    outcome->done = true;
  } else {
    commands_.emplace_back(std::move(command), outcome);
    fiber_->wake();
  }
  return outcome;
}

void ControlFiber::hurry() {
  const std::scoped_lock lock(mutex_);
  hurried_ = true;
  if (!closed_) fiber_->wake();
}

void ControlFiber::report(Incident incident) {
  const std::scoped_lock lock(mutex_);
  incidents_.push_back(std::move(incident));
  fiber_->wake();
}

std::optional<Incident> ControlFiber::takeIncident() {
  const std::scoped_lock lock(mutex_);
  if (incidents_.empty()) return std::nullopt;
  Incident first = std::move(incidents_.front());
  incidents_.pop_front();
  return first;
}

void ControlFiber::finish(Outcome& outcome, std::exception_ptr error) {
  outcome.error = std::move(error);
  outcome.done = true;
  scheduler_.signal();
}

bool ControlFiber::runCommand() {
  std::unique_lock lock(mutex_);
  if (commands_.empty()) {
    hurried_ = false;
    return false;
  }
  auto [command, outcome] = std::move(commands_.front());
  commands_.pop_front();
  lock.unlock();
  std::exception_ptr error;
  try {
    command();
  } catch (...) {
    error = std::current_exception();
  }
  command = nullptr;
  finish(*outcome, std::move(error));
  return true;
}

void ControlFiber::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  const auto refused = std::move(commands_);
  commands_.clear();
  lock.unlock();
  for (const auto& entry : refused) finish(*entry.second, std::make_exception_ptr(notAlive(topology_)));
}

}  // namespace teacup
