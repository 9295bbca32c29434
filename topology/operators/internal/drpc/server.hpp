#pragma once

#include <teacup/drpc/components.hpp>

#include <condition_variable>
#include <mutex>
#include <set>

namespace teacup::drpc::detail {

/// The calls of one LocalDRPC, between their callers and the topologies. Any thread may use it.
class Server {
 public:
  using Id = std::int64_t;
  using Failure = DRPCExecutionException::Type;

  explicit Server(std::function<TimePoint()> clock) : clock_(std::move(clock)) {}

  // Callers use these.
  Id submit(std::string function, std::string args, Duration timeout);
  /// Returns how long the call may still take, or zero once it has ended.
  Duration timeLeft(Id call);
  /// Waits for the call to end, for at most `most` on the real clock.
  void await(Id call, Duration most);
  /// Returns the result of a call that has ended, or throws DRPCExecutionException.
  std::string resultOf(Id call);
  void forget(Id call);
  /// Fails the open calls. The server does not read the clock after this.
  void shutDown();

  // Topologies use these. What is said of a call that has ended is ignored.
  /// Returns a number for that start of the spout's task.
  int join(const std::string& function, TaskWaker wake);
  /// Fails the calls that the spout has taken.
  void leave(int spout);
  /// Returns the id and the arguments of the oldest call that waits.
  std::optional<std::pair<Id, std::string>> take(int spout);
  bool isShutDown();
  /// Returns whether anybody was waiting for the result.
  bool answer(Id call, std::string result);
  void fail(Id call);
  void noteAcked(Id call);
  /// Returns an id below which no call is open.
  Id oldestOpen();

 private:
  struct Request {
    std::string function;
    std::string args;
    TimePoint since;
    TimePoint deadline;
    int spout = 0;  // It is 0 until a spout has taken the call.
    bool isAcked = false;
    std::optional<Failure> failure = {};
    std::string outcome = {};
  };
  struct Spout {
    std::string function;
    TaskWaker wake;
  };

  // These need the lock to be held.
  /// Also ends the call if its time is up.
  bool isOpen(Id call);
  TimePoint deadlineOf(const Request& request) const;
  std::string whyUnanswered(const Request& request) const;
  void end(Id call, std::optional<Failure> failure, std::string outcome);

  std::function<TimePoint()> clock_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<Id, Request> requests_;
  std::set<Id> open_;
  std::map<std::string, std::set<Id>> waiting_;
  std::map<int, Spout> spouts_;
  std::set<std::string> served_;
  Id nextId_ = 0;
  int lastSpout_ = 0;
  bool isShutDown_ = false;
};

}  // namespace teacup::drpc::detail
