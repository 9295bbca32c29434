#include "components/wrappers.hpp"
#include "exactly_once/participant.hpp"
#include "state/guarantee.hpp"
#include "state/state_location.hpp"

namespace teacup::exactly_once {
namespace {

/// Exactly once, it is opened even while the topology is inactive, and opens its spout when that is to run.
class AlignedSpout final : public SpoutWrapper, private MessageIdFilter {
 public:
  using SpoutWrapper::SpoutWrapper;
  ~AlignedSpout() override { destroyInner(); }

  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    if (!isExactlyOnce(conf)) {
      // If the state is another job's or another program's, that must show before the first tuple.
      const bool hasState = !componentsWithState(context.getRawTopology(), conf).empty();
      if (hasState && !context.runtime().isDistributed()) storage_.emplace(conf, context);
      inner().open(conf, context, out);
      opened_ = true;
      return;
    }
    attach(out);
    conf_ = &conf;
    context_ = &context;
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
  Value filter(const Value& /*messageId*/) override { return {}; }

  const Config* conf_ = nullptr;
  TopologyContext* context_ = nullptr;
  std::optional<StateStorage> storage_;
  std::optional<Participant> participant_;
  bool opened_ = false, wanted_ = false, active_ = false;
};

}  // namespace

void alignSpout(ComponentSpec& spout) { wrapInstances<AlignedSpout, IRichSpout>(spout); }

}  // namespace teacup::exactly_once
