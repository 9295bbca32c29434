#include <teacup/text.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include "components/wrappers.hpp"
#include "exactly_once/participant.hpp"
#include "runtime_timers.hpp"
#include "services/checkpoint_service.hpp"
#include "state/guarantee.hpp"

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
    if (!isExactlyOnce(conf)) return start();
    context_ = &context;
    senderCount_ = sendersOn(context, kBarrierStream);
    context.runtime().checkpoints().gateInput(
        [this](int task) { return isSystemId(context_->getComponentId(task)) || passesFrom(task); });
    participant_.emplace(context,
                         Participant::Role{start, [&out](ValuesView barrier) { out.emit(kBarrierStream, barrier); },
                                           std::bind_front(&AlignedBolt::onAligned, this)});
  }

  void execute(const Tuple& input) override {
    if (participant_ && input.isSystem() && input.getSourceStreamId() == kBarrierStream) return onBarrier(input);
    if (passes(input)) return inner().execute(input);
    // Anything else is left over from an earlier generation.
    if (senders_.contains(input.getSourceTask())) putAside_.push_back(input);
  }

  void executeRun(TupleRun& run) override {
    const Tuple& first = run.upcoming().front();
    !first.isSystem() && passes(first) ? inner().executeRun(run) : IRichBolt::executeRun(run);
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
      return participant_->giveUp(text::cat("has missed a tuple from task ", task, " of ",
                                            text::quote(barrier.getSourceComponent()), ", or has had one twice"));
    }
    if (txid == kBeginning) return;
    if (participant_->hasPrepared(txid)) return participant_->prepare(txid, attempt);
    if (!std::exchange(sender->second.atBarrier, true) && ++atBarrier_ == senderCount_) onAligned(txid, attempt);
  }

  void onAligned(std::int64_t txid, std::int64_t attempt) {
    // What a busy component has yet to emit stems from tuples before the barrier.
    if (!participant_->hasPrepared(txid) && context_->runtime().checkpoints().isUserBusy())
      return runtimeTimer(*context_, std::chrono::milliseconds(1), [=, this] { onAligned(txid, attempt); });
    const bool isFirst = !participant_->hasPrepared(txid);
    participant_->prepare(txid, attempt);
    if (!isFirst || !participant_->hasPrepared(txid)) return;
    for (auto& entry : senders_) entry.second.atBarrier = false;
    atBarrier_ = 0;
    for (const Tuple& input : std::exchange(putAside_, {})) inner().execute(input);
  }

  TopologyContext* context_ = nullptr;
  std::optional<Participant> participant_;
  bool prepared_ = false;
  boost::unordered_flat_map<int, Sender> senders_;
  std::size_t senderCount_ = 0, atBarrier_ = 0;
  std::vector<Tuple> putAside_;
};

}  // namespace

void alignBolt(ComponentSpec& bolt) { wrapInstances<AlignedBolt, IRichBolt>(bolt); }

}  // namespace teacup::exactly_once
