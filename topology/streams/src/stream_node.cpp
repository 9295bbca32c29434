#include <teacup/components/basic_bolt.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "plan.hpp"
#include "windowing.hpp"

namespace teacup::streams::detail {
namespace {

using Phase = Windowing::Phase;

Grouping groupingByKey() { return {Grouping::Kind::Fields, {std::string(kKeyField)}}; }

constexpr std::string_view kCarriedTimeField = "event time";

bool isBeforeEventTime(const Windowing::Pointer& windowing) {
  return windowing && windowing->phase == Phase::Before && windowing->window.onEventTime;
}

/// The results of a window lose their bounds when they leave their bolt.
Windowing::Pointer inAnotherBolt(const Windowing::Pointer& windowing) {
  if (!windowing || windowing->phase != Phase::Results) return windowing;
  return std::make_shared<Windowing>(Windowing{windowing->window, Phase::ShuffledResults, {}});
}

/// Gives each sender one receiver of its own, since the tasks of a component have consecutive ids.
class OneToOneGrouping final : public CustomStreamGrouping {
 public:
  void prepare(const GroupingContext& context) override {
    receiver_ = context.targetTasks[static_cast<std::size_t>(context.sourceTask) % context.targetTasks.size()];
  }
  void chooseTasks(ValuesView /*values*/, std::vector<int>& chosen) override { chosen.push_back(receiver_); }

 private:
  int receiver_ = 0;
};

Combiner::Settings combinerFor(const Windowing* windowing) {
  using By = Combiner::Settings::By;
  if (windowing == nullptr) return {};
  const WindowSpec& window = windowing->window;
  if (windowing->phase != Phase::Before) return {"", By::Window};
  if (window.onEventTime) return {"", By::Time, window.length, window.slide};
  return {"", window.kind == WindowSpec::Kind::Count ? By::Nothing : By::Key};
}

BoltPlan::Kind aggregateKindFor(const Windowing* windowing) {
  if (windowing == nullptr) return BoltPlan::Kind::State;
  return windowing->phase == Phase::Before ? BoltPlan::Kind::Windows : BoltPlan::Kind::ResultsOfWindows;
}

void setTimeToLive(BoltPlan& bolt, const BoltOptions& options) {
  if (!options.timeToLive) return;
  if (bolt.kind != BoltPlan::Kind::State) throw UsageError("a window ends by itself, so it takes no time to live");
  if (options.timeToLive->count() <= 0) throw UsageError("a time to live must be positive");
  bolt.timeToLive = options.timeToLive;
}

}  // namespace

StreamNode::StreamNode(std::shared_ptr<Plan> plan, BoltPlan& bolt)
    : plan_(std::move(plan)), bolt_(&bolt), entry_(bolt.entry) {}

StreamNode StreamNode::subscribe(const std::shared_ptr<Plan>& plan, const GlobalStreamId& source, int parallelism) {
  BoltPlan& bolt = plan->addBolt("stages", BoltPlan::Kind::Stages, parallelism);
  bolt.inputs[source] = {Grouping::Kind::Shuffle};
  return {plan, bolt};
}

std::shared_ptr<Fork> StreamNode::addFork(std::string_view operation) const {
  requireUnbuilt();
  auto fork = std::make_shared<Fork>();
  if (!operation.empty()) plan_->expectConsumer(fork, operation);
  return fork;
}

void StreamNode::atBuild(std::function<void()> finish) const { plan_->atBuild(std::move(finish)); }
void StreamNode::requireUnbuilt() const { plan_->requireUnbuilt(); }

void StreamNode::requireSameBuilder(const StreamNode& other) const {
  if (plan_ != other.plan_) throw UsageError("the two streams are of different builders");
}

StreamNode StreamNode::afterCountChange(std::string_view operation) const {
  StreamNode next = *this;
  if (!windowing_) return next;
  Windowing changed = *windowing_;
  changed.countChangedBy = operation;
  next.windowing_ = std::make_shared<Windowing>(std::move(changed));
  return next;
}

StreamNode StreamNode::inWindow(const WindowSpec& window) const {
  requireUnbuilt();
  StreamNode next = *this;
  next.windowing_ = Windowing::before(window, plan_->expectAggregate());
  return next;
}

StreamNode StreamNode::withoutWindow() const {
  StreamNode next = *this;
  next.windowing_ = nullptr;
  return next;
}

void StreamNode::requireResults() const {
  if (!windowing_ || windowing_->phase != Phase::Results) {
    throw UsageError(
        "withWindow needs the results of a window's aggregate or join, before any repartition, merge or mapAsync");
  }
}

void StreamNode::markAsJoin(Shuffle& shuffle) {
  shuffle.next.bolt_->isJoin = true;
  for (Combiner::Settings& side : shuffle.combiners) side.sendsTrackedApart = true;
}

std::string StreamNode::addOutput(std::vector<std::string> fields) const {
  std::string stream = text::cat("s", bolt_->outputs.size() + 1);
  bolt_->outputs.emplace(stream, Fields(std::move(fields)));
  return stream;
}

std::string StreamNode::feed(BoltPlan& receiver, std::vector<std::string> fields, Grouping grouping) const {
  std::string stream = addOutput(std::move(fields));
  receiver.inputs[{bolt_->id, stream}] = std::move(grouping);
  return stream;
}

StreamNode StreamNode::addBoltWithSameInput(int parallelism) const {
  StreamNode next = subscribe(plan_, bolt_->inputs.begin()->first, parallelism);
  next.windowing_ = windowing_;
  return next;
}

Edge StreamNode::shuffleToNewBolt(const StreamNode* other, std::vector<std::string> fields,
                                  std::optional<int> parallelism) const {
  if (other != nullptr) requireSameBuilder(*other);
  const Windowing::Pointer windowing =
      other != nullptr ? Windowing::common("merge", windowing_, other->windowing_) : windowing_;
  const bool withTime = isBeforeEventTime(windowing);
  if (withTime) fields.emplace_back(kCarriedTimeField);

  BoltPlan& bolt = plan_->addBolt("stages", BoltPlan::Kind::Stages, parallelism.value_or(bolt_->parallelism));
  Edge edge{{plan_, bolt}, {}};
  edge.next.windowing_ = inAnotherBolt(windowing);
  edge.outlets[0] = {feed(bolt, fields, {Grouping::Kind::Shuffle}), Form::InTransit, withTime};
  if (other != nullptr) {
    edge.outlets[1] = {other->feed(bolt, fields, {Grouping::Kind::Shuffle}), Form::InTransit, withTime};
  }
  return edge;
}

bool StreamNode::carriesTime() const { return isBeforeEventTime(windowing_); }

Edge StreamNode::throughAsyncBolt(std::vector<std::string> inputFields, std::vector<std::string> outputFields,
                                  const AsyncOptions& options, AsyncLambdaBolt::Function function,
                                  AsyncLambdaBolt::Function fallback) const {
  if (carriesTime()) {
    inputFields.emplace_back(kCarriedTimeField);
    outputFields.emplace_back(kCarriedTimeField);
  }
  const Grouping oneToOne = Grouping::of(OneToOneGrouping());
  BoltPlan& calls = plan_->addBolt("mapAsync", BoltPlan::Kind::Ordinary, bolt_->parallelism);
  calls.ordinaryBolt = componentObject(
      asyncBolt(Fields(std::move(outputFields)), std::move(function), options, std::move(fallback)));
  BoltPlan& after = plan_->addBolt("afterAsync", BoltPlan::Kind::Stages, bolt_->parallelism);
  after.inputs[{calls.id}] = oneToOne;

  Edge edge{{plan_, after}, {}};
  edge.next.windowing_ = inAnotherBolt(windowing_);
  edge.outlets[0] = {feed(calls, std::move(inputFields), oneToOne), Form::InTransit, carriesTime()};
  return edge;
}

Shuffle StreamNode::aggregate(std::string_view operation, const StreamNode* other, bool isKeyed,
                              const BoltOptions& options, Accumulators* prototype) const {
  std::unique_ptr<const Accumulators> accumulators(prototype);
  if (other != nullptr) requireSameBuilder(*other);
  const Windowing::Pointer windowing =
      other != nullptr ? Windowing::common(operation, windowing_, other->windowing_) : windowing_;
  if (other != nullptr && !windowing) throw UsageError(text::cat(operation, " needs a window"));
  const Windowing::Pointer results = windowing ? windowing->aggregatedBy(operation) : nullptr;

  using By = Combiner::Settings::By;
  const Combiner::Settings combiner = combinerFor(windowing.get());
  const bool hasOneTask = !isKeyed || combiner.by == By::Nothing;
  if (hasOneTask && options.parallelism.value_or(1) != 1) {
    throw UsageError(text::cat(operation, isKeyed ? " over a count of elements" : "",
                               " runs in one task, and can have no other parallelism"));
  }
  const int parallelism = hasOneTask ? 1 : options.parallelism.value_or(bolt_->parallelism);
  BoltPlan& bolt = plan_->addBolt(operation, aggregateKindFor(windowing.get()), parallelism, options.id);
  bolt.accumulators = std::move(accumulators);
  setTimeToLive(bolt, options);
  if (windowing) bolt.window = windowing->window;

  std::vector<std::string> fields{std::string(kKeyField), "partial"};
  if (combiner.by == By::Time || combiner.by == By::Window) {
    fields.insert(fields.end(), {"first", std::string(kTimeField), "count"});
  }
  Shuffle shuffle{{plan_, bolt}, {combiner, combiner}};
  shuffle.next.windowing_ = results;
  const Grouping grouping = hasOneTask ? Grouping{Grouping::Kind::Global} : groupingByKey();
  const auto connect = [&](const StreamNode& from, Combiner::Settings& settings) {
    settings.stream = from.feed(bolt, fields, grouping);
    if (combiner.by == By::Window) from.bolt_->reportsProgress = true;
  };
  connect(*this, shuffle.combiners[0]);
  if (other != nullptr) connect(*other, shuffle.combiners[1]);
  return shuffle;
}

Edge StreamNode::update(const BoltOptions& options, Accumulators* prototype) const {
  std::unique_ptr<const Accumulators> accumulators(prototype);
  BoltPlan& bolt = plan_->addBolt("updateStateByKey", BoltPlan::Kind::State,
                                  options.parallelism.value_or(bolt_->parallelism), options.id);
  bolt.accumulators = std::move(accumulators);
  setTimeToLive(bolt, options);
  Edge edge{{plan_, bolt}, {}};
  edge.outlets[0].stream = feed(bolt, {std::string(kKeyField), "value"}, groupingByKey());
  return edge;
}

Edge StreamNode::query(const StreamNode& state) const {
  requireUnbuilt();
  requireSameBuilder(state);
  const std::string stream = feed(*state.bolt_, {std::string(kKeyField)}, groupingByKey());
  Edge edge{state, {}};
  edge.outlets[0].stream = stream;
  edge.next.entry_ = std::make_shared<Fork>();
  state.bolt_->queries[{bolt_->id, stream}] = edge.next.entry_;
  return edge;
}

std::pair<BoltDeclarer, Outlet> StreamNode::addSink(std::string_view id, const ComponentObject& bolt,
                                                    int parallelism, std::vector<std::string> fields,
                                                    bool byKey) const {
  requireUnbuilt();
  BoltDeclarer declarer = plan_->builder.setBolt(id.empty() ? plan_->nextId("sink") : id, bolt, parallelism);
  const std::string stream = addOutput(std::move(fields));
  declarer.grouping({bolt_->id, stream}, byKey ? groupingByKey() : Grouping{Grouping::Kind::Shuffle});
  return {declarer, {stream, Form::Named}};
}

ComponentObject StreamNode::passThroughBolt(std::vector<std::string> fields) {
  return componentObject(basicBolt(Fields(std::move(fields)), [](const Tuple& input, BasicOutputCollector& out) {
    if (!input.isSystem()) out.emit(input.getValues());
  }));
}

}  // namespace teacup::streams::detail
