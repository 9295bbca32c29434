#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include "components/wrappers.hpp"
#include "exactly_once/participant.hpp"
#include "runtime_timers.hpp"
#include "services/checkpoint_service.hpp"
#include "state/guarantee.hpp"
#include "state/kept_inputs.hpp"
#include "state/state_location.hpp"
#include "values/value_access.hpp"

namespace teacup::exactly_once {
namespace {

class AlignedBolt final : public RunForwarder {
 public:
  using RunForwarder::RunForwarder;

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    const auto start = [this, &conf, &context, &out] {
      inner().prepare(conf, context, out);
      prepared_ = true;
    };
    if (!usesBarriers(conf)) {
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
    const ComponentTraits& traits = context.getRawTopology().find(context.getThisComponentId())->traits;
    toleratesRepeats_ = !isExactlyOnce(conf) && !hasState(traits, conf);
    Participant::Role role{start, [&out](ValuesView barrier) { out.emit(kBarrierStream, barrier); },
                           std::bind_front(&AlignedBolt::onAligned, this)};
    if (toleratesRepeats_) role.leaveGeneration = [this] { forgetGeneration(); };
    participant_.emplace(context, std::move(role));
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
      passToExecute(run);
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
    /// The wait is for the inputs that were kept in this round or an earlier one.
    Duration round;
    std::int64_t generationsLeft;
  };

  void forgetGeneration() {
    ++generationsLeft_;
    senders_.clear();
    putAside_.clear();
    atBarrier_ = 0;
    crowding_ = 0;
    hasPausedSpouts_ = false;
    takesInputAtBarrier_ = false;
  }

  // The request to pause is repeated as the pile grows, since it may be lost.
  void putAside(const Tuple& input) {
    constexpr double kQueuefulsOfTuples = 4;
    putAside_.push_back(input);
    std::size_t bytes = 0;
    for (const Value& value : input.getValues()) bytes += ValueAccess::heldBytes(value);
    const double tuples = input.data().rows;
    crowding_ += std::max(tuples / (kQueuefulsOfTuples * queueTuples_), static_cast<double>(bytes) / queueBytes_);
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
    if (participant_ && kept_->holdsBarriers()) kept_->note(inputs, round_);
  }

  bool passes(const Tuple& input) const {
    if (!participant_) return true;
    return input.getSourceTask() == kSystemTask ? prepared_ : passesFrom(input.getSourceTask());
  }
  bool passesFrom(int task) const {
    const auto sender = senders_.find(task);
    return sender != senders_.end() && (!sender->second.atBarrier || takesInputAtBarrier_);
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

  void onAligned(std::int64_t txid, std::int64_t attempt) {
    prepareWhenIdle({txid, attempt, {context_->now()}, round_, generationsLeft_});
  }

  // What a bolt has yet to emit, while it is busy or keeps inputs, stems from tuples before the barrier.
  void prepareWhenIdle(Alignment alignment) {
    if (alignment.generationsLeft != generationsLeft_) return;
    if (participant_->hasPrepared(alignment.txid)) {
      participant_->prepare(alignment.txid, alignment.attempt);
      return;
    }
    std::span<const KeptInputs::Kept> kept;
    if (kept_->holdsBarriers()) kept = kept_->remaining();
    kept = {kept.begin(), std::ranges::upper_bound(kept, alignment.round, {}, &KeptInputs::Kept::since)};
    if (!kept.empty() || context_->runtime().checkpoints().isUserBusy()) {
      const bool mayNeedMoreInput = !kept.empty() && !context_->runtime().checkpoints().isUserBusy();
      lookAgainLater(alignment, kept);
      if (mayNeedMoreInput && toleratesRepeats_ && !takesInputAtBarrier_) {
        takesInputAtBarrier_ = true;
        ++round_;
        takeUpPile(alignment.txid);
      }
      return;
    }
    participant_->prepare(alignment.txid, alignment.attempt);
    if (!participant_->hasPrepared(alignment.txid)) return;
    for (auto& entry : senders_) entry.second.atBarrier = false;
    atBarrier_ = 0;
    takesInputAtBarrier_ = false;
    takeUpPile(alignment.txid);
  }

  void takeUpPile(std::int64_t txid) {
    const std::vector<Tuple> behindBarrier = std::exchange(putAside_, {});
    for (const Tuple& input : behindBarrier) executeInner(input);
    if (hasPausedSpouts_) participant_->tellSpouts(kRelieved, txid);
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
  /// At least once, a bolt without state lives on when the others go back, since its members may hold results. And
  /// it gets further input while a barrier waits for what it keeps, since it may be filling a batch.
  bool toleratesRepeats_ = false;
  bool takesInputAtBarrier_ = false;
  Duration round_{};  // It only counts, in the unit that KeptInputs has.
  std::int64_t generationsLeft_ = 0;
};

}  // namespace

void alignBolt(ComponentSpec& bolt) { wrapInstances<AlignedBolt, IRichBolt>(bolt); }

}  // namespace teacup::exactly_once
