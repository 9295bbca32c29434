#pragma once

#include "tasks/task.hpp"
#include "transport/tuple_record.hpp"

namespace teacup {

/// Drives the host of a spout or a bolt in a local cluster: what the two share, with the way out for their tuples.
class ComponentTask : public Task, public HostDriver {
 public:
  ComponentTask(Environment& environment, int id);

  // For the host.
  /// Throws if an opaque value would have to cross a process boundary.
  [[gnu::always_inline]] record::Payload admit(const Route& route, ValuesView values) {
    const record::Payload payload = record::measure(route.stream.index, values);
    if (payload.hasShared() && checksCrossings_) [[unlikely]]
      checkCrossings(route, values);
    return payload;
  }
  static bool knowsReceivers(const Route& /*route*/, const Destination& /*to*/, ValuesView /*values*/) {
    return true;
  }

 protected:
  HostSetting hostSetting();
  /// Takes up the config of a start, and returns the seeds for its host.
  HostSeeds beginStart(const TaskCode& code);
  void close() override { host()->close(); }
  void onRelocate(const std::shared_ptr<const Placement>& placement) final;

  /// Timers and external calls.
  unsigned commonWork(unsigned barred);
  void performCommon(Work work) {
    work == Timers ? host()->runNextTimer() : host()->externalCalls().runSome(pause_);
  }
  TimePoint nextTimer(unsigned barred) { return (barred & Timers) != 0 ? kNever : host()->nextTimer(); }

  /// Writes the tuple for each receiver, subject to faults. `link` joins one copy to its trees, and returns them.
  template <class Link>
  [[gnu::always_inline]] void writeToEach(const Route& route, const record::Payload& payload, std::uint64_t traceId,
                                          const Link& link) {
    for (const int task : route.tasks) {
      const Fault* fault = nullptr;
      if (hasFaults_) [[unlikely]]
        fault = strike(route.stream, task, traceId);
      if (fault == nullptr) [[likely]] {
        write(task, payload, traceId, link());
      } else {
        writeStruck(*fault, task, payload, traceId, link);
      }
    }
  }
  [[gnu::always_inline]] void afterEmit() {
    if (dedicated_ || outbox_.overflows()) [[unlikely]]
      sendOrWait();
  }
  /// A task on a thread of its own may block at any time, so it holds nothing back.
  void sendIfDedicated() {
    if (dedicated_) [[unlikely]]
      sendAll(Waker::Busy);
  }

  Random edgeIds_;

 private:
  TimePoint now() const final { return scheduler().now(); }
  void log(LogLevel level, std::string_view message) final;
  void notify() final { mailbox_.signal().raise(); }
  bool callerMayBlock() const final { return scheduler().callerMayBlock(); }
  void suspend(TimePoint deadline, const std::function<bool()>& done) final { waitInsideCall(deadline, done); }
  bool isStopping() const final { return isBeingStopped(); }
  void recordError(std::string_view message) final;

  [[gnu::always_inline]] void write(int task, const record::Payload& payload, std::uint64_t traceId,
                                    record::Trees trees) {
    Edge& edge = outbox_.edgeTo(task);
    std::uint64_t* firstTree = record::write(outbox_.append(edge, record::sizeOf(payload, traceId, trees.size())),
                                             payload, traceId, trees);
    if (!trees.empty()) {
      edge.open->tracked = true;
      if (edge.room != 0) acks_.offerCarrier(trees.front().root, firstTree + 1);
    }
    if (payload.heldBytes != 0) [[unlikely]]
      outbox_.addHeldBytes(edge, payload.heldBytes);
  }
  template <class Link>
  [[gnu::noinline, gnu::cold]] void writeStruck(const Fault& fault, int task, record::Payload payload,
                                                std::uint64_t traceId, Link link) {
    if (fault.kind == Fault::Kind::Drop) return static_cast<void>(link());
    if (fault.kind == Fault::Kind::Duplicate) write(task, payload, traceId, link());
    if (fault.kind == Fault::Kind::Delay)
      outbox_.delayNextBatch(outbox_.edgeTo(task), after(now(), fault.lateness));
    write(task, payload, traceId, link());
  }
  [[gnu::cold]] const Fault* strike(const StreamLayout& stream, int receiver, std::uint64_t traceId);
  void checkCrossings(Route route, ValuesView values);
  void sendOrWait();

  bool hasFaults_;
  bool dedicated_;
  bool checksCrossings_ = false;
  bool alwaysCrosses_ = false;
};

}  // namespace teacup
