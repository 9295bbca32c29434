#include "event_time/held_output.hpp"
#include "event_time/marker_inputs.hpp"
#include "event_time/marker_output.hpp"
#include "event_time/marks.hpp"
#include "graph/wiring.hpp"
#include "runtime_timers.hpp"
#include "services/event_time_service.hpp"
#include "state/kept_inputs.hpp"

namespace teacup {
namespace {

/// Passes a bolt's provenances and markers on. For what it emits unprompted, and for all of an origin's output, the
/// task is a source itself.
class MarkingBolt final : public BoltWrapper, private detail::EmitWatcher {
 public:
  MarkingBolt(std::unique_ptr<IRichBolt> bolt, MarkerDuty duty)
      : BoltWrapper(std::move(bolt)), duty_(std::move(duty)) {}

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    context_ = &context;
    out_ = &out;
    held_ = &HeldOutput::of(context);
    kept_ = &KeptInputs::of(conf, context);
    patience_ = std::chrono::seconds(keys::setting(conf, keys::kMessageTimeout).asLong());
    const StormTopology& topology = context.getRawTopology();
    takesMarkers_ = topology.find(context.getThisComponentId())->traits.has<marks::OnEventTime>();
    if (!isOrigin(topology, context.getThisComponentId())) inputs_.emplace(conf, context);
    output_.emplace(duty_, conf, context);
    context.runtime().eventTime().watchEmits(*this);
    runtimeTimerEvery(context, duty_.interval, [this] { onInterval(); });
    beforeEachBarrier(conf, context, [this] {
      ValueList entries;
      held_->flush();
      output_->cutEpoch(entries);
      due_.merge(std::exchange(heldBack_, {}));
      forward(std::move(entries));
    });
    inner().prepare(conf, context, out);
  }

  void execute(const Tuple& input) override {
    if (isMarker(input)) return onMarker(input);
    cause_ = input.isSystem() ? detail::Provenance() : input.data().provenance;
    inner().execute(input);
    afterExecuting({&input, 1});
  }

  void executeRun(TupleRun& run) override {
    const std::span<const Tuple> offered = run.upcoming();
    if (offered.front().isSystem()) return IRichBolt::executeRun(run);
    cause_ = offered.front().data().provenance;
    inner().executeRun(run);
    afterExecuting(offered.first(offered.size() - run.upcoming().size()));
  }

 private:
  using Kind = detail::Provenance::Kind;

  void afterExecuting(std::span<const Tuple> inputs) {
    cause_ = {};
    if (!inputs_ || inputs.empty() || inputs.front().isSystem()) return;
    inputs_->noteTuple(inputs.front());
    if (!kept_->holdsBarriers()) kept_->note(inputs, freeTime_);
  }

  detail::Provenance beforeEmit(const detail::StreamOrigin& stream, ValuesView values, Anchors anchors,
                                const Value& /*messageId*/) override {
    detail::Provenance provenance = held_->provenance     ? *held_->provenance
                                    : anchors.empty()     ? cause_
                                    : anchors.size() == 1 ? anchors[0].data().provenance
                                                          : detail::Provenance();
    // What is made of several tuples is made again when any of them is replayed.
    if (!inputs_ || provenance.life == 0)
      provenance = output_->ownProvenance(stream, inputs_ && anchors.empty() ? Kind::Fresh : Kind::Replay);
    output_->noteTime(stream, values, provenance);
    return provenance;
  }

  void onMarker(const Tuple& marker) {
    if (takesMarkers_) inner().execute(marker);
    if (!inputs_) return;
    const bool wasScheduled = !due_.empty();
    for (const Value& value : marker.getValue(0).asList()) {
      const MarkerEntry entry = MarkerEntry::of(value);
      if (inputs_->update(marker.getSourceTask(), entry)) due_.insert(entry.source);
    }
    if (!wasScheduled && !due_.empty()) runtimeTimer(*context_, {}, [this] { forward({}); });
  }

  void onInterval() {
    detail::OperatorRuntime& runtime = context_->runtime();
    ValueList entries;
    const bool beat = output_->isBeat();
    if (!runtime.eventTime().isHeldBack()) freeTime_ += duty_.interval;
    if (!inputs_ || output_->hasEmitted())
      output_->endEpoch(!runtime.eventTime().isHeldBack() && !runtime.eventTime().hasQueuedInput(), false, beat,
                        entries);
    if (inputs_) {
      std::ranges::copy(inputs_->passTime(duty_.interval), std::inserter(due_, due_.end()));
      due_.merge(std::exchange(heldBack_, {}));
      // A marker may have been lost, or its receiver may have restarted.
      if (beat) std::ranges::set_difference(inputs_->sources(), forwarded_, std::inserter(due_, due_.end()));
    }
    forward(std::move(entries));
    if (beat) forwarded_.clear();
  }

  void forward(ValueList entries) {
    if (!due_.empty()) held_->flush();
    if (!kept_->holdsBarriers()) kept_->forgetOlderThan(freeTime_ - patience_);
    std::map<std::pair<int, std::uint64_t>, std::int64_t> oldestKept;
    for (const KeptInputs::Kept& kept : kept_->remaining()) {
      const detail::Provenance& from = kept.tuple.data().provenance;
      std::int64_t& epoch = oldestKept.try_emplace({from.task, from.life}, INT64_MAX).first->second;
      epoch = std::min<std::int64_t>(epoch, from.epoch);
    }
    for (const int source : std::exchange(due_, {})) {
      std::optional<Mark> mark = inputs_->markOf(source);
      if (!mark) continue;
      Mark& last = lastForwarded_[source];
      if (const auto kept = oldestKept.find({source, mark->life});
          kept != oldestKept.end() && kept->second <= mark->epoch) {
        // Its clock stands meanwhile: a source is not idle while its tuples are on their way.
        mark = Mark{mark->life, kept->second - 1, false, last.life == mark->life ? last.clock : 0, mark->splits};
        heldBack_.insert(source);
      } else {
        forwarded_.insert(source);
      }
      // The times that go with a mark are of all epochs that it has ever reached.
      if (mark->life == last.life) mark->epoch = std::max(mark->epoch, last.epoch);
      if (heldBack_.contains(source) && last == *mark) continue;
      entries.push_back(output_->entryFor(source, last = *mark).toValue());
    }
    if (!entries.empty()) out_->emit(kMarkerStream, {std::move(entries)});
  }

  MarkerDuty duty_;
  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
  HeldOutput* held_ = nullptr;
  /// How long it waits for a kept tuple, of the time for which it has not been held back.
  Duration patience_{}, freeTime_{};
  bool takesMarkers_ = false;
  std::optional<MarkerInputs> inputs_;  // Empty for an origin.
  std::optional<MarkerOutput> output_;
  detail::Provenance cause_;  // That of the input at hand.
  KeptInputs* kept_ = nullptr;
  std::set<int> due_, forwarded_, heldBack_;
  std::map<int, Mark> lastForwarded_;
};

}  // namespace

void markBolt(ComponentSpec& bolt, const MarkerDuty& duty) { wrapInstances<MarkingBolt, IRichBolt>(bolt, duty); }

}  // namespace teacup
