#pragma once

#include "host/host_driver.hpp"
#include "host/task_fibers.hpp"
#include "host/task_inspector.hpp"
#include "services/checkpoint_service.hpp"
#include "services/event_time_service.hpp"
#include "services/fiber_service.hpp"
#include "services/message_service.hpp"
#include "services/window_service.hpp"
#include "tracing/task_report.hpp"

namespace teacup {

/// A host's OperatorRuntime: it keeps what the operators of one instance have set, and asks the driver for the
/// rest.
class OperatorServices final : public detail::OperatorRuntime,
                               public detail::MessageService,
                               public detail::CheckpointService,
                               public detail::EventTimeService,
                               public detail::WindowService,
                               public detail::FiberService {
 public:
  OperatorServices(HostDriver& driver, TaskReport& report, TaskFibers& fibers, Observer& observer)
      : driver_(driver), report_(report), fibers_(fibers), inspector_(driver, report, observer) {}

  // OperatorRuntime.
  MessageService& messages() override { return *this; }
  CheckpointService& checkpoints() override { return *this; }
  EventTimeService& eventTime() override { return *this; }
  WindowService& windows() override { return *this; }
  FiberService& fibers() override { return *this; }
  TaskInspector& inspection() override { return inspector_; }
  bool isSimulated() const override { return driver_.isSimulated(); }
  bool isDistributed() const override { return driver_.isDistributed(); }
  TimePoint runningTime() const override { return driver_.runningTime(); }
  void sleep(Duration length) override { waitUntil(after(driver_.now(), length), nullptr); }
  void warn(std::string_view kind, const std::string& message) override { driver_.warn(kind, message); }
  std::int64_t starts() const override { return static_cast<std::int64_t>(report_.starts.get()); }

  // MessageService.
  void send(int task, detail::Message message) override { driver_.sendMessage(task, std::move(message), true); }
  void leave(int task, detail::Message message) override { driver_.sendMessage(task, std::move(message), false); }
  void onMessage(std::string_view topic, Handler handler) override { handlers_[topic] = std::move(handler); }
  void receiveDuringWaits() override { receivesDuringWaits_ = true; }
  void receive(Duration patience) override { driver_.receiveMessages(patience); }
  detail::Message await(std::string_view topic, Duration patience) override {
    return driver_.awaitMessage(topic, patience);
  }

  // CheckpointService.
  std::uint64_t flawsInInputFrom(int task) const override { return driver_.flawsInInputFrom(task); }
  std::uint64_t failedInputs() const override { return report_.failed.get(); }
  void gateInput(std::function<bool(int)> passes) override { gate_ = std::move(passes); }
  void pauseSpout(bool paused) override { paused_ = paused; }
  bool hurriesCheckpoint() override { return driver_.hurriesCheckpoint(); }
  void restart() override { driver_.restart(); }
  void setWorking(bool working) override { setBusy(working_, working); }
  bool isUserBusy() const override { return userBusy_ || fibers_.hasWorkInHand(); }
  void noteCheckpoint(std::int64_t txid) override { inspector_.noteCheckpoint(txid); }
  void notePrepared(std::int64_t txid) override {
    report_.undoneEmits.prepare(txid);
    report_.undoneExecutes.prepare(txid);
  }
  void noteReturnTo(std::int64_t txid) override {
    report_.undoneEmits.returnTo(txid);
    report_.undoneExecutes.returnTo(txid);
  }
  void runStart(const std::function<void()>& start) override { fibers_.runStart(start); }

  // EventTimeService.
  void watchEmits(detail::EmitWatcher& watcher) override { watcher_ = &watcher; }
  bool isHeldBack() override { return driver_.isHeldBack(); }
  bool hasQueuedInput() const override { return driver_.hasQueuedInput(); }
  bool isSilent(int spoutTask) override { return takesInputFrom(spoutTask) && driver_.isSilent(spoutTask); }
  bool hasFinished() const override { return report_.finished; }
  void setWatermark(std::int64_t time) override { report_.watermark.store(time, std::memory_order_relaxed); }

  // WindowService.
  void keepsTuplesOnPurpose() override { report_.keepsTuplesOnPurpose = true; }
  void emitsInBursts() override { driver_.emitsInBursts(); }
  void keepAlive(const Tuple& kept) override { driver_.keepAlive(kept); }
  void noteLate(const Tuple& input, std::int64_t elements, const std::function<std::string()>& describe) override {
    if (report_.late.get() == 0) driver_.warn("late", describe());
    report_.late.add(static_cast<std::uint64_t>(std::max<std::int64_t>(0, elements)));
    inspector_.noteLate(input);
  }
  bool isAboutToStop() const override { return driver_.isAboutToStop(); }
  void requestFlush() override { driver_.requestFlush(); }
  void onInputDrained(std::function<void()> callback) override { onInputDrained_ = std::move(callback); }

  // FiberService.
  std::uint32_t launchFiber(std::size_t stackBytes, std::function<void()> body) override {
    return fibers_.launch(stackBytes, std::move(body));
  }
  void cancelFiber(std::uint32_t number) override { fibers_.cancel(number); }
  std::size_t abandonedAfterCancel() const override { return fibers_.abandonedAfterCancel(); }
  void runFibers() override { fibers_.run(); }
  void waitUntil(TimePoint deadline, const std::function<bool()>& done) override {
    if (fibers_.containsCaller()) {
      fibers_.wait(deadline, done);
    } else if (done) {
      driver_.suspend(deadline, done);
    } else {
      driver_.suspend(deadline, [] { return false; });
    }
  }
  void blame(const Tuple& input) override { blamed_ = input; }

  // For the host and its driver.
  void setUserBusy(bool busy) { setBusy(userBusy_, busy); }
  const std::optional<Tuple>& blamed() const { return blamed_; }
  detail::EmitWatcher* watcher() const { return watcher_; }
  bool awaitsDrain() const { return onInputDrained_ != nullptr; }
  std::function<void()> takeDrainCallback() { return std::exchange(onInputDrained_, nullptr); }
  bool takesInputFrom(int sender) const { return !gate_ || gate_(sender); }
  bool isPaused() const { return paused_; }
  bool receivesDuringWaits() const { return receivesDuringWaits_; }
  std::optional<std::int64_t> watermark() const {
    const std::int64_t time = report_.watermark.load(std::memory_order_relaxed);
    return time != INT64_MIN ? std::optional(time) : std::nullopt;
  }
  void handle(int sender, const ValueList& message) const {
    const auto found = handlers_.find(message.front());
    if (found != handlers_.end()) found->second(sender, message);
  }
  /// Before the component is destroyed, since its destructor may still emit.
  void detach() {
    watcher_ = nullptr;
    onInputDrained_ = nullptr;
    gate_ = nullptr;
    handlers_.clear();
    inspector_.forgetTables();
  }
  /// After that.
  void reset() {
    locals_.clear();
    blamed_.reset();
    setWorking(false);
    setUserBusy(false);
    paused_ = false;
    receivesDuringWaits_ = false;
    setWatermark(INT64_MIN);
    report_.keepsTuplesOnPurpose = false;
  }

 private:
  std::shared_ptr<void>& localObject(std::type_index type) override { return locals_[type]; }
  void setBusy(bool& flag, bool busy) {
    if (flag == busy) return;
    flag = busy;
    driver_.onBusy(busy);
  }

  detail::EmitWatcher* watcher_ = nullptr;
  std::function<void()> onInputDrained_;
  std::function<bool(int)> gate_;
  bool paused_ = false;
  bool receivesDuringWaits_ = false;
  bool working_ = false;
  bool userBusy_ = false;
  HostDriver& driver_;
  TaskReport& report_;
  TaskFibers& fibers_;
  TaskInspector inspector_;
  std::optional<Tuple> blamed_;
  std::map<Value, Handler> handlers_;
  std::map<std::type_index, std::shared_ptr<void>> locals_;
};

}  // namespace teacup
