#pragma once

#include "executors/src/tasks/side_door.hpp"
#include "executors/src/tasks/task_context.hpp"
#include "executors/src/transport/tuple_record.hpp"

namespace teacup {

/// What the tasks of spouts and bolts share: an instance, its context, and the way out for its tuples.
class ComponentTask : public Task {
 public:
  ComponentTask(Environment& environment, int id);

 protected:
  /// Makes the instance, which must be a `Component`.
  template <class Component>
  Component* instantiate(const TaskCode& code) {
    auto* component = dynamic_cast<Component*>(makeInstance(code));
    if (component == nullptr) refuseInstance();
    return component;
  }
  void close() final;
  virtual void closeInstance() = 0;
  void reset(bool died) override;
  void onFlush(FlushReason reason) override { context_.flush(reason); }
  void onRelocate(const std::shared_ptr<const Placement>& placement) override;
  void onError(const std::string& message) override { observer_.error(message); }

  /// Timers and posted calls.
  unsigned commonWork(bool isBackedUp);
  void performCommon(Work work) { work == Timers ? context_.runNextTimer() : door_.runCalls(); }
  void reportError(std::string_view message);

  /// Whether the caller is the task itself. If so, what other threads have posted has run, so that it comes first.
  bool enter() {
    if (current() != this) [[unlikely]]
      return false;
    if (door_.hasCalls()) [[unlikely]]
      door_.runCalls();
    return true;
  }
  /// Whether a tuple has to take the long way, through deliver().
  bool needsCare() const { return careful_ || observer_.active(); }

  [[gnu::always_inline]] void write(int task, const StreamLayout& stream, std::uint64_t traceId,
                                    record::Trees trees, ValuesView values) {
    const std::size_t words = record::sizeOf(traceId != 0, trees, values);
    record::write(outbox_.append(outbox_.edgeTo(task), words), stream.index, traceId, trees, values);
  }
  /// The receiver of an emit that can take the short way, or null.
  [[gnu::always_inline]] const int* quickReceiver(const Destination& to, ValuesView values) {
    return current() != this || door_.hasCalls() || needsCare() ? nullptr : router_->routeQuickly(to, values);
  }
  /// Writes a tuple of the quick route, if it is small values that fit the open batch. It calls nothing, which
  /// keeps its caller's registers free.
  [[gnu::always_inline]] bool writeQuickly(int task, record::Trees trees, ValuesView values) {
    Edge* edge = outbox_.findEdge(task);
    const std::size_t words = record::sizeOf(false, trees.size(), values.size());
    if (edge == nullptr || !edge->fits(words) ||
        !record::writeUnshared(edge->cursor, router_->quickStream().index, trees, values))
      return false;
    edge->take(words);
    report_.emitted.add(1);
    return true;
  }
  /// Throws if an opaque value would have to cross a process boundary.
  void checkCrossing(const Route& route, ValuesView values) const {
    if (!checksCrossings_) return;
    for (const Value& value : values) {
      if (value.holdsOpaque()) [[unlikely]]
        checkOpaque(route, static_cast<std::size_t>(&value - values.data()));
    }
  }
  /// Writes the tuple for each receiver, subject to faults. `link` joins one copy to its trees, and returns them.
  template <class Link>
  void deliver(const Route& route, std::uint64_t traceId, ValuesView values, const Link& link) {
    for (const int task : route.tasks) {
      const Fault* fault = environment_.faults.empty() ? nullptr : strike(route.stream, task, traceId);
      const record::Trees trees = link();
      if (fault != nullptr && fault->kind == Fault::Kind::Drop) continue;
      write(task, route.stream, traceId, trees, values);
      if (fault == nullptr) continue;
      if (fault->kind == Fault::Kind::Duplicate) write(task, route.stream, traceId, link(), values);
      if (fault->kind == Fault::Kind::Delay)
        outbox_.edgeTo(task).open->notBefore = after(scheduler().now(), fault->lateness);
    }
  }
  void afterEmit(const StreamLayout& stream) {
    report_.emitted.add(stream.origin.system ? 0 : 1);
    if (outbox_.overflow() > emitCap_) [[unlikely]]
      waitForRoom();
  }
  /// A task on a thread of its own may block at any time, so it holds nothing back.
  void sendIfDedicated() {
    if (dedicated_) send(Strand::Waker::Busy);
  }

  std::optional<Router> router_;
  Random edgeIds_;
  Observer observer_;
  SideDoor door_;
  TaskContext context_;

 private:
  IRichComponent* makeInstance(const TaskCode& code);
  [[noreturn]] static void refuseInstance();
  void makeRouter();
  void checkOpaque(const Route& route, std::size_t field) const;
  const Fault* strike(const StreamLayout& stream, int receiver, std::uint64_t traceId);
  void waitForRoom();

  bool careful_ = false;
  bool dedicated_ = false;
  bool checksCrossings_ = false;
  bool alwaysCrosses_ = false;
  std::uint64_t emitCap_ = 0;
  std::unique_ptr<IRichComponent> instance_;
};

}  // namespace teacup
