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

}  // namespace

Site::Site(std::shared_ptr<Plan> plan, BoltPlan& bolt) : plan_(std::move(plan)), bolt_(&bolt), entry_(bolt.entry) {}

Site Site::reading(const std::shared_ptr<Plan>& plan, const GlobalStreamId& source, int parallelism) {
  BoltPlan& bolt = plan->addBolt("stages", BoltPlan::Kind::Stages, parallelism);
  bolt.inputs[source] = {Grouping::Kind::Shuffle};
  return {plan, bolt};
}

std::shared_ptr<Fork> Site::addFork(std::string_view operation) const {
  requireUnbuilt();
  auto fork = std::make_shared<Fork>();
  if (!operation.empty()) plan_->expectTaker(fork, operation);
  return fork;
}

void Site::atBuild(std::function<void()> finish) const { plan_->atBuild(std::move(finish)); }
void Site::requireUnbuilt() const { plan_->requireUnbuilt(); }

void Site::requireSameBuilder(const Site& other) const {
  if (plan_ != other.plan_) throw UsageError("the two streams are of different builders");
}

Site Site::afterSifting(std::string_view operation) const {
  Site next = *this;
  if (!windowing_) return next;
  Windowing sifted = *windowing_;
  sifted.siftedBy = operation;
  next.windowing_ = std::make_shared<Windowing>(std::move(sifted));
  return next;
}

Site Site::inWindow(const WindowSpec& window) const {
  requireUnbuilt();
  Site next = *this;
  next.windowing_ = Windowing::before(window, plan_->expectAggregate());
  return next;
}

Site Site::withoutWindow() const {
  Site next = *this;
  next.windowing_ = nullptr;
  return next;
}

void Site::requireResults() const {
  if (!windowing_ || windowing_->phase != Phase::Results)
    throw UsageError(
        "withWindow needs the results of a window's aggregate or join, before any repartition, merge or mapAsync");
}

void Site::pairRows(Shuffle& shuffle) {
  shuffle.next.bolt_->pairsRows = true;
  for (Combiner::Settings& side : shuffle.combiners) side.sendsTrackedApart = true;
}

std::string Site::feed(BoltPlan& receiver, std::vector<std::string> fields, Grouping grouping) const {
  std::string stream = text::cat("s", bolt_->outputs.size() + 1);
  bolt_->outputs.emplace(stream, Fields(std::move(fields)));
  receiver.inputs[{bolt_->id, stream}] = std::move(grouping);
  return stream;
}

Site Site::sibling(int parallelism) const {
  Site next = reading(plan_, bolt_->inputs.begin()->first, parallelism);
  next.windowing_ = windowing_;
  return next;
}

Hop Site::hop(const Site* other, std::vector<std::string> fields, std::optional<int> parallelism) const {
  if (other != nullptr) requireSameBuilder(*other);
  const Windowing::Pointer windowing =
      other != nullptr ? Windowing::common("merge", windowing_, other->windowing_) : windowing_;
  const bool withTime = isBeforeEventTime(windowing);
  if (withTime) fields.emplace_back(kCarriedTimeField);

  BoltPlan& bolt = plan_->addBolt("stages", BoltPlan::Kind::Stages, parallelism.value_or(bolt_->parallelism));
  Hop hop{{plan_, bolt}, {}};
  hop.next.windowing_ = inAnotherBolt(windowing);
  hop.outlets[0] = {feed(bolt, fields, {Grouping::Kind::Shuffle}), Form::InTransit, withTime};
  if (other != nullptr)
    hop.outlets[1] = {other->feed(bolt, fields, {Grouping::Kind::Shuffle}), Form::InTransit, withTime};
  return hop;
}

bool Site::carriesTime() const { return isBeforeEventTime(windowing_); }

Hop Site::throughAsyncBolt(std::vector<std::string> inputFields, std::vector<std::string> outputFields,
                           const AsyncOptions& options, AsyncLambdaBolt::Function function,
                           AsyncLambdaBolt::Function fallback) const {
  if (carriesTime()) {
    inputFields.emplace_back(kCarriedTimeField);
    outputFields.emplace_back(kCarriedTimeField);
  }
  const Grouping oneToOne = Grouping::of(OneToOneGrouping());
  BoltPlan& calls = plan_->addBolt("mapAsync", BoltPlan::Kind::Given, bolt_->parallelism);
  calls.given = componentObject(
      asyncBolt(Fields(std::move(outputFields)), std::move(function), options, std::move(fallback)));
  BoltPlan& after = plan_->addBolt("afterAsync", BoltPlan::Kind::Stages, bolt_->parallelism);
  after.inputs[{calls.id}] = oneToOne;

  Hop hop{{plan_, after}, {}};
  hop.next.windowing_ = inAnotherBolt(windowing_);
  hop.outlets[0] = {feed(calls, std::move(inputFields), oneToOne), Form::InTransit, carriesTime()};
  return hop;
}

Shuffle Site::aggregate(std::string_view operation, const Site* other, bool isKeyed, const BoltOptions& options,
                        Accumulators* prototype) const {
  std::unique_ptr<const Accumulators> accumulators(prototype);
  if (other != nullptr) requireSameBuilder(*other);
  const Windowing::Pointer windowing =
      other != nullptr ? Windowing::common(operation, windowing_, other->windowing_) : windowing_;
  if (other != nullptr && !windowing) throw UsageError(text::cat(operation, " needs a window"));
  const Windowing::Pointer results = windowing ? windowing->aggregatedBy(operation) : nullptr;

  using By = Combiner::Settings::By;
  const Combiner::Settings combiner = combinerFor(windowing.get());
  const bool hasOneTask = !isKeyed || combiner.by == By::Nothing;
  if (hasOneTask && options.parallelism.value_or(1) != 1)
    throw UsageError(text::cat(operation, isKeyed ? " over a count of elements" : "",
                               " runs in one task, and can have no other parallelism"));
  const auto kind = !windowing                  ? BoltPlan::Kind::State
                    : combiner.by == By::Window ? BoltPlan::Kind::ResultsOfWindows
                                                : BoltPlan::Kind::Windows;
  BoltPlan& bolt = plan_->addBolt(operation, kind,
                                  hasOneTask ? 1 : options.parallelism.value_or(bolt_->parallelism), options.id);
  bolt.accumulators = std::move(accumulators);
  if (windowing) bolt.window = windowing->window;

  std::vector<std::string> fields{std::string(kKeyField), "partial"};
  if (combiner.by == By::Time || combiner.by == By::Window)
    fields.insert(fields.end(), {"first", std::string(kTimeField), "count"});
  Shuffle shuffle{{plan_, bolt}, {combiner, combiner}};
  shuffle.next.windowing_ = results;
  for (std::size_t side = 0; side < (other != nullptr ? 2 : 1); ++side) {
    const Site& from = side == 0 ? *this : *other;
    shuffle.combiners[side].stream =
        from.feed(bolt, fields, hasOneTask ? Grouping{Grouping::Kind::Global} : groupingByKey());
    from.bolt_->reportsProgress |= combiner.by == By::Window;
  }
  return shuffle;
}

Hop Site::update(const BoltOptions& options, Accumulators* prototype) const {
  std::unique_ptr<const Accumulators> accumulators(prototype);
  BoltPlan& bolt = plan_->addBolt("updateStateByKey", BoltPlan::Kind::State,
                                  options.parallelism.value_or(bolt_->parallelism), options.id);
  bolt.accumulators = std::move(accumulators);
  return {{plan_, bolt}, {Outlet{feed(bolt, {std::string(kKeyField), "value"}, groupingByKey())}, {}}};
}

Hop Site::query(const Site& state) const {
  requireUnbuilt();
  requireSameBuilder(state);
  Hop hop{state, {Outlet{feed(*state.bolt_, {std::string(kKeyField)}, groupingByKey())}, {}}};
  hop.next.entry_ = state.bolt_->queries[{bolt_->id, hop.outlets[0].stream}] = std::make_shared<Fork>();
  return hop;
}

std::pair<BoltDeclarer, Outlet> Site::addSink(std::string_view id, const ComponentObject& bolt, int parallelism,
                                              std::vector<std::string> fields, bool byKey) const {
  requireUnbuilt();
  BoltDeclarer declarer = plan_->builder.setBolt(id.empty() ? plan_->nextId("sink") : id, bolt, parallelism);
  BoltPlan sink{};
  const std::string stream =
      feed(sink, std::move(fields), byKey ? groupingByKey() : Grouping{Grouping::Kind::Shuffle});
  declarer.grouping(sink.inputs.begin()->first, sink.inputs.begin()->second);
  return {declarer, {stream, Form::Named}};
}

ComponentObject Site::relay(std::vector<std::string> fields) {
  return componentObject(basicBolt(Fields(std::move(fields)), [](const Tuple& input, BasicOutputCollector& out) {
    if (!input.isSystem()) out.emit(input.getValues());
  }));
}

}  // namespace teacup::streams::detail
