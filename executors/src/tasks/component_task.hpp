#pragma once

#include "tasks/task.hpp"
#include "transport/run_writer.hpp"

namespace teacup {

/// Drives the host of a spout or a bolt in a local cluster: what the two share, with the way out for their tuples.
class ComponentTask : public Task, public HostDriver {
 public:
  ComponentTask(Environment& environment, int id);

  // The host uses these.
  static constexpr bool kCompilesVariants = true;
  void trace(std::uint64_t id) { traceId_ = id; }
  /// Throws if an opaque value would have to cross a process boundary.
  [[gnu::always_inline]] record::Payload admit(const Route& route, ValuesView values) {
    record::Payload payload = record::measure(route.stream.index, values);
    if (payload.hasShared() && checksCrossings_) [[unlikely]] {
      checkCrossings(route.stream, route.tasks, values);
    }
    return payload;
  }
  static constexpr bool kWritesRuns = true;
  /// A fault strikes one tuple, and one that cannot cross to another worker is refused by name.
  bool admitsRun(ColumnsView columns) const;

 protected:
  HostSetting hostSetting();
  /// Takes up the config of a start, and returns the seeds for its host.
  HostSeeds beginStart(const TaskCode& code);
  void close() override { host()->close(); }
  void onRelocate(const std::shared_ptr<const Placement>& placement) final;

  /// Spouts and bolts both have timers, external calls, messages and fibers.
  unsigned commonWork(unsigned barred);
  void performCommon(Work work);
  TimePoint nextCommonDeadline(unsigned barred) {
    const TimePoint nextMessage = (barred & Messages) != 0 ? kNever : mailbox_.messages().nextDue();
    return std::min({nextTimer(barred), nextMessage, host()->fibers().nextDue()});
  }
  void warn(std::string_view kind, const std::string& message) final;

  /// Writes the tuple for each receiver, subject to faults. `link` joins one copy to its trees, and returns them.
  template <class Link>
  [[gnu::always_inline]] void writeToEach(const Route& route, record::Payload payload, const Link& link) {
    for (const int task : route.tasks) {
      if (intercepts_) [[unlikely]] {
        if (!intercept(route.stream, task, payload.values(), link)) continue;
      }
      write(route.stream, task, payload, link());
    }
  }
  void writeRun(const RunRoute& route, const RunWriter::Link& link) {
    runWriter_.write(route, link);
    afterEmit({route.stream, {}});
  }
  /// Returns the receivers.
  [[gnu::always_inline]] std::span<const int> afterEmit(const Route& route) {
    if (checksEachEmit_ || outbox_.overflows()) [[unlikely]] {
      return sendOrWait(route.tasks);
    }
    return route.tasks;
  }
  /// A task on a thread of its own may block at any time, so it holds nothing back.
  void sendIfDedicated() {
    if (dedicated_) [[unlikely]] {
      sendAll(Waker::Busy);
    }
  }

  Random edgeIds_;

 private:
  TimePoint now() const final { return scheduler().now(); }
  TimePoint runningTime() const final { return scheduler().runningTime(); }
  void log(LogLevel level, std::string_view message) final;
  void notify() final { mailbox_.signal().raise(); }
  bool callerMayBlock() const final { return scheduler().callerMayBlock(); }
  void suspend(TimePoint deadline, const std::function<bool()>& done) final { waitInsideCall(deadline, done); }
  bool isStopping() const final { return isBeingStopped(); }
  std::size_t chooseFiber(std::size_t count, const std::function<std::uint32_t(std::size_t)>& numberAt) final;
  void awaitFibers(TimePoint deadline, const std::function<bool()>& done) final { waitDespiteHalt(deadline, done); }
  void onFiberLaunched() final { checksEachEmit_ = true; }
  void onOutsideWake() final { noteOutsideWake(); }
  void onBusy(bool busy) final { environment_.status.busyTasks += busy ? 1 : -1; }
  void recordError(std::string_view message) final;
  void sendMessage(int task, std::shared_ptr<const ValueList>&& message, bool wakes) final;
  void receiveMessages(Duration patience) final;
  void setProvenance(const detail::Provenance& provenance) final { outbox_.setProvenance(provenance); }
  std::uint64_t flawsInInputFrom(int task) const final { return mailbox_.sequenceGapsFrom(task); }
  bool hasQueuedInput() const final { return mailbox_.gate().depth() != 0; }
  bool isSilent(int spoutTask) final {
    return environment_.network.mailbox(spoutTask).isPolling() && !mailbox_.hasUnreadFrom(spoutTask);
  }
  bool isSimulated() const final { return pacing_.repeatable; }
  bool hurriesCheckpoint() final {
    return pacing_.earlyCheckpoints && chooseNumber(Schedule::Event::Checkpoint, 3) != 0;
  }
  void restart() final { crash(Fault::Kind::Crash); }
  bool isAboutToStop() const final { return expectsStop_.load(); }
  void requestFlush() final { ++environment_.status.endings; }
  void emitsInBursts() final;
  void whileSuspended() final;

  std::size_t chooseNumber(Schedule::Event event, std::size_t count);
  TimePoint nextTimer(unsigned barred) { return (barred & Timers) != 0 ? kNever : host()->nextTimer(); }

  [[gnu::always_inline]] void write(const StreamLayout& stream, int task, record::Payload payload,
                                    record::Trees trees) {
    Edge& edge = outbox_.edgeTo(task);
    std::uint64_t* place = outbox_.append(edge, record::sizeOf(payload, trees.size()));
    if (stream.origin.system) [[unlikely]] {
      ++edge.systemRecords;
    }
    acks_.noteRecord(edge, place, trees);
    const std::size_t heldBytes = record::write(place, payload, trees);
    if (heldBytes != 0) [[unlikely]] {
      outbox_.addHeldBytes(edge, heldBytes);
    }
  }
  /// Lets a fault strike one copy of a tuple before it is written, and sends its trace id. Returns false if the
  /// copy is dropped.
  template <class Link>
  [[gnu::noinline, gnu::cold]] bool intercept(const StreamLayout& stream, int task, std::span<const Value> values,
                                              Link link) {
    const Fault* fault = strike(stream, task);
    if (fault != nullptr && fault->kind == Fault::Kind::Drop) {
      if (numbersFaults_) outbox_.shiftSequence(outbox_.edgeTo(task), 1);
      link();  // The lost copy still joins its trees, so that they time out.
      return false;
    }
    Edge& edge = outbox_.edgeTo(task);
    if (edge.traceIds) edge.traceIds->push(traceId_);
    if (fault == nullptr) return true;
    if (fault->kind == Fault::Kind::Delay) {
      outbox_.delayNextBatch(edge, after(now(), fault->lateness));
    } else {
      write(stream, task, record::measure(stream.index, values), link());
      if (edge.traceIds) edge.traceIds->push(traceId_);
      if (numbersFaults_) outbox_.shiftSequence(edge, -1);
    }
    return true;
  }
  const Fault* strike(const StreamLayout& stream, int receiver);
  [[gnu::cold]] void checkCrossings(const StreamLayout& stream, std::span<const int> tasks, ValuesView values);
  [[gnu::cold]] std::span<const int> sendOrWait(std::span<const int> receivers);

  std::uint64_t traceId_ = 0;
  bool intercepts_;
  bool dedicated_;
  /// This says whether it is on a dedicated thread, or has ever had fibers.
  bool checksEachEmit_ = dedicated_;
  std::vector<int> receiversAfterWait_;
  bool checksCrossings_ = false;
  bool alwaysCrosses_ = false;
  /// This says whether a fault shows in the numbers of an edge's records. It cuts a batch short, so it does only
  /// where needed.
  bool numbersFaults_;
  RunWriter runWriter_{outbox_, acks_};
};

}  // namespace teacup
