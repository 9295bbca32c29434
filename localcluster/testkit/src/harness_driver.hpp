#pragma once

#include <teacup/testkit/harness.hpp>

#include "host/bolt_host.hpp"
#include "host/spout_host.hpp"
#include "host/standalone_driver.hpp"
#include "rest_of_topology.hpp"
#include "written_rows.hpp"

namespace teacup::testkit {

/// Drives a host by hand, on a clock that moves only when the test or the component says so. A batch spout has two
/// hosts: its coordinator is the spout, and what emits its tuples is the bolt.
class Harness::Driver final : public StandaloneDriver {
 public:
  static std::unique_ptr<Driver> around(const ComponentObject& object, const Config& conf, bool isSpout);
  Driver(std::unique_ptr<TopologyLayout> alone, bool isSpout);
  ~Driver() override;

  /// Runs `action` as a call of the component's task, after what other threads have asked of its collector.
  void call(const std::function<void()>& action = {});
  /// After a stall, call() refuses every action until this has been called. The next action must then be restore().
  void forgetStall() { hasStalled_ = false; }
  const ComponentLayout& component() const { return host_->component(); }
  RestOfTopology& rest() { return *rest_; }

  // Each of these must run inside call().
  void start();
  void restore();
  void advanceTime(Duration length);
  void endInput();
  void checkpoint();
  void execute(const Tuple& input);
  void nextTuple();
  void answerTree(const Value& messageId, bool ack);
  void close();

  bool hasFinished() const { return spout_->hasFinished(); }

  // The hosts call these.
  TimePoint now() const override { return time_.load(); }
  void log(LogLevel /*level*/, std::string_view /*message*/) override {}
  void notify() override {}
  bool callerMayBlock() const override { return false; }
  void suspend(TimePoint deadline, const std::function<bool()>& done) override;
  bool isSimulated() const override { return true; }
  bool isStopping() const override { return false; }
  void recordError(std::string_view message) override { errors.emplace_back(message); }
  void sendMessage(int /*task*/, std::shared_ptr<const ValueList>&& message, bool /*wakes*/) override {
    rest_->receive(std::move(message));
  }
  void restart() override { restartWanted_ = true; }

  static ValuesView admit(const Route& /*route*/, ValuesView values) { return values; }
  TaskIds deliver(const Route& route, const Destination& to, ValuesView values, Anchors anchors);
  void answer(const Tuple& input, bool ack);
  static void resetTimeout(const Tuple& /*input*/) {}

  std::uint64_t addTree(const Value& messageId);
  TaskIds deliver(const Route& route, const Destination& to, ValuesView values, const Value& messageId,
                  std::uint64_t root);
  static void onFinished(bool /*finished*/) {}
  static void waitForWake() {}

  std::vector<Emitted> emitted;
  std::vector<Tuple> acked;
  std::vector<Tuple> failed;
  std::vector<std::string> errors;
  WrittenRows written;

 private:
  void stop(bool died);
  void runDueFibers();
  [[noreturn]] void throwStalled(std::chrono::seconds waited);
  /// Returns the time at which the next of the component's fibers wakes from a sleep.
  TimePoint nextSleeper();
  void moveClock(TimePoint to) { time_ = std::max(now(), to); }
  std::vector<ComponentHost*> hosts();

  std::unique_ptr<TopologyLayout> ownLayout_;
  std::optional<BoltHost<Driver>> bolt_;
  std::optional<SpoutHost<Driver>> spout_;
  ComponentHost* host_;  // This is the host of the user's component.
  std::optional<RestOfTopology> rest_;
  std::atomic<TimePoint> time_{};  // Any thread may read it. It orders nothing.
  std::uint64_t trees_ = 0;
  std::multiset<Value> unanswered_;
  /// While a batch spout emits a batch, this is the batch's number.
  Value batch_;
  bool restartWanted_ = false;
  bool hasStalled_ = false;
};

}  // namespace teacup::testkit
