#include <deque>

#include "event_time/held_output.hpp"
#include "event_time/marker_inputs.hpp"
#include "event_time/marker_output.hpp"
#include "event_time/marks.hpp"
#include "event_time/source_lanes.hpp"
#include "graph/wiring.hpp"
#include "runtime_timers.hpp"
#include "services/event_time_service.hpp"
#include "state/guarantee.hpp"
#include "state/kept_inputs.hpp"
#include "state/task_state.hpp"

namespace teacup {
namespace {

/// Passes a bolt's provenances and markers on. For what it emits unprompted, and for all of an origin's output, the
/// task is a source itself.
class MarkingBolt final : public RunForwarder, private detail::EmitWatcher {
 public:
  MarkingBolt(std::unique_ptr<IRichBolt> bolt, MarkerDuty duty)
      : RunForwarder(std::move(bolt)), duty_(std::move(duty)) {}

  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    context_ = &context;
    out_ = &out;
    held_ = &HeldOutput::of(context);
    kept_ = &KeptInputs::of(conf, context);
    patience_ = std::chrono::seconds(keys::setting(conf, keys::kMessageTimeout).asLong());
    const StormTopology& topology = context.getRawTopology();
    takesMarkers_ = topology.find(context.getThisComponentId())->traits.has<marks::OnEventTime>();
    begin(conf);
    context.runtime().eventTime().watchEmits(*this);
    runtimeTimerEvery(context, duty_.interval, [this] { onInterval(); });
    beforeEachBarrier(conf, context, [this] { sendAllNews(); });
    context.onFlush([this](FlushReason /*reason*/) { sendAllNews(); });
    if (usesBarriers(conf)) {
      // The marks of the sources' earlier lives would close windows that have gone back.
      TaskState::of(context).beforeRejoin.emplace_back([this, &conf] {
        held_->flush();
        ++restarts_;
        begin(conf);
      });
    }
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
    if (offered.front().isSystem()) return passToExecute(run);
    cause_ = offered.front().data().provenance;
    inner().executeRun(run);
    afterExecuting(offered.first(offered.size() - run.upcoming().size()));
  }

 private:
  using Kind = detail::Provenance::Kind;
  /// The key is a source's task and its life.
  using EpochsBySource = std::map<std::pair<int, std::int64_t>, std::int64_t>;

  /// What this task has heard of one source, and what it has passed on.
  struct Relayed {
    /// These marks wait for tuples that the bolt keeps.
    std::deque<Mark> waiting;
    std::optional<Mark> last;
    bool wasSentSinceBeat = false;
  };

  void begin(const Config& conf) {
    if (!isOrigin(context_->getRawTopology(), context_->getThisComponentId())) inputs_.emplace(conf, *context_);
    lanes_.emplace(duty_, conf, *context_, restarts_);
    output_.emplace(duty_, conf, *context_);
    relayed_.clear();
  }

  void afterExecuting(std::span<const Tuple> inputs) {
    cause_ = {};
    if (inputs.empty() || inputs.front().isSystem()) return;
    hasHadInput_ = true;
    if (!inputs_) return;
    inputs_->noteTuple(inputs.front());
    if (!kept_->holdsBarriers()) kept_->note(inputs, freeTime_);
  }

  detail::Provenance beforeEmit(const detail::StreamOrigin& stream, ValuesView values, Anchors anchors,
                                const Value& /*messageId*/) override {
    const detail::Provenance provenance = provenanceOf(stream, anchors, 1);
    output_->noteEmit(stream, values, provenance);
    return provenance;
  }
  detail::Provenance beforeRun(const detail::StreamOrigin& stream, ColumnsView columns, Anchors anchors) override {
    const detail::Provenance provenance = provenanceOf(stream, anchors, columns.size());
    output_->noteRun(stream, columns, provenance);
    return provenance;
  }

  detail::Provenance provenanceOf(const detail::StreamOrigin& stream, Anchors anchors, std::size_t tuples) {
    detail::Provenance provenance;
    if (held_->provenance) {
      provenance = *held_->provenance;
    } else if (anchors.empty()) {
      provenance = cause_;
    } else if (anchors.size() == 1) {
      provenance = anchors[0].data().provenance;
    }
    // What is made of several tuples is made again when any of them is replayed.
    if (!inputs_ || provenance.life == 0) {
      provenance = lanes_->emit(stream, inputs_ && anchors.empty() ? Kind::Fresh : Kind::Replay, tuples);
    }
    return provenance;
  }

  void onMarker(const Tuple& marker) {
    if (takesMarkers_) inner().execute(marker);
    if (!inputs_) {
      if (lanes_->hasNews(false)) scheduleNews();
      return;
    }
    for (const Value& value : marker.getValue(0).asList()) {
      const MarkerEntry entry = MarkerEntry::of(value);
      if (!inputs_->update(marker.getSourceTask(), entry)) continue;
      takeMark(entry.source);
      scheduleNews();
    }
  }

  void takeMark(int source) {
    const std::optional<Mark> mark = inputs_->markOf(source);
    if (!mark) return;
    std::deque<Mark>& waiting = relayed_[source].waiting;
    if (!waiting.empty() && waiting.back().life != mark->life) waiting.clear();
    waiting.push_back(*mark);
  }

  void scheduleNews() {
    if (hasScheduledNews_) return;
    hasScheduledNews_ = true;
    runtimeTimer(*context_, {}, [this] {
      hasScheduledNews_ = false;
      send(!inputs_ && lanes_->hasNews(false), false);
    });
  }
  void sendAllNews() {
    held_->flush();
    send(lanes_->hasNews(false), false);
  }

  void onInterval() {
    detail::EventTimeService& service = context_->runtime().eventTime();
    const bool isBeat = output_->isBeat();
    if (!service.isHeldBack()) freeTime_ += duty_.interval;
    if (!service.isHeldBack() && !service.hasQueuedInput()) lanes_->passInterval();
    if (hasHadInput_) lanes_->noteActivity();
    hasHadInput_ = false;
    if (inputs_) {
      for (const int source : inputs_->passTime(duty_.interval)) takeMark(source);
    }
    const bool isSource = !inputs_ || lanes_->hasEmitted();
    send(isSource && (isBeat || lanes_->hasNews(false)), isBeat);
  }

  /// With `repeats`, it sends each mark that it has not sent lately, since a marker may have been lost, or its
  /// receiver may have restarted.
  void send(bool endsOwnEpoch, bool repeats) {
    if (std::ranges::any_of(relayed_, [](const auto& entry) { return !entry.second.waiting.empty(); }))
      held_->flush();
    ValueList entries;
    if (endsOwnEpoch) entries.push_back(output_->entryFor(context_->getThisTaskId(), lanes_->endEpoch(false)));
    const EpochsBySource oldestKept = oldestKeptEpochs();
    for (auto& [source, relayed] : relayed_) {
      const bool hasNews = releaseMarks(source, relayed, oldestKept);
      if (relayed.last && (hasNews || (repeats && !relayed.wasSentSinceBeat))) {
        entries.push_back(output_->entryFor(source, *relayed.last));
        relayed.wasSentSinceBeat = true;
      }
      if (repeats) relayed.wasSentSinceBeat = false;
    }
    if (!entries.empty()) out_->emit(kMarkerStream, {std::move(entries)});
  }

  EpochsBySource oldestKeptEpochs() {
    if (!kept_->holdsBarriers()) kept_->forgetOlderThan(freeTime_ - patience_);
    EpochsBySource oldest;
    for (const KeptInputs::Kept& kept : kept_->remaining()) {
      const detail::Provenance& from = kept.tuple.data().provenance;
      std::int64_t& epoch = oldest.try_emplace({from.task, from.life}, INT64_MAX).first->second;
      epoch = std::min<std::int64_t>(epoch, from.epoch);
    }
    return oldest;
  }

  /// Returns whether the mark to pass on has changed.
  static bool releaseMarks(int source, Relayed& relayed, const EpochsBySource& oldestKept) {
    if (relayed.waiting.empty()) return false;
    const auto kept = oldestKept.find({source, relayed.waiting.front().life});
    const std::optional<Mark> before = relayed.last;
    while (!relayed.waiting.empty() && (kept == oldestKept.end() || relayed.waiting.front().epoch < kept->second)) {
      relayed.last = std::move(relayed.waiting.front());
      relayed.waiting.pop_front();
    }
    if (!relayed.last) return false;
    // The times that go with a mark are of all epochs that it has ever reached.
    if (before && before->life == relayed.last->life)
      relayed.last->epoch = std::max(relayed.last->epoch, before->epoch);
    // A source is not idle while its tuples are on their way.
    if (!relayed.waiting.empty() && relayed.last->resting)
      relayed.last = Mark{relayed.last->life, relayed.last->epoch};
    return relayed.last != before;
  }

  MarkerDuty duty_;
  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
  HeldOutput* held_ = nullptr;
  /// How long it waits for a kept tuple, of the time for which it has not been held back.
  Duration patience_{}, freeTime_{};
  bool takesMarkers_ = false;
  std::optional<MarkerInputs> inputs_;  // Empty for an origin.
  std::optional<SourceLanes> lanes_;
  std::optional<MarkerOutput> output_;
  std::int64_t restarts_ = 0;
  detail::Provenance cause_;  // That of the input at hand.
  KeptInputs* kept_ = nullptr;
  std::map<int, Relayed> relayed_;
  bool hasHadInput_ = false;
  bool hasScheduledNews_ = false;
};

}  // namespace

void markBolt(ComponentSpec& bolt, const MarkerDuty& duty) { wrapInstances<MarkingBolt, IRichBolt>(bolt, duty); }

}  // namespace teacup
