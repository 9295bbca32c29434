#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include "components/wrappers.hpp"
#include "exactly_once/participant.hpp"
#include "runtime_timers.hpp"
#include "services/checkpoint_service.hpp"
#include "state/guarantee.hpp"
#include "state/kept_inputs.hpp"
#include "values/value_access.hpp"

namespace teacup::exactly_once {
namespace {

class AlignedBolt final : public BoltWrapper {
 public:
  using BoltWrapper::BoltWrapper;

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    const auto start = [this, &conf, &context, &out] {
      inner().prepare(conf, context, out);
      prepared_ = true;
    };
    if (!isExactlyOnce(conf)) {
      start();
      return;
    }
    context_ = &context;
    queueTuples_ = static_cast<double>(keys::setting(conf, keys::kReceiveBuffer).asLong());
    queueBytes_ = static_cast<double>(keys::setting(conf, keys::kQueueSize).asLong()) * 1024;
    kept_ = &KeptInputs::of(conf, context);
    kept_->setHoldsBarriers(true);
    senderCount_ = sendersOn(context, kBarrierStream);
    context.runtime().checkpoints().gateInput(
        [this](int task) { return isSystemId(context_->getComponentId(task)) || passesFrom(task); });
    participant_.emplace(context,
                         Participant::Role{start, [&out](ValuesView barrier) { out.emit(kBarrierStream, barrier); },
                                           std::bind_front(&AlignedBolt::onAligned, this)});
  }

  void execute(const Tuple& input) override {
    if (participant_ && input.isSystem() && input.getSourceStreamId() == kBarrierStream) {
      onBarrier(input);
    } else if (passes(input)) {
      executeInner(input);
    } else if (senders_.contains(input.getSourceTask())) {
      putAside(input);
    }
    // Anything else is left over from an earlier generation.
  }

  void executeRun(TupleRun& run) override {
    const std::span<const Tuple> offered = run.upcoming();
    if (offered.front().isSystem() || !passes(offered.front())) {
      IRichBolt::executeRun(run);
      return;
    }
    inner().executeRun(run);
    noteKept(offered.first(offered.size() - run.upcoming().size()));
  }

  void cleanup() override {
    if (prepared_) inner().cleanup();
  }

 private:
  /// A task that has begun this generation.
  struct Sender {
    std::uint64_t flawsBefore;
    bool atBarrier = false;
  };

  /// A barrier that has come from all senders, and waits for the bolt.
  struct Alignment {
    std::int64_t txid;
    std::int64_t attempt;
    KeptInputs::Wait wait;
  };

  // The request to pause is repeated as the pile grows, since it may be lost.
  void putAside(const Tuple& input) {
    constexpr double kQueuefulsOfTuples = 4;
    putAside_.push_back(input);
    std::size_t bytes = 0;
    for (const Value& value : input.getValues()) bytes += ValueAccess::heldBytes(value);
    crowding_ += std::max(1 / (kQueuefulsOfTuples * queueTuples_), static_cast<double>(bytes) / queueBytes_);
    if (crowding_ < 1) return;
    crowding_ = 0;
    hasPausedSpouts_ = true;
    participant_->tellSpouts(kCrowded, aligning_);
  }

  void executeInner(const Tuple& input) {
    inner().execute(input);
    if (!input.isSystem()) noteKept({&input, 1});
  }
  void noteKept(std::span<const Tuple> inputs) {
    if (participant_ && kept_->holdsBarriers()) kept_->note(inputs);
  }

  bool passes(const Tuple& input) const {
    if (!participant_) return true;
    return input.getSourceTask() == kSystemTask ? prepared_ : passesFrom(input.getSourceTask());
  }
  bool passesFrom(int task) const {
    const auto sender = senders_.find(task);
    return sender != senders_.end() && !sender->second.atBarrier;
  }

  void onBarrier(const Tuple& barrier) {
    if (!participant_->isOf(barrier.getValue(0))) return;
    participant_->go();
    const int task = barrier.getSourceTask();
    const std::int64_t txid = barrier.getLong(1), attempt = barrier.getLong(2);
    const std::uint64_t flaws = context_->runtime().checkpoints().flawsInInputFrom(task);
    const auto [sender, isNew] = senders_.try_emplace(task, Sender{flaws});
    if (isNew != (txid == kBeginning) || sender->second.flawsBefore != flaws) {
      participant_->giveUp(text::cat("has missed a tuple from task ", task, " of ",
                                     text::quote(barrier.getSourceComponent()), ", or has had one twice"));
      return;
    }
    if (txid == kBeginning) return;
    if (participant_->hasPrepared(txid)) {
      participant_->prepare(txid, attempt);
      return;
    }
    if (sender->second.atBarrier) return;
    sender->second.atBarrier = true;
    aligning_ = txid;
    ++atBarrier_;
    if (atBarrier_ == senderCount_) onAligned(txid, attempt);
  }

  void onAligned(std::int64_t txid, std::int64_t attempt) { prepareWhenIdle({txid, attempt, {context_->now()}}); }

  // What a bolt has yet to emit, while it is busy or keeps inputs, stems from tuples before the barrier.
  void prepareWhenIdle(Alignment alignment) {
    if (participant_->hasPrepared(alignment.txid)) {
      participant_->prepare(alignment.txid, alignment.attempt);
      return;
    }
    std::span<const KeptInputs::Kept> kept;
    if (kept_->holdsBarriers()) kept = kept_->remaining();
    if (!kept.empty() || context_->runtime().checkpoints().isUserBusy()) {
      lookAgainLater(alignment, kept);
      return;
    }
    participant_->prepare(alignment.txid, alignment.attempt);
    if (!participant_->hasPrepared(alignment.txid)) return;
    for (auto& entry : senders_) entry.second.atBarrier = false;
    atBarrier_ = 0;
    const std::vector<Tuple> behindBarrier = std::exchange(putAside_, {});
    for (const Tuple& input : behindBarrier) executeInner(input);
    if (hasPausedSpouts_) participant_->tellSpouts(kRelieved, alignment.txid);
    hasPausedSpouts_ = false;
    crowding_ = 0;
  }

  void lookAgainLater(Alignment alignment, std::span<const KeptInputs::Kept> kept) {
    if (kept_->isOverdue(alignment.wait, kept.size())) {
      throw Error(text::cat("a checkpoint has waited longer than ", keys::kMessageTimeout, " for ",
                            text::count(kept.size(), "input"),
                            " that the bolt keeps and has not answered, such as ", kept.front().tuple.toString(),
                            ": ack each input without waiting for more, and put what must last into state"));
    }
    const Duration pause = kept_->pauseBeforeNextLook(alignment.wait);
    runtimeTimer(*context_, pause, [this, alignment] { prepareWhenIdle(alignment); });
  }

  TopologyContext* context_ = nullptr;
  KeptInputs* kept_ = nullptr;
  std::optional<Participant> participant_;
  bool prepared_ = false;
  boost::unordered_flat_map<int, Sender> senders_;
  std::size_t senderCount_ = 0, atBarrier_ = 0;
  std::int64_t aligning_ = -1;
  std::vector<Tuple> putAside_;
  double queueTuples_ = 1;
  double queueBytes_ = 1;
  double crowding_ = 0;  // The spouts are asked to pause each time that this reaches 1.
  bool hasPausedSpouts_ = false;
};

}  // namespace

void alignBolt(ComponentSpec& bolt) { wrapInstances<AlignedBolt, IRichBolt>(bolt); }

}  // namespace teacup::exactly_once
