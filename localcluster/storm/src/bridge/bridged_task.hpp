#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "bridge/allowance.hpp"
#include "bridge/payload.hpp"
#include "bridge/task_inbox.hpp"
#include "host/standalone_driver.hpp"

namespace teacup::storm {

/// Drives a host on a thread of its own, as one task of Apache Storm. It routes the tuples itself, and Storm
/// carries them and keeps their trees. This is what spouts and bolts share.
class BridgedTask : public StandaloneDriver {
 public:
  /// Runs one instance after another, until stop().
  void run();

  // From other threads.
  void stop();
  TaskInbox& inbox() { return inbox_; }
  const TaskReport& report() const { return report_; }
  /// Every few milliseconds: a long call holds no output back, and a run of calls leaves room for timers.
  virtual void nudge(TimePoint now);

  // For the host.
  /// Throws for an opaque value.
  static ValuesView admit(const Route& route, ValuesView values) {
    if (std::ranges::any_of(values, &Value::holdsOpaque)) [[unlikely]]
      refuseOpaque(route.stream.origin, values);
    return values;
  }
  static bool knowsReceivers(const Route& /*route*/, const Destination& /*to*/, ValuesView /*values*/) {
    return true;
  }

 protected:
  static constexpr std::chrono::milliseconds kSignalInterval{1000};
  /// To a spout whose timeout is shorter than Storm's: some tree has had its timeout reset.
  static constexpr std::string_view kResetTopic = "reset timeouts";

  BridgedTask(BridgedWorker& worker, int task, Link& link);

  HostSetting hostSetting();
  const ComponentLayout& component() const { return layout_.componentOf(task_); }
  bool isStopping() const final { return stopping_ || restarting_; }
  void setProvenance(const detail::Provenance& provenance) final { provenance_ = provenance; }

  /// The parts of an emit's frame, before and after its trees.
  void writeAddress(WireWriter& out, const Route& route, std::span<const int> receivers) const {
    address(out, route.stream.index - firstStream_, receivers);
  }
  PayloadHeader headerFor(const Route& route) const { return {route.stream.index + 1, provenance_}; }
  bool numbersTuples() const { return !nextNumbers_.empty(); }
  /// Calls `put` with a function that writes an emit: once, or if tuples are numbered, for each receiver. `trees`
  /// writes the part of the frame that has them.
  template <class Trees, class Put>
  void frameEmit(const Route& route, ValuesView values, bool isRoot, const Trees& trees, const Put& put) {
    PayloadHeader header = headerFor(route);
    const auto frame = [&](std::span<const int> receivers) {
      put([&](WireWriter& out) {
        writeAddress(out, route, receivers);
        trees(out);
        header.write(out);
        for (const Value& value : values) out.value(value);
      });
    };
    if (!numbersTuples() || isRoot || route.tasks.empty()) return frame(route.tasks);
    for (const int& task : route.tasks) {
      header.number = nextNumbers_[static_cast<std::size_t>(task)]++;
      frame({&task, 1});
    }
  }
  /// With what the last put() has returned. It waits while the JVM takes no output.
  void makeRoom(std::size_t unsent) {
    if (unsent >= kBatchBytes) [[unlikely]]
      sendOrWait();
  }
  /// After an emit. It waits while too much is on its way to one of the receivers.
  void spendAllowances(const Route& route, ValuesView values);
  void returnProbe(int sender, std::uint64_t id);
  /// From any thread.
  void sendSignal(Signal signal) { sendSignal(signal, signalReceivers_); }
  /// Sends it if it is new, or is due again.
  void announce(Signal signal);
  /// Whether the task has waited for room since the last call.
  bool takeWaitedForRoom() { return std::exchange(waitedForRoom_, false); }
  void sendMessage(int task, std::shared_ptr<const ValueList>&& message, bool wakes) final;
  void onBusy(bool busy) final { busy_ += busy ? 1 : -1; }

  BridgedWorker& worker_;
  Link& link_;
  Random seeds_;
  /// Of this turn.
  TimePoint now_;
  int busy_ = 0;

 private:
  static constexpr std::size_t kBatchBytes = 32 << 10;

  virtual ComponentHost& host() = 0;
  virtual void begin(const TaskCode& code, const HostSeeds& seeds) = 0;
  /// A little of what has come from the JVM, or of the component's own work. False if there is none.
  virtual bool work() = 0;
  /// When work() may have more to do, without any input.
  virtual TimePoint nextWork() const = 0;
  virtual void close() { host().close(); }
  /// From any thread: puts on the link what has been emitted, and is not there yet.
  virtual void completeOutput() {}

  TimePoint now() const final { return std::chrono::system_clock::now(); }
  void log(LogLevel level, std::string_view message) final;
  void notify() final { inbox_.ring(); }
  bool callerMayBlock() const final { return true; }
  void suspend(TimePoint deadline, const std::function<bool()>& done) final;
  void recordError(std::string_view message) final { worker_.reporter.error(task_, message); }
  void require(std::string_view call) const final;
  void receiveMessages(Duration patience) final;
  std::shared_ptr<const ValueList> awaitMessage(std::string_view topic, Duration patience) final;
  bool isDistributed() const final { return true; }
  void restart() final { restarting_ = pause_ = true; }

  [[noreturn]] static void refuseOpaque(const detail::StreamOrigin& origin, ValuesView values);
  static void address(WireWriter& out, std::uint32_t stream, std::span<const int> receivers) {
    out.fixed(stream).fixed(static_cast<std::int32_t>(receivers.size()));
    for (const int task : receivers) out.fixed(task);
  }
  bool awaitStart();
  void live();
  void turn();
  void runFibers();
  /// Reports the exception at hand, and ends the process unless the task may go on.
  void fail();
  /// Until the bell, the deadline, room for output that is waiting, or if it is wanted, input.
  void wait(TimePoint deadline, bool wantsInput);
  /// The same inside a call, which is unwound if it goes on waiting after it has been told to stop.
  void waitInsideCall(TimePoint deadline, bool wantsInput);
  void takeInputOfCycle();
  void awaitLetter(Duration patience, const std::function<bool()>& hasCome);
  void sendOrWait();
  void sendSignal(Signal signal, std::span<const int> receivers);
  Allowance& allowanceFor(int receiver);
  void awaitAllowance(int receiver);
  void handle(const Letter& letter);

  TaskInbox inbox_;
  std::atomic<bool> stopping_{false};
  bool restarting_ = false, waitedForRoom_ = false;
  int waitsWhileStopping_ = 0;
  std::size_t inputAllowance_ = 0;
  std::uint32_t firstStream_;
  detail::Provenance provenance_;
  /// By receiver. Empty unless tuples are numbered.
  std::vector<std::uint32_t> nextNumbers_;
  std::vector<int> signalReceivers_;
  boost::unordered_flat_map<int, Allowance> allowances_;
  std::optional<Signal> announced_;
  TimePoint announceAt_ = kNever;
};

std::unique_ptr<BridgedTask> bridgedSpout(BridgedWorker& worker, int task, Link& link);
std::unique_ptr<BridgedTask> bridgedBolt(BridgedWorker& worker, int task, Link& link);

}  // namespace teacup::storm
