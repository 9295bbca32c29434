#pragma once

#include "host/component_host.hpp"

namespace teacup {

/// Runs a spout, and is its collector. Besides being a HostDriver, its driver has:
/// - `admit`, `trace`, `kCompilesVariants`, `kWritesRuns` and `admitsRun`, as for a BoltHost;
/// - `deliverRun(route)`, if it writes runs;
/// - `addTree(messageId)`, which returns the id of a new tree;
/// - `deliver(route, to, admitted, messageId, root)`, where `root` is 0 without a message id;
/// - `onFinished(finished)`, called at each change, and `waitForWake()`.
template <class Driver>
class SpoutHost final : private SpoutOutputCollector, public ComponentHost {
 public:
  SpoutHost(const HostSetting& setting, Driver& driver) : ComponentHost(setting), driver_(driver) {}

  /// Makes the spout. It is opened by open(), or at its first activation.
  void start(const TaskCode& code, const HostSeeds& seeds) {
    fibers_.runStart([&] { spout_ = instantiate<IRichSpout>(code, seeds); });
  }
  void open() {
    if (opened_) return;
    fibers_.runStart([this] { spout_->open(conf(), *this, *this); });
    opened_ = true;
  }
  void setActive(bool active) {
    if (active) open();
    if (active_ == active) return;
    active_ = active;
    if (active) {
      fibers_.runStart([this] { spout_->activate(); });
    } else {
      spout_->deactivate();
    }
  }
  void reset(bool died) override {
    ComponentHost::reset(died);
    spout_ = nullptr;
    opened_ = false;
    active_ = false;
    setFinished(false);
  }

  bool isActive() const { return active_; }
  bool isPaused() const { return services_.isPaused(); }
  bool hasFinished() const { return finished_; }
  /// Returns whether the spout has emitted.
  bool nextTuple() {
    emitted_ = false;
    spout_->nextTuple();
    return emitted_;
  }
  /// `fate` is TreeAcked, TreeFailed or TreeTimedOut.
  void answer(TraceEvent::Kind fate, std::uint64_t root, const Value& messageId) {
    const bool acked = fate == TraceEvent::Kind::TreeAcked;
    if (observer_.active()) [[unlikely]] {
      observer_.treeAnswered(fate, root, messageId);
    }
    report_.answers(acked).add(1);
    if (acked) {
      spout_->ack(messageId);
      return;
    }
    setFinished(false);
    if (services_.watcher() != nullptr) services_.watcher()->beforeFail(messageId);
    spout_->fail(messageId);
  }

  template <std::size_t kVariant>
  static TaskIds emitByPlan(SpoutHost& host, const EmitPlan& plan, ValuesView values, const Value& messageId) {
    return host.emitRouted(plan.route<kVariant>(values), {plan.name}, values, messageId);
  }

 private:
  void closeInstance() override {
    if (opened_) spout_->close();
  }

  TaskIds send(const Destination& to, ValuesView values, const Value& messageId) override {
    if (!enter()) return postEmit(to, values, messageId);
    if (to.directTask) return emitToTask(to, values, messageId);
    return emitOn(router_->planFor(to.stream), values, messageId);
  }
  TaskIds sendOnDefaultStream(ValuesView values, const Value& messageId) override {
    if (!isClear() || router_->defaultPlan() == nullptr) [[unlikely]] {
      return sendByName(values, messageId);
    }
    return emitOn(*router_->defaultPlan(), values, messageId);
  }
  [[gnu::noinline]] TaskIds sendByName(ValuesView values, const Value& messageId) {
    return send({}, values, messageId);
  }
  [[gnu::always_inline]] TaskIds emitOn(const EmitPlan& plan, ValuesView values, const Value& messageId) {
    if constexpr (Driver::kCompilesVariants) {
      return kEmitVariants<SpoutHost>[plan.variant](*this, plan, values, messageId);
    } else {
      return emitByPlan<0>(*this, plan, values, messageId);
    }
  }
  [[gnu::noinline]] TaskIds emitToTask(const Destination& to, ValuesView values, const Value& messageId) {
    return emitRouted(router_->route(to, values), to, values, messageId);
  }
  /// Every emit comes down to this.
  [[gnu::always_inline]] TaskIds emitRouted(const Route& route, const Destination& to, ValuesView values,
                                            const Value& messageId) {
    auto admitted = driver_.admit(route, values);
    watchEmit(route, values, {}, &messageId);
    emitted_ = true;
    const std::uint64_t root = messageId.isNull() ? 0 : driver_.addTree(messageId);
    if (observer_.active()) [[unlikely]] {
      observeEmit(route.stream, route.tasks, values, messageId, root);
    }
    report_.emitted.add(route.stream.origin.system ? 0 : 1);
    return driver_.deliver(route, to, admitted, messageId, root);
  }
  [[gnu::noinline, gnu::cold]] void observeEmit(const StreamLayout& stream, std::span<const int> tasks,
                                                ValuesView values, const Value& messageId, std::uint64_t root) {
    driver_.trace(observer_.emitted({stream, tasks}, values, {}, messageId, root));
  }
  void sendRun(std::string_view stream, ColumnsView columns) override {
    if constexpr (Driver::kWritesRuns) {
      if (enter() && driver_.admitsRun(columns)) {
        emitInParts(stream, {}, columns, [this](const RunRoute& route) {
          emitted_ = true;
          driver_.deliverRun(route);
        });
        return;
      }
    }
    SpoutOutputCollector::sendRun(stream, columns);
  }
  [[gnu::noinline]] TaskIds postEmit(const Destination& to, ValuesView values, const Value& messageId) {
    return postRouted(to, values, messageId,
                      [this, messageId](const Route& route, const Destination& same, ValuesView copy) {
                        emitRouted(route, same, copy, messageId);
                      });
  }

  void setFinished(bool finished) {
    if (finished_ == finished) return;
    finished_ = finished;
    report_.finished = finished;
    driver_.onFinished(finished);
  }
  void finish() override {
    if (enter()) {
      setFinished(true);
    } else {
      externalCalls_.post([this] { setFinished(true); });
    }
  }
  void waitForWake() override {
    if (current() == this) driver_.waitForWake();
  }
  void report(std::string_view message) override { reportFromAnywhere(message); }

  Driver& driver_;
  IRichSpout* spout_ = nullptr;
  bool opened_ = false;
  bool active_ = false;
  bool finished_ = false;
  bool emitted_ = false;
};

}  // namespace teacup
