#include <teacup/text.hpp>

#include "drpc/server.hpp"

namespace teacup::drpc::detail {
namespace {

/// A topology that has just been submitted takes a moment to open its spouts. A wrong name should not take minutes.
constexpr std::chrono::seconds kPatienceForUnknownFunction{10};

}  // namespace

Server::Id Server::submit(std::string function, std::string args, Duration timeout) {
  const std::scoped_lock lock(mutex_);
  if (isShutDown_) throw DRPCExecutionException(Failure::SERVER_SHUTDOWN, "the DRPC server has been shut down");
  const Id id = nextId_;
  ++nextId_;
  const TimePoint now = clock_();
  open_.insert(id);
  waiting_[function].insert(id);
  for (const auto& [number, spout] : spouts_) {
    if (spout.function == function) spout.wake();
  }
  requests_.emplace(id, Request{std::move(function), std::move(args), now, after(now, timeout)});
  return id;
}

TimePoint Server::deadlineOf(const Request& request) const {
  if (served_.contains(request.function)) return request.deadline;
  return std::min(request.deadline, request.since + kPatienceForUnknownFunction);
}

std::string Server::whyUnanswered(const Request& request) const {
  if (request.isAcked) return "its tuples were acked, but no result came back";
  if (request.spout != 0) return "its topology is still at work on it";
  if (served_.contains(request.function)) return "no spout has taken it: its topology is busy, inactive or gone";
  const std::vector<std::string> served(served_.begin(), served_.end());
  if (served.empty()) {
    return "no topology serves any function; for a simulated cluster, write LocalDRPC drpc(cluster)";
  }
  return text::cat("the functions that are served are ", text::list(served),
                   text::didYouMean(request.function, served));
}

bool Server::isOpen(Id call) {
  if (!open_.contains(call)) return false;
  const Request& request = requests_.at(call);
  if (clock_() < deadlineOf(request)) return true;
  end(call, Failure::SERVER_TIMEOUT, "has timed out: " + whyUnanswered(request));
  return false;
}

void Server::end(Id call, std::optional<Failure> failure, std::string outcome) {
  const bool wasOpen = open_.erase(call) != 0;
  if (!wasOpen) return;
  Request& request = requests_.at(call);
  if (const auto queue = waiting_.find(request.function); queue != waiting_.end()) {
    queue->second.erase(call);
    if (queue->second.empty()) waiting_.erase(queue);
  }
  request.failure = failure;
  request.outcome = std::move(outcome);
  ended_.notify_all();
}

Duration Server::timeLeft(Id call) {
  const std::scoped_lock lock(mutex_);
  return isOpen(call) ? std::max(deadlineOf(requests_.at(call)) - clock_(), Duration(1)) : Duration();
}

void Server::await(Id call, Duration most) {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, std::min<Duration>(most, std::chrono::hours(1)), [&] { return !open_.contains(call); });
}

std::string Server::resultOf(Id call) {
  const std::scoped_lock lock(mutex_);
  const Request& request = requests_.at(call);
  if (!request.failure) return request.outcome;
  throw DRPCExecutionException(*request.failure,
                               text::cat("the call of ", text::quote(request.function), " ", request.outcome));
}

void Server::forget(Id call) {
  const std::scoped_lock lock(mutex_);
  end(call, std::nullopt, "");
  requests_.erase(call);
}

void Server::shutDown() {
  const std::scoped_lock lock(mutex_);
  isShutDown_ = true;
  while (!open_.empty()) end(*open_.begin(), Failure::SERVER_SHUTDOWN, "was open when its server was shut down");
  for (const auto& entry : spouts_) entry.second.wake();
}

int Server::join(const std::string& function, TaskWaker wake) {
  const std::scoped_lock lock(mutex_);
  served_.insert(function);
  ++lastSpout_;
  spouts_[lastSpout_] = {function, std::move(wake)};
  return lastSpout_;
}

void Server::leave(int spout) {
  const std::scoped_lock lock(mutex_);
  spouts_.erase(spout);
  for (const Id call : std::vector(open_.begin(), open_.end())) {
    if (requests_.at(call).spout == spout) end(call, Failure::FAILED_REQUEST, "has failed: its spout has stopped");
  }
}

std::optional<std::pair<Server::Id, std::string>> Server::take(int spout) {
  const std::scoped_lock lock(mutex_);
  for (;;) {
    const auto queue = waiting_.find(spouts_.at(spout).function);
    if (queue == waiting_.end() || queue->second.empty()) return std::nullopt;
    const Id call = *queue->second.begin();
    queue->second.erase(queue->second.begin());
    if (!isOpen(call)) continue;
    Request& request = requests_.at(call);
    request.spout = spout;
    return std::pair(call, std::move(request.args));
  }
}

bool Server::isShutDown() {
  const std::scoped_lock lock(mutex_);
  return isShutDown_;
}

bool Server::answer(Id call, std::string result) {
  const std::scoped_lock lock(mutex_);
  if (!isOpen(call)) return false;
  end(call, std::nullopt, std::move(result));
  return true;
}

void Server::fail(Id call) {
  const std::scoped_lock lock(mutex_);
  if (isOpen(call)) {
    end(call, Failure::FAILED_REQUEST, "has failed: one of its tuples was failed, or has timed out");
  }
}

void Server::noteAcked(Id call) {
  const std::scoped_lock lock(mutex_);
  if (isOpen(call)) requests_.at(call).isAcked = true;
}

Server::Id Server::oldestOpen() {
  const std::scoped_lock lock(mutex_);
  while (!open_.empty()) {
    // If the call's time is up, isOpen() removes it from open_.
    const Id oldest = *open_.begin();
    if (isOpen(oldest)) return oldest;
  }
  return nextId_;
}

}  // namespace teacup::drpc::detail
