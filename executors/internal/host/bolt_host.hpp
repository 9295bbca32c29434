#pragma once

#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>

#include "host/component_host.hpp"
#include "runtime_timers.hpp"
#include "warn_once.hpp"

namespace teacup {

/// Runs a bolt, and is its collector: the one way to emit and the one way to answer. Besides being a HostDriver,
/// its driver has:
/// - `admit(route, values)`, which throws if the tuple cannot be sent, and else returns what `deliver` is to carry;
/// - `trace(id)`, which gives the next tuple's number in the journal, if the task is observed;
/// - `deliver(route, to, admitted, anchors)`, which anchors to those that mayAnchorTo() allows;
/// - `answer(input, ack)` and `resetTimeout(input)`;
/// - `kCompilesVariants`: whether it is worth compiling each variant of an EmitPlan for it;
/// - `kWritesRuns` and, if that is true, `admitsRun(columns)` and `deliverRun(route, anchors)`. A run that
///   is not admitted goes a tuple at a time;
/// - `kDefersByEdges` and, if that is true, `defer(input, held)` and `release(held, succeeded)`.
template <class Driver>
class BoltHost final : private OutputCollector, public ComponentHost {
 public:
  BoltHost(const HostSetting& setting, Driver& driver)
      : ComponentHost(setting), driver_(driver), submission_(&setting.layout) {}

  /// Makes the bolt and prepares it.
  void start(const TaskCode& code, const HostSeeds& seeds) {
    fibers_.runStart([&] {
      auto* bolt = instantiate<IRichBolt>(code, seeds);
      bolt->prepare(conf(), *this, *this);
      bolt_ = bolt;
      readsColumns_ = bolt->readsColumns();
    });
  }
  /// Returns whether the driver may give the bolt one input that stands for a run.
  bool readsColumns() const { return readsColumns_; }
  /// A driver calls this if it gets no ticks from elsewhere.
  void scheduleTicks() {
    const Value seconds = conf().get(keys::kTickFrequency);
    if (seconds.isNull()) return;
    runtimeTimerEvery(*this, std::chrono::seconds(seconds.asLong()),
                      [this, tick = Tuple::tick(seconds.asLong())] { execute(tick); });
  }
  void reset(bool died) override {
    bolt_ = nullptr;
    failedInput_.reset();
    ComponentHost::reset(died);
  }

  void abandonInstance() override {
    run_ = nullptr;
    ComponentHost::abandonInstance();
  }
  /// Returns what the bolt has taken of the run that it is executing.
  std::span<const Tuple> inputsTaken() const {
    return run_ != nullptr ? run_->allTaken() : std::span<const Tuple>();
  }

  /// Offers the bolt a run. It adds those that the bolt takes to `taken`, even if it throws.
  void execute(std::span<const Tuple> inputs, std::size_t& taken) {
    std::atomic<std::uint64_t> uncounted{0};
    Run run(*this, inputs, inputs.front().isSystem() ? uncounted : report_.executed.cell());
    report_.executed.add(inputs.front().data().rows - 1U);  // The run counts each input as one tuple.
    run_ = &run;
    try {
      bolt_->executeRun(run);
      run.endCall();
    } catch (...) {
      run_ = nullptr;
      taken += run.taken();
      if (run.taken() != 0) failedInput_ = inputs[run.taken() - 1];
      throw;
    }
    run_ = nullptr;
    taken += run.taken();
    if (run.taken() == 0) throw Error("executeRun must take at least one tuple of its run");
  }
  /// Executes one tuple, which may have been delivered before.
  void execute(const Tuple& input) {
    std::size_t taken = 0;
    input.data().answer = Answer::None;
    execute({&input, 1}, taken);
    if (services_.awaitsDrain()) services_.takeDrainCallback()();
  }
  const Tuple* failedInput() const override {
    const std::optional<Tuple>& input = services_.blamed() ? services_.blamed() : failedInput_;
    return input ? &*input : nullptr;
  }
  std::span<const Tuple> inputsInHand() const override {
    return run_ != nullptr ? run_->inHand() : std::span<const Tuple>();
  }

  /// Returns whether a new tuple joins the trees of `anchor`.
  [[gnu::always_inline]] bool mayAnchorTo(const Tuple& anchor) {
    if (!anchor.isTracked() || isIgnored(anchor)) return false;
    if (anchor.isAnswered()) [[unlikely]] {
      warnOfLateAnchor(anchor);
    }
    return !anchor.isAnswered();
  }

  template <std::size_t kVariant>
  static TaskIds emitByPlan(BoltHost& host, const EmitPlan& plan, Anchors anchors, ValuesView values) {
    return host.emitRouted(plan.route<kVariant>(values), {plan.name}, anchors, values);
  }

 private:
  using Answer = detail::TupleData::Answer;

  class Run final : public TupleRun {
   public:
    Run(BoltHost& host, std::span<const Tuple> inputs, std::atomic<std::uint64_t>& executed)
        : TupleRun(inputs, host.observer_.active(), host.pause_, executed),
          host_(host),
          first_(inputs.data()),
          observed_(host.observer_.active()) {}

    std::size_t taken() const { return static_cast<std::size_t>(upcoming().data() - first_); }
    std::span<const Tuple> allTaken() const { return {first_, taken()}; }
    std::span<const Tuple> inHand() const { return allTaken().last(std::min(taken(), lastCount_)); }
    void endCall() {
      const std::span<const Tuple> ended = std::exchange(inCall_, {});
      for (const Tuple& input : ended) host_.observer_.executed(input);
    }

   private:
    bool mayTake(std::size_t count) override {
      if (taken() != 0 && host_.pause_.load(std::memory_order_relaxed)) return false;
      endCall();
      lastCount_ = count;
      if (observed_) inCall_ = upcoming().first(count);
      for (const Tuple& input : inCall_) host_.observer_.executing(input);
      return true;
    }

    BoltHost& host_;
    const Tuple* first_;
    bool observed_;
    std::size_t lastCount_ = 1;
    std::span<const Tuple> inCall_;  // The observer has seen these begin.
  };

  static std::uint64_t countOf(const Tuple& input) { return input.isSystem() ? 0 : input.data().rows; }

  void closeInstance() override {
    failedInput_.reset();
    if (bolt_ != nullptr) bolt_->cleanup();
  }

  TaskIds send(const Destination& to, Anchors anchors, ValuesView values) override {
    if (!enter()) return postEmit(to, anchors, values);
    if (to.directTask) return emitToTask(to, anchors, values);
    return emitOn(router_->planFor(to.stream), anchors, values);
  }
  TaskIds sendOnDefaultStream(Anchors anchors, ValuesView values) override {
    if (!isClear() || router_->defaultPlan() == nullptr) [[unlikely]] {
      return sendByName(anchors, values);
    }
    return emitOn(*router_->defaultPlan(), anchors, values);
  }
  [[gnu::noinline]] TaskIds sendByName(Anchors anchors, ValuesView values) { return send({}, anchors, values); }
  [[gnu::always_inline]] TaskIds emitOn(const EmitPlan& plan, Anchors anchors, ValuesView values) {
    if constexpr (Driver::kCompilesVariants) {
      return kEmitVariants<BoltHost>[plan.variant](*this, plan, anchors, values);
    } else {
      return emitByPlan<0>(*this, plan, anchors, values);
    }
  }
  [[gnu::noinline]] TaskIds emitToTask(const Destination& to, Anchors anchors, ValuesView values) {
    return emitRouted(router_->route(to, values), to, anchors, values);
  }
  /// Every emit comes down to this.
  [[gnu::always_inline]] TaskIds emitRouted(const Route& route, const Destination& to, Anchors anchors,
                                            ValuesView values) {
    auto admitted = driver_.admit(route, values);
    watchEmit(route, values, anchors, nullptr);
    if (observer_.active()) [[unlikely]] {
      observeEmit(route.stream, route.tasks, anchors, values);
    }
    report_.emitted.add(route.stream.origin.system ? 0 : 1);
    return driver_.deliver(route, to, admitted, anchors);
  }
  [[gnu::noinline, gnu::cold]] void observeEmit(const StreamLayout& stream, std::span<const int> tasks,
                                                Anchors anchors, ValuesView values) {
    std::vector<Tuple> copies;
    driver_.trace(observer_.emitted({stream, tasks}, values, withoutIgnored(anchors, copies), {}, 0));
  }
  /// The result may refer to `copies`.
  Anchors withoutIgnored(Anchors anchors, std::vector<Tuple>& copies) {
    const auto isOwn = [this](const Tuple& anchor) { return !isIgnored(anchor); };
    if (std::ranges::all_of(anchors, isOwn)) return anchors;
    std::ranges::copy_if(anchors, std::back_inserter(copies), isOwn);
    return copies;
  }
  void sendRun(std::string_view stream, Anchors anchors, ColumnsView columns) override {
    if constexpr (Driver::kWritesRuns) {
      if (enter() && driver_.admitsRun(columns)) {
        std::vector<Tuple> copies;
        const Anchors own = withoutIgnored(anchors, copies);
        emitInParts(stream, own, columns, [&](const RunRoute& route) { driver_.deliverRun(route, own); });
        return;
      }
    }
    OutputCollector::sendRun(stream, anchors, columns);
  }
  [[gnu::noinline]] TaskIds postEmit(const Destination& to, Anchors anchors, ValuesView values) {
    return postRouted(
        to, values, {},
        [this, kept = std::vector(anchors.begin(), anchors.end())](
            const Route& route, const Destination& same, ValuesView copy) { emitRouted(route, same, kept, copy); });
  }
  [[gnu::noinline, gnu::cold]] void warnOfLateAnchor(const Tuple& anchor) {
    if (observer_.hasJournal()) return;  // The observer warns through the journal.
    warnings_.warn(*this, "late anchor", [&] { return describeLateAnchor(anchor); });
  }

  /// Returns whether the tuple was kept from before a hot deploy, or comes from another topology. Its trees' ids
  /// would name others here.
  [[gnu::always_inline]] bool isIgnored(const Tuple& input) {
    return input.data().origin->submission != submission_ && warnIfForeign(input);
  }
  [[gnu::noinline, gnu::cold]] bool warnIfForeign(const Tuple& input) {
    if (input.data().origin->submission == nullptr) return false;
    warnings_.warn(*this, "foreign tuple", [&] {
      return "answers or anchors to " + input.toString() +
             ", a tuple of another topology or from before a hot deploy; all such calls are ignored";
    });
    return true;
  }

  void ack(const Tuple& input) override {
    if (isClear()) {
      answer(input, true);
    } else {
      answerFromAnywhere(input, true);
    }
  }
  void fail(const Tuple& input) override { answerFromAnywhere(input, false); }
  [[gnu::noinline]] void answerFromAnywhere(const Tuple& input, bool ack) {
    if (enter()) {
      answer(input, ack);
    } else {
      externalCalls_.post([this, input, ack] { answer(input, ack); });
    }
  }
  /// Marks the tuple as answered. Returns false if it already was.
  [[gnu::always_inline]] bool isFirstAnswer(const Tuple& input, bool ack) {
    if (isIgnored(input)) return false;
    if (input.isAnswered()) [[unlikely]] {
      observer_.answeredAgain(input, ack);
      return false;
    }
    input.data().answer = ack ? Answer::Acked : Answer::Failed;
    return true;
  }
  [[gnu::always_inline]] void answer(const Tuple& input, bool ack) {
    if (!isFirstAnswer(input, ack)) return;
    report_.answers(ack).add(countOf(input));
    if (observer_.active()) [[unlikely]] {
      observeAndAnswer(input, ack);
      return;
    }
    driver_.answer(input, ack);
  }
  // This stands apart, so that answer() ends in its calls and has no registers to save.
  [[gnu::noinline]] void observeAndAnswer(const Tuple& input, bool ack) {
    observer_.answered(input, ack);
    driver_.answer(input, ack);
  }

  void deferAck(const Tuple& input, DeferredAcks& held) override {
    enter();
    if (!isFirstAnswer(input, true)) return;
    held.tuplesInEdges += countOf(input);
    if constexpr (Driver::kDefersByEdges) driver_.defer(input, held);
    if (!Driver::kDefersByEdges || observer_.active()) held.tuples.push_back(input);
  }
  void release(DeferredAcks& held, bool succeeded) override {
    report_.answers(succeeded).add(held.tuplesInEdges);
    held.tuplesInEdges = 0;
    const auto inputs = std::exchange(held.tuples, {});
    for (const Tuple& input : inputs) {
      observer_.answered(input, succeeded);
      if constexpr (!Driver::kDefersByEdges) driver_.answer(input, succeeded);
    }
    if constexpr (Driver::kDefersByEdges) driver_.release(held, succeeded);
  }

  void resetTimeout(const Tuple& input) override {
    if (!enter()) {
      externalCalls_.post([this, input] { resetTimeout(input); });
      return;
    }
    if (!isIgnored(input)) driver_.resetTimeout(input);
  }
  void report(std::string_view message) override { reportFromAnywhere(message); }

  Driver& driver_;
  const void* submission_;
  const Run* run_ = nullptr;
  IRichBolt* bolt_ = nullptr;  // This is set once prepare() has returned.
  bool readsColumns_ = false;
  std::optional<Tuple> failedInput_;
  WarnOnce warnings_;
};

}  // namespace teacup
