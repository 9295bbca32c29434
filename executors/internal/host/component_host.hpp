#pragma once

#include "host/external_call_queue.hpp"
#include "host/operator_services.hpp"
#include "host/shared_objects.hpp"
#include "tracing/observer.hpp"

namespace teacup {

/// What a task starts with.
struct TaskCode {
  ComponentFactory factory;
  std::shared_ptr<const Config> conf;
  std::vector<std::function<std::unique_ptr<ITaskHook>()>> hooks = {};
};

struct HostSeeds {
  std::uint64_t context;
  std::uint64_t externalRouter;
  std::uint64_t router;
};

/// What a driver lends its host. All of it outlives the host.
struct HostSetting {
  const TopologyLayout& layout;
  int task;
  HostDriver& driver;
  TaskReport& report;
  SharedObjects& shared;
  /// While it is set, a run of calls ends after the current one.
  const std::atomic<bool>& pause;
  const Log* log = nullptr;
  Journal* journal = nullptr;
};

/// Runs one instance of a component after another: it is their context, and has their timers, their clock, their
/// router and their observer. BoltHost and SpoutHost add the collector. The driver calls it from one thread at a
/// time, while it is current().
class ComponentHost : public TopologyContext {
 public:
  explicit ComponentHost(const HostSetting& setting);
  ~ComponentHost() override;

  /// Returns the host whose code this thread is running, or null.
  static ComponentHost* current() { return running; }
  /// Returns the host that was current before.
  static ComponentHost* makeCurrent(ComponentHost* host);

  std::vector<int> getThisWorkerTasks() const final;
  TimePoint now() const final { return driver_.now(); }
  Random& random() final { return random_; }
  void schedule(Duration delay, std::function<void()> callback) final;
  void onFlush(std::function<void(FlushReason)> callback) final;
  TaskWaker waker() final;
  void awaitWake() final;
  bool isStopping() const final { return driver_.isStopping() || fibers_.isCallerToStop(); }
  void setBusy(bool busy) final { services_.setUserBusy(busy); }
  std::optional<std::int64_t> getWatermark() const final { return services_.watermark(); }
  OperatorServices& runtime() final { return services_; }
  void log(LogLevel level, std::string_view message) final { driver_.log(level, message); }
  void addTaskHook(std::unique_ptr<ITaskHook> hook) final;

  // The driver calls these.
  /// Calls the component's cleanup or close, if it has got that far, and then the hooks'.
  void close();
  /// Destroys the instance, and forgets all that belongs to it. It does not throw.
  virtual void reset(bool died);
  /// Forgets an instance whose call will never return, without destroying it. reset() must follow.
  virtual void abandonInstance();
  TaskFibers& fibers() { return fibers_; }
  void relocate(ClusterView cluster, Random& seeds);
  const Placement& placement() const { return *cluster_.placement; }

  TimePoint nextTimer() const { return timers_.empty() ? kNever : timers_.begin()->first; }
  void runNextTimer();
  void flush(FlushReason reason);
  /// Returns whether a waker has fired since the last call.
  bool takeWake() { return woken_.load() && woken_.exchange(false); }
  ExternalCallQueue& externalCalls() { return externalCalls_; }
  /// Tells the hooks of an exception from the component. An exception from a hook is only logged.
  void noteError(std::string_view message);
  /// Returns the input at which execute threw, or null.
  virtual const Tuple* failedInput() const { return nullptr; }

  // A signal handler calls these to report a crash.
  const ComponentLayout& component() const { return ownComponent_; }
  /// Returns what the present call has taken last.
  virtual std::span<const Tuple> inputsInHand() const { return {}; }
  bool isBeingDestroyed() const { return beingDestroyed_; }

 protected:
  /// Makes the instance, which must be a `Component`.
  template <class Component>
  Component* instantiate(const TaskCode& code, const HostSeeds& seeds) {
    auto* component = dynamic_cast<Component*>(makeInstance(code, seeds));
    if (component == nullptr) refuseInstance();
    return component;
  }
  virtual void closeInstance() = 0;
  const Config& conf() const { return *conf_; }

  /// Returns whether the caller is the task itself, and no other thread's calls are waiting.
  [[gnu::always_inline]] bool isClear() const { return current() == this && !externalCalls_.hasCalls(); }
  /// Returns whether the caller is the task itself. If so, what other threads have posted has run, so that it comes
  /// first.
  bool enter() {
    if (current() != this) return false;
    if (externalCalls_.hasCalls()) externalCalls_.runAll();
    return true;
  }
  /// Posts another thread's emit. The task calls `emit` with its route, its destination and its values.
  template <class Emit>
  TaskIds postRouted(const Destination& to, ValuesView values, const Value& messageId, Emit emit) {
    return externalCalls_.emit(to, values, messageId, [&](const Route& route) -> ExternalCallQueue::Call {
      return [emit = std::move(emit), stream = &route.stream,
              tasks = std::vector(route.tasks.begin(), route.tasks.end()), directTask = to.directTask,
              copy = Values(values)] {
        emit({*stream, tasks}, {stream->origin.stream, directTask}, copy);
      };
    });
  }
  void reportFromAnywhere(std::string_view message);
  [[gnu::always_inline]] void watchEmit(const Route& route, ValuesView values, Anchors anchors,
                                        const Value* messageId) {
    if (services_.watcher() != nullptr) [[unlikely]] {
      tellWatcher(route.stream.origin, values, anchors, messageId);
    }
  }

  /// Routes, observes and counts a run, a part at a time, and has `deliver` send each part. `anchors` must be the
  /// task's own. The caller must have entered.
  template <class Deliver>
  void emitInParts(std::string_view stream, Anchors anchors, ColumnsView columns, const Deliver& deliver) {
    // A part stays in the cache from its routing to its writing, and a task that is backed up waits between parts.
    constexpr std::size_t kPart = 512;
    for (std::size_t first = 0; first < columns.size(); first += kPart) {
      deliver(routePart(stream, anchors, columns.part(first, kPart)));
    }
  }

  TaskReport& report_;
  const std::atomic<bool>& pause_;
  std::optional<Router> router_;
  Observer observer_;
  ExternalCallQueue externalCalls_;
  TaskFibers fibers_;
  OperatorServices services_;

 private:
  struct WakerLink;

  MetricRegistry& metrics() final { return report_.metrics; }
  std::shared_ptr<void> sharedObject(const std::string& key,
                                     const std::function<std::shared_ptr<void>()>& make) final;
  IRichComponent* makeInstance(const TaskCode& code, const HostSeeds& seeds);
  [[noreturn]] static void refuseInstance();
  TimePoint endOfGraceFromNow() const;
  void forgetCallbacks();
  void tellWatcher(const detail::StreamOrigin& stream, ValuesView values, Anchors anchors, const Value* messageId);
  void setProvenance(const detail::Provenance& next);
  /// The result is valid until the next call.
  RunRoute routePart(std::string_view stream, Anchors anchors, ColumnsView columns);
  void observePart(const StreamLayout& stream, Anchors anchors, ColumnsView columns);

  static inline thread_local ComponentHost* running = nullptr;

  HostDriver& driver_;
  const ComponentLayout& ownComponent_;
  SharedObjects& shared_;
  std::shared_ptr<const Config> conf_;
  ClusterView cluster_;
  Random random_;
  std::multimap<TimePoint, std::function<void()>> timers_;
  std::vector<std::function<void(FlushReason)>> flushers_;
  std::shared_ptr<WakerLink> wakerLink_;
  std::atomic<bool> woken_{false};  // This is stored before the driver is notified.
  bool beingDestroyed_ = false;
  /// The grace of the task's fibers begins with its cleanup, which may wait for them too.
  std::optional<TimePoint> endOfGrace_;
  detail::Provenance provenance_;
  std::vector<RowReceiver> receiversOfRun_;
  std::vector<std::uint64_t> traceIdsOfRun_;
  std::unique_ptr<IRichComponent> instance_;
};

/// Makes a host current while it lives, for a driver that stays on one thread meanwhile.
class CurrentHost {
 public:
  explicit CurrentHost(ComponentHost& host) : before_(ComponentHost::makeCurrent(&host)) {}
  CurrentHost(const CurrentHost&) = delete;
  CurrentHost& operator=(const CurrentHost&) = delete;
  ~CurrentHost() { ComponentHost::makeCurrent(before_); }

 private:
  ComponentHost* before_;
};

}  // namespace teacup
