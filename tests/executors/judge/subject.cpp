#include "tests/executors/judge/subject.hpp"

namespace teacup::tests::judge {
namespace {

using namespace std::chrono_literals;

constexpr int kNobody = 999;

/// What every task does, whatever its style.
class Actor {
 public:
  Actor(const Plan& plan, const ComponentPlan& own, bool mayForget, Logs& logs)
      : plan_(&plan), own_(&own), mayForget_(mayForget), logs_(&logs) {}

  void declare(OutputFieldsDeclarer& declarer) const {
    for (const StreamPlan& stream : own_->streams)
      declarer.declareStream(stream.name, stream.direct, stream.fields());
  }
  void open(TopologyContext& context) {
    context_ = &context;
    log().component = own_;
    log().index = context.getThisTaskIndex();
    log().workerTasks = context.getThisWorkerTasks();
  }
  TaskLog& log() const { return logs_->byTask.at(static_cast<std::size_t>(context_->getThisTaskId())); }
  const ComponentPlan& own() const { return *own_; }
  std::uint64_t moment() const { return ++logs_->moments; }

  /// `onDefault` and `onAny` are the collector's ways to emit.
  template <class OnDefault, class OnAny>
  void emit(const Emission& emission, std::vector<std::size_t> anchors, const OnDefault& onDefault,
            const OnAny& onAny) {
    const StreamPlan& stream = own_->streams[emission.stream];
    const Values values = stream.valuesOf(emission.id);
    Destination to{stream.name};
    if (stream.direct) {
      const auto [bolt, index] = plan_->addresseeOf(*own_, emission);
      to.directTask =
          bolt == nullptr ? kNobody : context_->getComponentTasks(bolt->id).at(static_cast<std::size_t>(index));
    }
    const TaskIds receivers = emission.stream == 0 ? onDefault(values) : onAny(to, values);
    log().sent.push_back({stream.name,
                          values,
                          {receivers.begin(), receivers.end()},
                          std::move(anchors),
                          own_->isSpout() && emission.anchored});
  }

  /// Returns its place in the log.
  std::size_t receive(const Tuple& input) const {
    log().received.push_back({input.getSourceTask(), input.getSourceStreamId(), input.getValues()});
    return log().received.size() - 1;
  }
  /// Emits for the first of `inputs`, anchored to all of them.
  void emitFor(OutputCollector& out, Anchors inputs, const std::vector<std::size_t>& places) {
    for (const Emission& emission : own_->emissionsFor(idOf(inputs[0].getValue(0)))) {
      const Anchors anchors = emission.anchored ? inputs : Anchors();
      emit(
          emission, emission.anchored ? places : std::vector<std::size_t>(),
          [&](const Values& values) { return out.emit(anchors, values); },
          [&](const Destination& to, const Values& values) { return out.send(to, anchors, values); });
    }
  }
  /// Notes the answer that the caller is about to give.
  Verdict decide(const Tuple& input, std::size_t place) const {
    const Verdict verdict = own_->verdictOn(idOf(input.getValue(0)), mayForget_);
    if (verdict != Verdict::Forget) log().received[place].answeredAt = moment();
    log().received[place].failed = verdict == Verdict::Fail;
    return verdict;
  }
  void answer(OutputCollector& out, const Tuple& input, std::size_t place) const {
    const Verdict verdict = decide(input, place);
    if (verdict != Verdict::Forget) verdict == Verdict::Ack ? out.ack(input) : out.fail(input);
  }

 private:
  const Plan* plan_;
  const ComponentPlan* own_;
  bool mayForget_;
  Logs* logs_;
  TopologyContext* context_ = nullptr;
};

class PlannedSpout : public BaseRichSpout {
 public:
  explicit PlannedSpout(const Actor& actor) : actor_(actor) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { actor_.declare(declarer); }
  void open(const Config&, TopologyContext& context, SpoutOutputCollector& out) override {
    actor_.open(context);
    out_ = &out;
  }
  void nextTuple() override {
    const std::size_t number = actor_.log().sent.size();
    if (std::cmp_equal(number, actor_.own().tuples)) return out_->finish();
    if (++polls_ % 7 == 0) return;  // It falls idle now and then.
    const Emission emission = actor_.own().spoutTuple(actor_.log().index, static_cast<int>(number));
    emittedAt_.push_back(teacup::now());
    const Value id = emission.anchored ? Value(number) : Value();
    actor_.emit(
        emission, {}, [&](const Values& values) { return out_->emit(values, id); },
        [&](const Destination& to, const Values& values) { return out_->send(to, values, id); });
  }
  void ack(const Value& id) override { note(id, true); }
  void fail(const Value& id) override { note(id, false); }

 private:
  void note(const Value& id, bool acked) {
    const auto number = static_cast<std::size_t>(id.asLong());
    actor_.log().answers.push_back({number, acked, actor_.moment(), teacup::now() - emittedAt_.at(number) >= 30s});
  }

  Actor actor_;
  SpoutOutputCollector* out_ = nullptr;
  int polls_ = 0;
  std::vector<TimePoint> emittedAt_;
};

class PlannedBasicBolt : public BaseBasicBolt {
 public:
  explicit PlannedBasicBolt(const Actor& actor) : actor_(actor) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { actor_.declare(declarer); }
  void prepare(const Config&, TopologyContext& context) override { actor_.open(context); }
  void execute(const Tuple& input, BasicOutputCollector& out) override {
    const std::size_t place = actor_.receive(input);
    for (const Emission& emission : actor_.own().emissionsFor(idOf(input.getValue(0)))) {
      actor_.emit(
          emission, {place}, [&](const Values& values) { return out.emit(values); },
          [&](const Destination& to, const Values& values) -> TaskIds {
            if (!to.directTask) return out.emit(to.stream, values);
            out.emitDirect(addressee_ = *to.directTask, to.stream, values);
            return {{&addressee_, addressee_ == kNobody ? 0U : 1U}};
          });
    }
    if (actor_.decide(input, place) == Verdict::Fail) throw FailedException();
  }

 private:
  Actor actor_;
  int addressee_ = 0;
};

class PlannedBolt : public BaseRichBolt {
 public:
  explicit PlannedBolt(const Actor& actor) : actor_(actor), style_(actor.own().style) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { actor_.declare(declarer); }
  void prepare(const Config&, TopologyContext& context, OutputCollector& out) override {
    actor_.open(context);
    context_ = &context;
    out_ = &out;
    if (style_ == Style::Gathering) context.onFlush([this](FlushReason) { letGo(); });
  }

  void executeRun(TupleRun& run) override {
    if (style_ != Style::WholeRuns) return IRichBolt::executeRun(run);
    for (const Tuple& input : run.takeAll()) execute(input);
  }
  void execute(const Tuple& input) override {
    if (input.isTick()) return ++actor_.log().ticks, letGo();
    const std::size_t place = actor_.receive(input);
    if (style_ == Style::Gathering) return hold(input, place);
    if (style_ == Style::Sleeping && place % 5 == 4) teacup::sleep(20us);
    actor_.emitFor(*out_, {&input, 1}, {place});
    if (style_ != Style::Deferring) return actor_.answer(*out_, input, place);
    const Verdict verdict = actor_.decide(input, place);
    if (verdict == Verdict::Forget) return;
    out_->deferAck(input, verdict == Verdict::Ack ? toAck_ : toFail_);
    letGoSoon();
  }

 private:
  void hold(const Tuple& input, std::size_t place) {
    held_.push_back(input);
    places_.push_back(place);
    letGoSoon();
  }
  void letGoSoon() {
    if (!std::exchange(scheduled_, true)) context_->schedule(300us, [this] { scheduled_ = false, letGo(); });
  }
  void letGo() {
    for (std::size_t i = 0; i < held_.size(); ++i) {
      const std::size_t other = (i + 1) % held_.size();
      actor_.emitFor(*out_, std::array{held_[i], held_[other]}, {places_[i], places_[other]});
    }
    for (std::size_t i = 0; i < held_.size(); ++i) actor_.answer(*out_, held_[i], places_[i]);
    held_.clear();
    places_.clear();
    out_->release(toAck_, true);
    out_->release(toFail_, false);
  }

  Actor actor_;
  Style style_;
  TopologyContext* context_ = nullptr;
  OutputCollector* out_ = nullptr;
  std::vector<Tuple> held_;
  std::vector<std::size_t> places_;
  DeferredAcks toAck_, toFail_;
  bool scheduled_ = false;
};

struct PlannedGrouping : CustomStreamGrouping {
  void prepare(const GroupingContext& context) override { targets = context.targetTasks; }
  void chooseTasks(ValuesView values, std::vector<int>& chosen) override {
    for (const int index : customChoice(idOf(values[0]), static_cast<int>(targets.size())))
      chosen.push_back(targets[static_cast<std::size_t>(index)]);
  }
  std::span<const int> targets;
};

Grouping groupingOf(const InputPlan& input, const StreamPlan& stream) {
  if (input.kind == Grouping::Kind::Custom) return Grouping::of(PlannedGrouping());
  std::vector<std::string> key;
  key.reserve(input.key.size());
  for (const std::size_t place : input.key) key.push_back(stream.fields()[place]);
  return {input.kind, Fields(key)};
}

}  // namespace

TopologyBuilder builderFor(const Plan& plan, bool mayForget, Logs& logs) {
  TopologyBuilder builder;
  builder.conf() = plan.conf;
  for (const ComponentPlan& component : plan.components) {
    const Actor actor(plan, component, mayForget, logs);
    Config own = Config().put(keys::kTasks, component.tasks).put(keys::kDedicatedThread, component.dedicated);
    if (component.isSpout()) {
      builder.setSpout(component.id, PlannedSpout(actor), component.executors).addConfigurations(own);
      continue;
    }
    if (component.style == Style::Gathering || component.style == Style::WholeRuns) own.setTickTupleFreqSecs(1);
    const ComponentObject object = component.style == Style::Basic ? componentObject(PlannedBasicBolt(actor))
                                                                   : componentObject(PlannedBolt(actor));
    BoltDeclarer bolt = builder.setBolt(component.id, object, component.executors).addConfigurations(own);
    for (const InputPlan& input : component.inputs) {
      const ComponentPlan& source = plan.components[input.source];
      bolt.grouping({source.id, source.streams[input.stream].name},
                    groupingOf(input, source.streams[input.stream]));
    }
  }
  return builder;
}

}  // namespace teacup::tests::judge
