#include "bridge/bridged_task.hpp"
#include "bridge/upstream.hpp"
#include "bridge/wiring.hpp"
#include "host/bolt_host.hpp"

namespace teacup::storm {
namespace {

/// The JVM keeps a tuple of a tree in a slot until it is answered. This frees the slot of one that the bolt has
/// kept, and then let go of without an answer. The slot stands for the tuple's one tree.
struct SlotLease {
  SlotLease(Link& itsLink, std::int32_t itsSlot) : link(itsLink), slot(itsSlot) {}
  SlotLease(const SlotLease&) = delete;
  SlotLease& operator=(const SlotLease&) = delete;
  ~SlotLease() {
    if (!isFreed) link.put(Frame::Forget, [this](WireWriter& out) { out.fixed(slot); });
  }

  Link& link;
  std::int32_t slot;
  mutable bool isFreed = false;
};

std::vector<int> signallingTasks(const BridgedWorker& worker, const std::string& bolt) {
  std::vector<int> tasks;
  for (const std::string& id : worker.signalSenders.at(bolt))
    std::ranges::copy(worker.layout.find(id)->tasks, std::back_inserter(tasks));
  return tasks;
}

class BridgedBolt final : public BridgedTask {
 public:
  BridgedBolt(BridgedWorker& worker, int task, Link& link)
      : BridgedTask(worker, task, link), upstream_(layout_.taskCount(), signallingTasks(worker, component().id)) {
    for (const ComponentLayout& other : layout_.components()) {
      if (other.role == ComponentLayout::Role::Spout && messageTimeoutIn(*other.conf) < worker.messageTimeout)
        std::ranges::copy(other.tasks, std::back_inserter(impatientSpouts_));
    }
  }

  // For the host. Storm would end the worker at a second answer, or at an anchor to an answered tuple. The host
  // passes neither on.
  TaskIds deliver(const Route& route, const Destination& /*to*/, ValuesView values, Anchors anchors) {
    slots_.clear();
    for (const Tuple& anchor : anchors) {
      if (host_.mayAnchorTo(anchor)) slots_.push_back(slotOf(anchor));
    }
    const auto trees = [this](WireWriter& out) {
      out.fixed(static_cast<std::int32_t>(slots_.size()));
      for (const std::int32_t slot : slots_) out.fixed(slot);
    };
    frameEmit(route, values, false, trees, [this](const auto& fill) { makeRoom(link_.put(Frame::Emit, fill)); });
    return route.tasks;
  }
  void answer(const Tuple& input, bool ack) {
    if (!hasSlot(input)) return;
    input.data().firstTree.root = kFreed;
    if (input.data().owner) static_cast<const SlotLease*>(input.data().owner.get())->isFreed = true;
    tell(ack ? Frame::Ack : Frame::Fail, input);
  }
  void resetTimeout(const Tuple& input) {
    constexpr std::chrono::milliseconds kBetweenResets{100};
    if (!hasSlot(input)) return;
    tell(Frame::ResetTimeout, input);
    // Those keep their own time, and cannot be told which tree it is.
    if (impatientSpouts_.empty() || host_.now() < nextResetAt_) return;
    nextResetAt_ = after(host_.now(), kBetweenResets);
    for (const int spout : impatientSpouts_) sendMessage(spout, std::make_shared<const ValueList>(1, kResetTopic), true);
  }

 private:
  /// In place of the root of a tuple's tree.
  static constexpr std::uint64_t kHeld = 1, kFreed = 2;

  static bool hasSlot(const Tuple& input) { return input.isTracked() && input.data().firstTree.root == kHeld; }
  static std::int32_t slotOf(const Tuple& input) { return static_cast<std::int32_t>(input.data().firstTree.id); }
  void tell(Frame kind, const Tuple& input) {
    makeRoom(link_.put(kind, [&](WireWriter& out) { out.fixed(slotOf(input)); }));
  }

  ComponentHost& host() override { return host_; }
  std::uint64_t flawsInInputFrom(int task) const override { return upstream_.flawsFrom(task); }
  bool isHeldBack() override { return takeWaitedForRoom() || heldBack_; }
  bool hasQueuedInput() const override { return next_ != end_ || link_.fetched() != 0; }
  bool isSilent(int spoutTask) override { return upstream_.isSilent(spoutTask, now_); }
  void requestFlush() override { owesFlush_ = true; }
  void keepAlive(const Tuple& kept) override { resetTimeout(kept); }

  void begin(const TaskCode& code, const HostSeeds& seeds) override {
    upstream_.forgetSignals();
    owesFlush_ = true;
    host_.start(code, seeds);
    host_.scheduleTicks();
  }

  bool work() override {
    bool hasWorked = false;
    while ((next_ != end_ || readRun()) && !isStopping()) {
      hasWorked = true;
      executeRun();
      if (pause_.load(std::memory_order_relaxed)) break;
    }
    if (OperatorServices& services = host_.runtime(); !hasWorked && services.awaitsDrain() && !isStopping()) {
      services.takeDrainCallback()();
      hasWorked = true;
    }
    if (next_ == end_ && !isStopping()) signal();
    return hasWorked;
  }
  TimePoint nextWork() const override { return quietAt_ > now_ ? quietAt_ : kNever; }

  /// Reads the next tuples that have one source, stream and provenance. False if none has come.
  bool readRun() {
    constexpr std::size_t kLongestRun = 256;
    next_ = end_ = 0;
    while (end_ < kLongestRun) {
      std::optional<Link::Incoming> frame = link_.next();
      if (!frame && end_ == 0 && link_.fetch()) continue;
      if (!frame) break;
      if (frame->kind == Frame::HeldBack) {
        heldBack_ = frame->content.fixed<bool>();
      } else if (!readTuple(frame->content)) {
        break;
      }
      link_.pop();
    }
    return end_ != 0;
  }
  /// False if it does not belong to the run.
  bool readTuple(WireReader& in) {
    const auto source = in.fixed<std::int32_t>(), slot = in.fixed<std::int32_t>();
    const PayloadHeader header = PayloadHeader::read(in);
    const detail::StreamOrigin* origin =
        header.stream == PayloadHeader::kSignal ? nullptr : &layout_.stream(header.stream - 1).origin;
    if (end_ != 0) {
      const detail::TupleData& first = tuples_.front().data();
      if (origin != first.origin || first.origin->system || source != first.sourceTask ||
          header.provenance != first.provenance)
        return false;
    }
    if (origin == nullptr) return readSignal(source, in), true;
    upstream_.noteTuple(source, header.number);
    if (end_ == tuples_.size()) tuples_.emplace_back(new detail::TupleData);
    detail::TupleData& tuple = tuples_[end_++].data();
    tuple.origin = origin;
    tuple.sourceTask = source;
    tuple.provenance = header.provenance;
    tuple.answer = detail::TupleData::Answer::None;
    tuple.treeCount = slot < 0 ? 0 : 1;
    tuple.firstTree = {kHeld, static_cast<std::uint64_t>(slot)};
    while (!in.isAtEnd()) tuple.values.push_back(in.value());
    return true;
  }
  void readSignal(int source, WireReader& in) {
    const auto state = in.fixed<Signal::State>();
    const Signal signal{state, in.fixed<std::uint64_t>()};
    // It says nothing while the tuples before it are put aside, or were of an earlier generation.
    upstream_.noteSignal(source, host_.runtime().takesInputFrom(source) ? signal : Signal(), host_.now());
  }

  void executeRun() {
    // In a cycle, tuples go round after the signals have passed.
    if (component().stage.cycle >= 0 && !tuples_[next_].isSystem()) {
      owesFlush_ = true;
      quietAt_ = after(now_, kSignalInterval);
    }
    std::size_t taken = 0;
    try {
      host_.execute(std::span(tuples_).subspan(next_, end_ - next_), taken);
    } catch (...) {
      letGo(std::max<std::size_t>(taken, 1));
      throw;
    }
    letGo(taken);
  }
  void letGo(std::size_t count) {
    for (Tuple& tuple : std::span(tuples_).subspan(std::exchange(next_, next_ + count), count)) {
      if (hasSlot(tuple)) tuple.data().owner = std::make_shared<SlotLease>(link_, slotOf(tuple));
      if (tuple.data().owner || tuple.data().references.load(std::memory_order_acquire) != 1) {
        tuple = Tuple(new detail::TupleData);
      } else {
        tuple.data().values.clear();
      }
    }
  }

  void signal() {
    const Signal::State state = now_ < quietAt_ ? Signal::State::Running : upstream_.state(now_);
    if (state == Signal::State::Running) return announce({});
    owesFlush_ |= upstream_.takeNewRound();
    while (owesFlush_ && busy_ == 0 && !isStopping()) {
      owesFlush_ = false;
      if (OperatorServices& services = host_.runtime(); services.awaitsDrain()) services.takeDrainCallback()();
      host_.flush(state == Signal::State::Ended ? FlushReason::EndOfInput : FlushReason::Drain);
      round_ = seeds_.next();
    }
    announce(busy_ != 0 || isStopping() || host_.runtime().awaitsDrain() ? Signal() : Signal{state, round_});
  }

  Upstream upstream_;
  std::vector<int> impatientSpouts_;
  std::vector<Tuple> tuples_;
  std::size_t next_ = 0, end_ = 0;
  std::vector<std::int32_t> slots_;
  std::uint64_t round_ = 0;
  TimePoint quietAt_, nextResetAt_;
  bool heldBack_ = false, owesFlush_ = true;
  BoltHost<BridgedBolt> host_{hostSetting(), *this};
};

}  // namespace

std::unique_ptr<BridgedTask> bridgedBolt(BridgedWorker& worker, int task, Link& link) {
  return std::make_unique<BridgedBolt>(worker, task, link);
}

}  // namespace teacup::storm
