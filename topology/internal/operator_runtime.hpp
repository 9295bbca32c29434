#pragma once

#include <teacup/components/context.hpp>

#include <typeindex>

namespace teacup::detail {

/// Gives a task's tuples their provenance. It is called on the task's fiber, before each emit on a stream of the
/// user's, whichever thread has asked for that.
class EmitWatcher {
 public:
  virtual ~EmitWatcher() = default;
  virtual Provenance beforeEmit(const StreamOrigin& stream, ValuesView values, Anchors anchors,
                                const Value& messageId) = 0;
  virtual void beforeFail(const Value& /*messageId*/, bool /*timedOut*/) {}
};

/// What a host offers Teacup's own operators, beyond a user's context. Call it from the task's own calls. All that
/// is set here is forgotten with the component.
class OperatorRuntime {
 public:
  /// From one task to another, spouts included, beside the streams. Its first value is its topic. It may be lost,
  /// doubled or overtaken, and one to a task that is down is lost.
  using Message = std::shared_ptr<const ValueList>;
  using Handler = std::function<void(int sender, const ValueList& message)>;

  virtual ~OperatorRuntime() = default;

  // Messages.
  virtual void send(int task, Message message) = 0;
  void send(int task, std::initializer_list<Value> values) {
    send(task, std::make_shared<const ValueList>(values));
  }
  /// It wakes nobody, but waits for the receiver's receive().
  virtual void leave(int task, Message message) = 0;
  /// The handler runs between two calls of the component.
  virtual void onMessage(std::string_view topic, Handler handler) = 0;
  /// Has handlers run while a call waits, too. They must then not emit.
  virtual void receiveDuringWaits() = 0;
  /// Handles those that have come, after waiting up to `patience` for one.
  virtual void receive(Duration patience = {}) = 0;
  /// Only if isDistributed(): takes the first of one topic, and handles no other. Null if none comes in time.
  virtual Message await(std::string_view topic, Duration patience) = 0;

  // Input and output.
  virtual void watchEmits(EmitWatcher& watcher) = 0;
  /// How often a tuple from that task has gone missing or come twice, as of the input at hand. Counted only under
  /// the guarantee of exactly once.
  virtual std::uint64_t flawsInInputFrom(int task) const = 0;
  virtual std::uint64_t failedInputs() const = 0;
  /// For a wrapper that drops or puts aside what some tasks send: `passes` says whether it takes that task's now.
  virtual void gateInput(std::function<bool(int sender)> passes) = 0;
  /// Whether a full queue, or for a spout anything but its own will, keeps the task from its work.
  virtual bool isHeldBack() = 0;
  virtual bool hasQueuedInput() const = 0;
  /// Calls `callback` once, when a bolt has executed all the input that has come. It replaces any earlier one.
  virtual void onInputDrained(std::function<void()> callback) = 0;
  /// Whether that spout task is inside nextTuple of its own will, and nothing that it has sent here is unread.
  virtual bool isSilent(int spoutTask) = 0;
  virtual bool hasFinished() const = 0;
  /// While it is paused, a spout is not polled.
  virtual void pauseSpout(bool paused) = 0;

  // Life.
  /// Whether the clock is a simulator's or a harness's, so that nothing outside the process keeps pace with it.
  virtual bool isSimulated() const = 0;
  /// Whether other tasks may be in other processes, which start and die on their own.
  virtual bool isDistributed() const = 0;
  /// As teacup::sleep.
  virtual void sleep(Duration length) = 0;
  /// Whether a simulator wants the next checkpoint at once.
  virtual bool hurriesCheckpoint() = 0;
  /// How often the task has started in this deployment, and in this process.
  virtual std::int64_t starts() const = 0;
  /// When the present call has returned, the task is made anew, as after a crash.
  virtual void restart() = 0;
  /// As TopologyContext::setBusy, which is left to the user's component.
  virtual void setWorking(bool working) = 0;
  virtual bool isUserBusy() const = 0;
  /// Whether the present drain is to end in the task's cleanup, or in that of a spout.
  virtual bool isAboutToStop() const = 0;
  /// If the input is over, asks for another round of onFlush.
  virtual void requestFlush() = 0;
  /// For reports: this task has just stored that one.
  virtual void noteCheckpoint(std::int64_t txid) = 0;

  // Fibers.
  /// Runs `body` in a fiber of the task, which counts as work in hand. It returns that fiber's number as soon as
  /// `body` waits or ends. `body` must catch all exceptions.
  virtual std::uint32_t launchFiber(std::size_t stackBytes, std::function<void()> body) = 0;
  /// The fiber no longer counts as work in hand. Its waits are cut short, and it is unwound if it keeps on waiting.
  virtual void cancelFiber(std::uint32_t number) = 0;
  /// From the task's own call: resumes each of its fibers that can run now.
  virtual void runFibers() = 0;
  /// Waits until `done` or the deadline, or until the task is being stopped. The task's fibers run meanwhile.
  virtual void waitUntil(TimePoint deadline, const std::function<bool()>& done) = 0;
  /// For a wrapper that starts its component late. The fibers that `start` launches are no work in hand.
  virtual void runStart(const std::function<void()>& start) = 0;
  /// The exception that is about to be thrown stems from that input, whichever the task is executing.
  virtual void blame(const Tuple& input) = 0;

  // Windows.
  /// A drain does not wait for the tuples that this task keeps.
  virtual void keepsTuplesOnPurpose() = 0;
  /// Starts the timeouts of the tuple's trees again.
  virtual void keepAlive(const Tuple& kept) = 0;
  virtual void setWatermark(std::int64_t time) = 0;
  /// Counts it. The task's first is logged, with what `describe` returns.
  virtual void noteLate(const std::function<std::string()>& describe) = 0;

  /// The task's one `T`, through which its wrappers find each other. It outlives the component.
  template <class T>
  T& local() {
    std::shared_ptr<void>& object = localObject(typeid(T));
    if (!object) object = std::make_shared<T>();
    return *static_cast<T*>(object.get());
  }

 private:
  virtual std::shared_ptr<void>& localObject(std::type_index type) = 0;
};

}  // namespace teacup::detail
