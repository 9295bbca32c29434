#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "bridge/payload.hpp"
#include "bridge/send_window.hpp"
#include "bridge/task_inbox.hpp"
#include "host/standalone_driver.hpp"

namespace teacup::storm {

/// Drives a host on a thread of its own, as one task of Apache Storm. It routes the tuples itself, and Storm
/// carries them and keeps their trees. This is what spouts and bolts share.
class BridgedTask : public StandaloneDriver {
 public:
  /// Runs one instance after another, until stop().
  void run();

  // Other threads call these.
  void stop();
  TaskInbox& inbox() { return inbox_; }
  const TaskReport& report() const { return report_; }
  /// Must be called every few milliseconds, so that a long call holds no output back, and a run of calls leaves
  /// room for timers.
  virtual void nudge(TimePoint now);

  // The host calls these.
  /// Throws for an opaque value.
  static ValuesView admit(const Route& route, ValuesView values) {
    if (std::ranges::any_of(values, &Value::holdsOpaque)) [[unlikely]]
      refuseOpaque(route.stream.origin, values);
    return values;
  }

 protected:
  static constexpr std::chrono::milliseconds kSignalInterval{1000};
  /// A message of this topic tells a spout whose timeout is shorter than Storm's that a tree's timeout was reset.
  static constexpr std::string_view kResetTopic = "reset timeouts";

  BridgedTask(BridgedWorker& worker, int task, Link& link);

  HostSetting hostSetting();
  const ComponentLayout& component() const { return layout_.componentOf(task_); }
  bool isStopping() const final { return stopping_ || restarting_; }
  void setProvenance(const detail::Provenance& provenance) final { provenance_ = provenance; }

  /// In an emit's frame, the address comes before the trees, and the header after them.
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
    if (!numbersTuples() || isRoot || route.tasks.empty()) {
      frame(route.tasks);
      return;
    }
    for (const int& task : route.tasks) {
      std::uint32_t& nextNumber = nextNumbers_[static_cast<std::size_t>(task)];
      header.number = nextNumber;
      ++nextNumber;
      frame({&task, 1});
    }
  }
  /// Waits while the JVM takes no output. `unsent` is what the last put() has returned.
  void makeRoom(std::size_t unsent) {
    if (unsent >= kBatchBytes) [[unlikely]]
      sendOrWait();
  }
  /// Must follow each emit. It waits while too much is on its way to one of the receivers.
  void chargeSendWindows(const Route& route, ValuesView values);
  void returnProbe(int sender, std::uint64_t id);
  /// Any thread may call this.
  void sendSignal(Signal signal) { sendSignal(signal, signalReceivers_); }
  /// Sends the signal if it differs from the last one, or is due to be repeated.
  void announce(Signal signal);
  /// Returns whether the task has waited for room since the last call.
  bool takeWaitedForRoom() { return std::exchange(waitedForRoom_, false); }
  void sendMessage(int task, std::shared_ptr<const ValueList>&& message, bool wakes) final;
  void onBusy(bool busy) final { busy_ += busy ? 1 : -1; }

  BridgedWorker& worker_;
  Link& link_;
  Random seeds_;
  /// The clock is read once, at the start of each turn.
  TimePoint now_;
  int busy_ = 0;

 private:
  static constexpr std::size_t kBatchBytes = 32 << 10;

  virtual ComponentHost& host() = 0;
  virtual void begin(const TaskCode& code, const HostSeeds& seeds) = 0;
  /// Handles a little of the JVM's input, or of the component's own work. Returns false if there is none.
  virtual bool work() = 0;
  /// Returns the time at which work() may have more to do, even without input.
  virtual TimePoint nextWork() const = 0;
  virtual void close() { host().close(); }
  /// Puts on the link whatever has been emitted and is not there yet. Any thread may call this.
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
  void runInstance();
  void turn();
  void runFibers();
  /// Reports the exception at hand, and ends the process unless the task may go on.
  void fail();
  /// Sleeps until the bell rings, the deadline passes, unsent output has room, or wanted input comes.
  void wait(TimePoint deadline, bool wantsInput);
  /// Waits inside a call of the user's, which is unwound if it goes on waiting after it has been told to stop.
  void waitInsideCall(TimePoint deadline, bool wantsInput);
  void takeInputOfCycle();
  void waitForInbox(Duration patience, const std::function<bool()>& hasCome);
  void sendOrWait();
  void sendSignal(Signal signal, std::span<const int> receivers);
  SendWindow& sendWindowFor(int receiver);
  void awaitSendWindow(int receiver);
  void handle(const TaskMessage& message);

  TaskInbox inbox_;
  std::atomic<bool> stopping_{false};
  bool restarting_ = false, waitedForRoom_ = false;
  int waitsWhileStopping_ = 0;
  std::size_t fetchLimit_ = 0;
  std::uint32_t firstStream_;
  detail::Provenance provenance_;
  /// This is indexed by the receiver's task id, and is empty unless tuples are numbered.
  std::vector<std::uint32_t> nextNumbers_;
  std::vector<int> signalReceivers_;
  boost::unordered_flat_map<int, SendWindow> sendWindows_;
  std::optional<Signal> announced_;
  TimePoint announceAt_ = kNever;
};

std::unique_ptr<BridgedTask> bridgedSpout(BridgedWorker& worker, int task, Link& link);
std::unique_ptr<BridgedTask> bridgedBolt(BridgedWorker& worker, int task, Link& link);

}  // namespace teacup::storm
