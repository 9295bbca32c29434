#include <teacup/config/keys.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include "bridge/bridged_task.hpp"
#include "bridge/wiring.hpp"
#include "host/spout_host.hpp"
#include "state/submission_rules.hpp"

namespace teacup::storm {
namespace {

class BridgedSpout final : public BridgedTask {
 public:
  BridgedSpout(BridgedWorker& worker, int task, Link& link)
      : BridgedTask(worker, task, link),
        timeout_(messageTimeoutIn(*component().conf)),
        maxPending_(static_cast<std::size_t>(component().conf->get(keys::kMaxSpoutPending, INT64_MAX).asLong())),
        pollInterval_(std::chrono::milliseconds(keys::setting(*component().conf, keys::kSpoutWait).asLong())) {}

  void nudge(TimePoint now) override {
    BridgedTask::nudge(now);
    const std::uint64_t progress = progress_.load(std::memory_order_relaxed);
    const bool isBlockedInNextTuple = progress == seenProgress_ && progress % 2 == 1 && !report_.backedUp;
    seenProgress_ = progress;
    if (!isBlockedInNextTuple) silentAt_ = after(now, kSignalInterval / 2);
    if (now < silentAt_ || link_.send() != 0) return;
    silentAt_ = after(now, kSignalInterval);
    sendSignal({Signal::State::Silent});
  }

  // The host calls these. Message ids stay here, so that they may be any value.
  std::uint64_t addTree(const Value& messageId) {
    ++lastRoot_;
    trees_.emplace(lastRoot_, Tree{messageId, now_});
    if (timeout_ < worker_.messageTimeout) byAge_.push_back(lastRoot_);
    return lastRoot_;
  }
  TaskIds deliver(const Route& route, const Destination& /*to*/, ValuesView values, const Value& /*messageId*/,
                  std::uint64_t root) {
    noteProgress(2);
    if (!route.stream.origin.system) noteOutput();
    // What a spout has failed to store as it stops must not be seen.
    if (isStopping()) return route.tasks;
    const auto put = [&](const auto& fill) {
      if (active_ || (root == 0 && held_.empty())) {
        makeRoom(link_.put(Frame::Emit, fill));
        return;
      }
      Link::append(held_, Frame::Emit, fill);
      report_.backedUp = held_.size() > kMostHeldBytes;  // That holds the user's own threads back.
    };
    frameEmit(
        route, values, root != 0, [root](WireWriter& out) { out.fixed(root); }, put);
    if (held_.empty()) chargeSendWindows(route, values);
    return route.tasks;
  }
  void onFinished(bool /*finished*/) { noteOutput(); }
  void waitForWake() { pollAt_ = kNever; }

 private:
  static constexpr std::size_t kMostHeldBytes = 1 << 20;

  struct Tree {
    Value messageId;
    TimePoint since;
  };

  ComponentHost& host() override { return host_; }
  bool isHeldBack() override {
    return takeWaitedForRoom() || !mayBePolled() || (!host_.hasFinished() && mayHaveMore_);
  }
  void requestFlush() override { noteOutput(); }

  void begin(const TaskCode& code, const HostSeeds& seeds) override {
    trees_.clear();
    byAge_.clear();
    held_.clear();
    progress_ = 0;
    pollAt_ = {};
    mayHaveMore_ = true;
    noteOutput();
    host_.start(code, seeds);
    host_.runtime().onMessage(kResetTopic, [this](int /*sender*/, const ValueList&) { resetAt_ = now_; });
    if (coordinationFor(*code.conf).opensInactiveSpouts) host_.open();
    host_.setActive(active_);
  }
  void close() override {
    host_.externalCalls().liftLimits();  // deactivate() may join a thread, too.
    host_.setActive(false);
    host_.close();
  }

  bool work() override {
    const bool hasRead = readAnswers();
    if (timeoutAt() <= now_) answer(byAge_.front(), TraceEvent::Kind::TreeTimedOut);
    if (host_.takeWake()) pollAt_ = {};
    const bool polls = mayEmit() && pollAt_ <= now_;
    if (polls) poll();
    signal();
    return hasRead || (polls && mayHaveMore_);
  }
  TimePoint nextWork() const override {
    const bool awaitsQuiet = owesFlush_ && (host_.hasFinished() || (!active_ && wasActive_)) && busy_ == 0;
    return std::min({mayEmit() ? pollAt_ : kNever, timeoutAt(), awaitsQuiet ? quietAt_ : kNever});
  }

  bool mayBePolled() const { return host_.isActive() && !host_.isPaused() && trees_.size() < maxPending_; }
  bool mayEmit() const { return mayBePolled() && !host_.hasFinished() && !isStopping(); }
  void noteProgress(std::uint64_t step) {
    progress_.store(progress_.load(std::memory_order_relaxed) + step, std::memory_order_relaxed);
  }
  void poll() {
    constexpr int kMostCalls = 256;
    pollAt_ = {};
    for (int calls = 0; calls < kMostCalls; ++calls) {
      noteProgress(1);
      mayHaveMore_ = host_.nextTuple() && pollAt_ != kNever;
      noteProgress(1);
      if (!mayHaveMore_ || !mayEmit() || pause_.load(std::memory_order_relaxed)) break;
    }
    if (!mayHaveMore_ && pollAt_ != kNever) pollAt_ = after(now_, pollInterval_);
  }

  bool readAnswers() {
    const bool hasRead = link_.next() || link_.fetch();
    for (auto frame = link_.next(); frame && !isStopping(); frame = link_.next()) {
      link_.pop();
      if (frame->kind == Frame::Active) {
        setActive(frame->content.fixed<bool>());
      } else {
        answer(frame->content.fixed<std::uint64_t>(),
               frame->kind == Frame::Ack ? TraceEvent::Kind::TreeAcked : TraceEvent::Kind::TreeFailed);
      }
    }
    return hasRead;
  }
  void answer(std::uint64_t root, TraceEvent::Kind fate) {
    const auto found = trees_.find(root);
    if (found == trees_.end()) return;
    const Tree tree = std::move(found->second);
    trees_.erase(found);
    while (!byAge_.empty() && !trees_.contains(byAge_.front())) byAge_.pop_front();
    // Storm does not say why a tree has failed.
    if (fate == TraceEvent::Kind::TreeFailed && now_ - tree.since >= timeout_)
      fate = TraceEvent::Kind::TreeTimedOut;
    pollAt_ = {};
    if (!isSystemId(component().id)) quietAt_ = after(now_, kSignalInterval);
    host_.answer(fate, root, tree.messageId);
  }
  TimePoint timeoutAt() const {
    return byAge_.empty() ? kNever : after(std::max(trees_.at(byAge_.front()).since, resetAt_), timeout_);
  }

  // While it is inactive, the JVM cannot root a tree. Such an emit, and all after it, are held here.
  void setActive(bool active) {
    if (active) {
      link_.putFrames(held_);
      held_.clear();
      held_.shrink_to_fit();
    }
    report_.backedUp = false;
    active_ = true;
    wasActive_ = true;
    const auto confirm = [&] {
      active_ = active;
      if (!active) link_.put(Frame::Deactivated, [](WireWriter&) {});
    };
    noteOutput();
    try {
      host_.setActive(active);
    } catch (...) {
      confirm();
      throw;
    }
    confirm();
  }

  void noteOutput() {
    owesFlush_ = true;
    quietAt_ = after(now_, kSignalInterval);
  }
  Signal::State outputState() const {
    if (host_.hasFinished()) return Signal::State::Ended;
    if (!active_ && wasActive_) return Signal::State::Drained;
    return Signal::State::Running;
  }
  // Trees that are still open may fail and be replayed, or may be waiting in a window for this very signal.
  void signal() {
    const Signal::State state = outputState();
    if (state == Signal::State::Running) {
      announce({});
      return;
    }
    if (owesFlush_ && busy_ == 0 && (trees_.empty() || now_ >= quietAt_)) {
      owesFlush_ = false;
      round_ = seeds_.next();
      host_.flush(state == Signal::State::Ended ? FlushReason::EndOfInput : FlushReason::Drain);
    }
    announce(owesFlush_ ? Signal() : Signal{state, round_});
  }

  const Duration timeout_;
  const std::size_t maxPending_;
  const Duration pollInterval_;
  boost::unordered_flat_map<std::uint64_t, Tree> trees_;
  /// The roots are listed here only if the spout's timeout is shorter than Storm's. The first is still open.
  std::deque<std::uint64_t> byAge_;
  std::uint64_t lastRoot_ = 0, round_ = 0;
  TimePoint pollAt_, resetAt_, quietAt_;
  bool active_ = false, wasActive_ = false, mayHaveMore_ = true, owesFlush_ = true;
  std::string held_;
  /// It grows with each call and emit, and is odd inside nextTuple. It orders nothing.
  std::atomic<std::uint64_t> progress_{0};
  // Only nudge() uses these two.
  std::uint64_t seenProgress_ = 0;
  TimePoint silentAt_ = kNever;
  SpoutHost<BridgedSpout> host_{hostSetting(), *this};
};

}  // namespace

std::unique_ptr<BridgedTask> bridgedSpout(BridgedWorker& worker, int task, Link& link) {
  return std::make_unique<BridgedSpout>(worker, task, link);
}

}  // namespace teacup::storm
