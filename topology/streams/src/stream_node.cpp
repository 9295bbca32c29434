#include <teacup/components/basic_bolt.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "plan.hpp"
#include "windowing.hpp"
#include "windows/window_grid.hpp"

namespace teacup::streams::detail {
namespace {

using Phase = Windowing::Phase;

Grouping groupingByKey() { return {Grouping::Kind::Fields, {std::string(kKeyField)}}; }

constexpr std::string_view kCarriedTimeField = "event time";

bool isBeforeEventTime(const Windowing::Pointer& windowing) {
  return windowing && windowing->phase == Phase::Before && windowing->isOnEventTime();
}

/// The results of a window lose their bounds when they leave their bolt.
Windowing::Pointer inAnotherBolt(const Windowing::Pointer& windowing) {
  if (isBeforeEventTime(windowing) && !windowing->window.lateTupleStream.empty()) {
    throw UsageError("a window with a stream for late tuples must come after any repartition, merge or mapAsync");
  }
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
  const WindowSettings& window = windowing->window;
  if (windowing->phase != Phase::Before) return {.stream = "", .by = By::Window, .sendsApart = true};
  if (windowing->counts()) return {.stream = "", .by = By::Nothing, .sendsApart = true};
  if (!windowing->isOnEventTime()) return {};
  const bool hasLateStream = !window.lateTupleStream.empty();
  return {.stream = "",
          .by = By::Time,
          .grid = std::make_shared<const WindowGrid>(window),
          .sendsApart = hasLateStream || window.joinRange,
          .sendsOriginal = hasLateStream};
}

std::vector<std::string> fieldsFrom(const Combiner::Settings& combiner) {
  using By = Combiner::Settings::By;
  std::vector<std::string> fields{std::string(kKeyField), "partial"};
  if (combiner.by == By::Time || combiner.by == By::Window)
    fields.insert(fields.end(), {"first", std::string(kTimeField), "count"});
  if (combiner.sendsOriginal) fields.emplace_back("original");
  return fields;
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
  const bool readsTuples = bolt_->stages == 0 && bolt_->kind == BoltPlan::Kind::Stages;
  fork->stageName = readsTuples && operation.empty() ? "read" : operation;
  fork->stageNumber = bolt_->stages;
  ++bolt_->stages;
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

StreamNode StreamNode::inWindow(const WindowSettings& window) const {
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

void StreamNode::markAsJoin(Shuffle& shuffle, JoinKind kind) {
  shuffle.next.bolt_->join = kind;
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

StreamNode StreamNode::inWindowsOf(const StreamNode& results, std::string_view operation,
                                   const Accumulators& prototype, Combiner::Settings& combiner) const {
  const Windowing::Pointer theirs =
      std::make_shared<Windowing>(Windowing{results.windowing_->window, Phase::Before, {}});
  if (theirs->counts() || theirs->window.sessions) {
    throw UsageError(text::cat(operation,
                               " has the results of sessions or of a count on one side only: give them a new "
                               "window, or call withoutWindow"));
  }
  if (!windowing_ && theirs->isOnEventTime()) {
    throw UsageError(
        text::cat(operation, " is on event time, so each of its streams needs a window with a timestamp"));
  }
  const Windowing::Pointer own = windowing_ ? windowing_ : theirs;
  BoltPlan& bolt = plan_->addBolt("window", BoltPlan::Kind::Windows, bolt_->parallelism);
  bolt.accumulators = prototype.clone();
  bolt.window = own->window;
  bolt.window.furtherFirings.reset();
  combiner = combinerFor(own.get());
  combiner.stream = feed(bolt, fieldsFrom(combiner), groupingByKey());
  StreamNode next(plan_, bolt);
  next.windowing_ = own->aggregatedBy(operation);
  return next;
}

Shuffle StreamNode::aggregate(std::string_view operation, const StreamNode* other, bool isKeyed,
                              const BoltOptions& options, Accumulators* prototype) const {
  std::unique_ptr<const Accumulators> accumulators(prototype);
  std::vector<StreamNode> sides{*this};
  std::array<Combiner::Settings, 2> combiners;
  Windowing::Pointer windowing = windowing_;
  if (other != nullptr) {
    requireSameBuilder(*other);
    sides.push_back(*other);
    for (const std::size_t side : {0U, 1U}) {
      const Windowing::Pointer& own = sides[side].windowing_;
      const Windowing::Pointer& opposite = sides[1 - side].windowing_;
      const bool meetsResults =
          (!own || own->phase == Phase::Before) && opposite && opposite->phase == Phase::Results;
      if (meetsResults)
        sides[side] = sides[side].inWindowsOf(sides[1 - side], operation, *accumulators, combiners[side]);
    }
    windowing = Windowing::common(operation, sides[0].windowing_, sides[1].windowing_);
  }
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
  bolt.groups = operation == "groupByKey" || operation == "coGroupByKey";
  setTimeToLive(bolt, options);
  if (windowing) bolt.window = windowing->window;

  const Grouping grouping = hasOneTask ? Grouping{Grouping::Kind::Global} : groupingByKey();
  for (std::size_t side = 0; side < sides.size(); ++side) {
    BoltPlan& sender = *sides[side].bolt_;
    std::string stream = sides[side].feed(bolt, fieldsFrom(combiner), grouping);
    sender.reportsProgress |= combiner.by == By::Window;
    if (combiners[side].stream.empty()) {
      combiners[side] = combiner;
      combiners[side].stream = std::move(stream);
    } else {
      sender.forwardsTo = std::move(stream);
    }
  }
  Shuffle shuffle{{plan_, bolt}, combiners};
  shuffle.next.windowing_ = results;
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
