#include "harness_driver.hpp"

#include <teacup/text.hpp>

#include <iostream>

#include "scheduling/fiber_thread.hpp"

namespace teacup::testkit {
namespace {

constexpr std::string_view kHarnessed = "tested";

}  // namespace

std::unique_ptr<Harness::Driver> Harness::Driver::around(const ComponentObject& object, const Config& conf,
                                                         bool isSpout) {
  auto layout = std::make_unique<TopologyLayout>(
      "harness-1-0", RestOfTopology::topologyAround(kHarnessed, object, isSpout),
      keys::defaults().put(keys::kDryRun, true).putAll(conf).put(keys::kName, "harness"));
  return std::make_unique<Driver>(std::move(layout), isSpout);
}

Harness::Driver::Driver(std::unique_ptr<TopologyLayout> alone, bool isSpout)
    : StandaloneDriver(*alone, alone->find(kHarnessed)->tasks.front()), ownLayout_(std::move(alone)) {
  const ComponentLayout* coordinator = layout_.find(RestOfTopology::batchCoordinatorOf(kHarnessed));
  if (isSpout && coordinator == nullptr) {
    spout_.emplace(setting(), *this);
    host_ = &*spout_;
  } else {
    bolt_.emplace(setting(), *this);
    host_ = &*bolt_;
  }
  if (coordinator != nullptr) spout_.emplace(settingOf(coordinator->tasks.front()), *this);
  rest_.emplace(
      *component().conf, *host_,
      RestOfTopology::TaskInputs{[this](const Tuple& input) { bolt_->execute(input); },
                                 [this](const ValueList& message) { host_->runtime().handle(task_, message); }});
}

std::vector<ComponentHost*> Harness::Driver::hosts() {
  if (bolt_ && spout_) return {&*bolt_, &*spout_};
  return {host_};
}

void Harness::Driver::call(const std::function<void()>& action) {
  if (action && hasStalled_) {
    throw Error("the component was given up when its call stalled: call restore() to make it anew");
  }
  const CurrentHost current(*host_);
  runInFiber([&] {
    host_->externalCalls().runAll();
    if (action) action();
    if (restartWanted_) restore();
  });
}

Harness::Driver::~Driver() {
  const CurrentHost current(*host_);
  // A component's destructor may stall too. That abandons the component, so the next round gets further.
  while (true) {
    try {
      runInFiber([this] { stop(false); });
      return;
    } catch (const TopologyStalledException& stall) {
      std::cerr << "teacup warning: while a harness was being destroyed, " << stall.what() << '\n';
    }
  }
}

// A fiber that keeps on yielding must not keep the clock from moving.
void Harness::Driver::runDueFibers() {
  constexpr int kMostRounds = 1000;
  for (int round = 0; round < kMostRounds; ++round) {
    if (FiberThread& thread = FiberThread::current(); thread.isDue()) thread.poll();
    if (host_->fibers().nextDue() != TimePoint::min()) return;
    host_->fibers().run();
  }
}

TimePoint Harness::Driver::nextSleeper() {
  const TimePoint due = host_->fibers().nextDue();
  return due == TimePoint::min() ? kNever : due;
}

void Harness::Driver::start() {
  rest_->beforeStart();
  written.watch(*host_);
  if (bolt_) {
    StandaloneDriver::start(*bolt_);
    bolt_->scheduleTicks();
  }
  if (spout_) {
    const CurrentHost current(*spout_);
    StandaloneDriver::start(*spout_);
    spout_->setActive(true);
  }
  rest_->afterStart();
}

void Harness::Driver::stop(bool died) {
  for (ComponentHost* host : hosts()) {
    const CurrentHost current(*host);
    host->reset(died);
  }
}

void Harness::Driver::restore() {
  restartWanted_ = false;
  stop(true);
  unanswered_.clear();
  start();
}

void Harness::Driver::close() {
  for (ComponentHost* host : hosts()) {
    const CurrentHost current(*host);
    host->close();
  }
}

void Harness::Driver::advanceTime(Duration length) {
  if (length < Duration::zero()) throw Error("the harness's time cannot go back");
  const TimePoint target = after(now(), length);
  while (true) {
    runDueFibers();
    ComponentHost& next = *std::ranges::min(hosts(), {}, &ComponentHost::nextTimer);
    const TimePoint sleeper = nextSleeper();
    if (sleeper != kNever && sleeper <= std::min(target, next.nextTimer())) {
      moveClock(sleeper);
      continue;
    }
    if (next.nextTimer() > target || next.nextTimer() == kNever) break;
    moveClock(next.nextTimer());
    const CurrentHost current(next);
    next.runNextTimer();
    if (restartWanted_) restore();
  }
  moveClock(target);
}

void Harness::Driver::endInput() {
  host_->flush(FlushReason::EndOfInput);
  if (bolt_) rest_->checkpoint();
}

void Harness::Driver::checkpoint() {
  if (spout_ && rest_->hasState()) {
    for (const Value& messageId : std::multiset(unanswered_)) answerTree(messageId, true);
  }
  rest_->checkpoint();
}

void Harness::Driver::execute(const Tuple& input) {
  rest_->addProvenance(input);
  bolt_->execute(input);
  advanceTime({});
}

void Harness::Driver::nextTuple() {
  const CurrentHost current(*spout_);
  spout_->nextTuple();
  runDueFibers();
}

void Harness::Driver::answerTree(const Value& messageId, bool ack) {
  const bool wasWaiting = !unanswered_.extract(messageId).empty();
  if (!wasWaiting && (rest_->hasState() || bolt_)) {
    throw Error("no tuple is waiting for an answer under the message id " + messageId.toString(80));
  }
  const CurrentHost current(*spout_);
  spout_->answer(ack ? TraceEvent::Kind::TreeAcked : TraceEvent::Kind::TreeFailed, 0, messageId);
}

// Another thread may yet end a wait inside Boost.Fiber, so only real time can show that nobody will.
void Harness::Driver::suspend(TimePoint deadline, const std::function<bool()>& done) {
  FiberThread& thread = FiberThread::current();
  const std::chrono::seconds timeout(keys::setting(*component().conf, keys::kMessageTimeout).asLong());
  const FiberThread::Time giveUpAt = std::chrono::steady_clock::now() + timeout;
  for (runDueFibers(); !done() && now() < deadline; runDueFibers()) {
    const bool mayNeverEnd = deadline == kNever && thread.hasWaitingFibers();
    if (mayNeverEnd && std::chrono::steady_clock::now() >= giveUpAt) throwStalled(timeout);
    if (const TimePoint next = std::min(deadline, nextSleeper()); next != kNever) {
      moveClock(next);
    } else if (!thread.hasWaitingFibers()) {
      throw Error("a wait without an end, such as awaitWake, needs a local cluster");
    } else if (host_->fibers().nextDue() == kNever) {
      thread.awaitPollUntil(giveUpAt);
    }
  }
}

void Harness::Driver::throwStalled(std::chrono::seconds waited) {
  hasStalled_ = true;
  throw TopologyStalledException(text::cat("the component has waited ", waited.count(),
                                           " s of real time for a mutex, condition variable, future, channel or "
                                           "fiber of Boost.Fiber, and nothing has ended "
                                           "the wait. If another thread needs longer, raise ",
                                           keys::kMessageTimeout));
}

TaskIds Harness::Driver::deliver(const Route& route, const Destination& to, ValuesView values, Anchors anchors) {
  if (!route.stream.origin.system) {
    emitted.push_back(
        {std::string(to.stream), Values(values), {anchors.begin(), anchors.end()}, batch_, to.directTask});
  }
  return route.tasks;
}

void Harness::Driver::answer(const Tuple& input, bool ack) {
  if (input.isSystem() && !input.isTick()) return;
  if (ack) {
    acked.push_back(input);
  } else {
    failed.push_back(input);
  }
}

std::uint64_t Harness::Driver::addTree(const Value& messageId) {
  unanswered_.insert(messageId);
  ++trees_;
  return trees_;
}

TaskIds Harness::Driver::deliver(const Route& route, const Destination& to, ValuesView values,
                                 const Value& messageId, std::uint64_t /*root*/) {
  const detail::StreamOrigin& origin = route.stream.origin;
  if (RestOfTopology::startsBatch(origin.stream)) {
    const CurrentHost current(*bolt_);
    batch_ = messageId;
    bolt_->execute(Tuple(Values(values), origin.fields, origin.component, origin.stream, spout_->getThisTaskId()));
  } else if (!origin.system) {
    emitted.push_back({std::string(to.stream), Values(values), {}, messageId, to.directTask});
  }
  return route.tasks;
}

}  // namespace teacup::testkit
