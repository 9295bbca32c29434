#include "components/wrappers.hpp"
#include "exactly_once/participant.hpp"
#include "state/guarantee.hpp"
#include "state/state_location.hpp"

namespace teacup::exactly_once {
namespace {

/// With barriers, it is opened even while the topology is inactive, and opens its spout when that is to run.
class AlignedSpout final : public SpoutWrapper, private MessageIdFilter {
 public:
  using SpoutWrapper::SpoutWrapper;
  ~AlignedSpout() override { destroyInner(); }

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    if (!usesBarriers(conf)) {
      // If the state is another job's or another program's, that must show before the first tuple.
      const bool anyHasState = !componentsWithState(context.getRawTopology(), conf).empty();
      if (anyHasState && !context.runtime().isDistributed()) storage_.emplace(conf, context);
      inner().open(conf, context, out);
      opened_ = true;
      return;
    }
    attach(out);
    conf_ = &conf;
    context_ = &context;
    if (!isExactlyOnce(conf)) ackAtCommits(TaskState::of(context));
    participant_.emplace(
        context, Participant::Role{
                     [this] { follow(); }, [&out](ValuesView barrier) { out.emit(kBarrierStream, barrier); },
                     [this](std::int64_t txid, std::int64_t attempt) { participant_->prepare(txid, attempt); }});
  }
  void close() override {
    if (opened_) inner().close();
    if (storage_) storage_->close();
  }
  void activate() override { want(true); }
  void deactivate() override { want(false); }

 private:
  void want(bool active) {
    wanted_ = active;
    if (!participant_ || participant_->isRunning()) follow();
  }

  void follow() {
    if (wanted_ && !opened_) {
      inner().open(*conf_, *context_, *this);
      opened_ = true;
    }
    if (active_ == wanted_) return;
    active_ = wanted_;
    if (active_) {
      inner().activate();
    } else {
      inner().deactivate();
    }
  }

  // A replay of the spout's own would double what the checkpoints bring back.
  Value filter(const Value& messageId) override {
    if (acksAtCommits_ && !messageId.isNull()) emittedIds_.push_back(messageId);
    return {};
  }

  void sendRun(std::string_view stream, ColumnsView columns) override { next().sendRun(stream, columns); }

  // At least once, a spout that gives message ids expects to hear of them.
  void ackAtCommits(TaskState& state) {
    acksAtCommits_ = true;
    state.beforePrepare.emplace_back([this](std::int64_t /*txid*/) { preparedIds_.swap(emittedIds_); });
    state.afterCommit.emplace_back([this](std::int64_t /*txid*/) {
      for (const Value& messageId : preparedIds_) inner().ack(messageId);
      preparedIds_.clear();
    });
  }

  const Config* conf_ = nullptr;
  TopologyContext* context_ = nullptr;
  std::optional<StateStorage> storage_;
  std::optional<Participant> participant_;
  bool opened_ = false, wanted_ = false, active_ = false;
  bool acksAtCommits_ = false;
  ValueList emittedIds_;
  ValueList preparedIds_;
};

}  // namespace

void alignSpout(ComponentSpec& spout) { wrapInstances<AlignedSpout, IRichSpout>(spout); }

}  // namespace teacup::exactly_once
