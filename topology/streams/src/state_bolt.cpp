#include <teacup/text.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include "bolt_plan.hpp"
#include "components/wrappers.hpp"
#include "services/inspection_service.hpp"
#include "services/window_service.hpp"
#include "state/marks.hpp"
#include "state/rescaling.hpp"
#include "state/task_state.hpp"
#include "windows/result_watcher.hpp"

namespace teacup::streams::detail {
namespace {

/// Keeps the aggregates of the keys that have come since the last checkpoint as objects, and the rest in its state.
class StateBolt final : public IStatefulBolt {
 public:
  explicit StateBolt(std::shared_ptr<const BoltPlan> plan)
      : plan_(std::move(plan)), accumulators_(plan_->accumulators->clone()), results_(plan_->entry) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declareOutputs(*plan_, declarer); }
  ComponentTraits traits() const override {
    const auto rescale = [](Rescaling& table) {
      const bool isKeyed = widthOfKeys(table.inputs) != 0;
      if (isKeyed) {
        followKeys(table);
      } else {
        followGroups(table);
      }
    };
    return {.marks = {marks::UserTable{{"a stream's aggregates", rescale}}, marks::Aggregates(),
                      marks::PrefersBarriers(), marks::StreamAggregate{.groups = plan_->groups}}};
  }
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    context_ = &context;
    inspection_ = &context.runtime().inspection();
    watcher_ = &ResultWatcher::of(context);
    stages_.open(conf, context, out);
    results_.open(stages_);
    context.runtime().windows().emitsInBursts();
    for (const auto& [input, fork] : plan_->queries) {
      Taps& answers = answers_.try_emplace(input, fork).first->second;
      answers.open(stages_);
    }
  }
  void initState(KeyValueState& state) override {
    state_ = &state;
    state.forEach([this](const Value& key, const Value&) { requireSameKey(*accumulators_, key); });
    // The table is behind the objects until a checkpoint, so the bolt reports its state by itself.
    TaskState::of(*context_).user.onChange = nullptr;
    inspection_->showTable(std::string(TaskState::kStateTitle), {"Key", "Value"},
                           [this](teacup::detail::PageOfRows& page) { listAggregates(page); });
  }

  void execute(const Tuple& input) override {
    if (input.isSystem()) {
      stages_.ack(input);
      return;
    }
    const bool isQuery = input.size() <= kPartial;  // A query has only a key.
    if (isQuery) {
      answer(input);
    } else {
      update(input);
    }
    stages_.flushIfDue();
  }

  void prePrepare(std::int64_t /*txid*/) override {
    stages_.flush();
    saveChanges();
  }
  void preRollback() override {
    stages_.flush();
    forgetChanges();
  }
  void cleanup() override { stages_.flush(); }

 private:
  using Slot = Accumulators::Slot;
  using Result = ResultWatcher::Result;
  struct Aggregate {
    Slot slot;
    /// The time is in milliseconds, and counts only if there is a time to live.
    std::int64_t updatedAt;
  };
  /// More would make a checkpoint hold the task up, and keep a large state in memory twice.
  static constexpr std::size_t kMostObjects = std::size_t{1} << 17;

  std::int64_t nowIfNeeded() const { return plan_->timeToLive ? clockMilliseconds(*context_) : 0; }
  bool hasExpired(const Aggregate& aggregate, std::int64_t now) const {
    return plan_->timeToLive && now - aggregate.updatedAt >= plan_->timeToLive->count();
  }

  void update(const Tuple& input) {
    if (changed_.size() >= kMostObjects) saveChanges();
    const Value& key = input.getValue(kKey);
    const Value& partial = input.getValue(kPartial);
    const std::int64_t now = nowIfNeeded();
    const auto [entry, isNew] = changed_.try_emplace(key);
    Slot& slot = entry->second.slot;
    if (!isNew && hasExpired(entry->second, now)) {
      accumulators_->drop(slot);
      slot = accumulators_->start(partial);
    } else if (!isNew) {
      accumulators_->absorb(slot, partial);
    } else if (const Value* stored = state_->find(key)) {
      slot = accumulators_->load(*stored);
      accumulators_->absorb(slot, partial);
    } else {
      slot = accumulators_->start(partial);
    }
    entry->second.updatedAt = now;
    if (inspection_->isExplained()) {
      const Value aggregate = accumulators_->save(slot);
      inspection_->note(teacup::detail::InspectionService::Happening::StateChange,
                        teacup::detail::describeStateChange(key, &aggregate));
    }
    const auto emit = [&] {
      if (results_.any()) accumulators_->emit(key, slot, results_);
    };
    watcher_->whileGiving([&] { return Result{Result::Kind::Whole, key}; }, [&] { stages_.execute(input, emit); });
  }

  void listAggregates(teacup::detail::PageOfRows& page) const {
    const KeyedTable& stored = TaskState::of(*context_).user;
    bool goesOn = true;
    stored.forEachWhile([&](const Value& key, const Value& value) {
      goesOn = page.add([&] {
        const auto changed = changed_.find(key);
        return ValueList{key, changed != changed_.end() ? accumulators_->save(changed->second.slot) : value};
      });
      return goesOn;
    });
    for (auto at = changed_.begin(); goesOn && at != changed_.end(); ++at) {
      if (stored.contains(at->first)) continue;
      goesOn = page.add([&] { return ValueList{at->first, accumulators_->save(at->second.slot)}; });
    }
  }

  void answer(const Tuple& query) {
    const Value& key = query.getValue(kKey);
    std::optional<Slot> slot;
    std::optional<Slot> loaded;
    if (const auto found = changed_.find(key); found != changed_.end()) {
      if (!hasExpired(found->second, nowIfNeeded())) slot = found->second.slot;
    } else if (const Value* stored = state_->find(key)) {
      loaded = accumulators_->load(*stored);
      slot = loaded;
    }
    const Taps& to = answers_.at({query.getSourceComponent(), query.getSourceStreamId()});
    watcher_->whileGiving(
        [&] {
          return Result{Result::Kind::Answer, key};
        },
        [&] { stages_.execute(query, [&] { accumulators_->answer(key, slot, to); }); });
    if (loaded) accumulators_->drop(*loaded);
  }

  void saveChanges() {
    const InputGroups::Scope underNoInput(TaskState::of(*context_).groups, nullptr);
    const std::int64_t now = nowIfNeeded();
    for (const auto& [key, aggregate] : changed_) {
      if (hasExpired(aggregate, now)) {
        state_->remove(key);
      } else if (plan_->timeToLive) {
        const std::chrono::milliseconds age(now - aggregate.updatedAt);
        state_->put(key, accumulators_->save(aggregate.slot), *plan_->timeToLive - age);
      } else {
        state_->put(key, accumulators_->save(aggregate.slot));
      }
    }
    forgetChanges();
  }

  void forgetChanges() {
    for (const auto& entry : changed_) accumulators_->drop(entry.second.slot);
    changed_.clear();
  }

  std::shared_ptr<const BoltPlan> plan_;
  TopologyContext* context_ = nullptr;
  teacup::detail::InspectionService* inspection_ = nullptr;
  const ResultWatcher* watcher_ = nullptr;
  StageContext stages_;
  std::unique_ptr<Accumulators> accumulators_;
  Taps results_;
  std::map<GlobalStreamId, Taps> answers_;
  KeyValueState* state_ = nullptr;
  boost::unordered_flat_map<Value, Aggregate, std::hash<Value>> changed_;
};

}  // namespace

void requireSameKey(const Accumulators& accumulators, const Value& stored) {
  const Value rewritten = accumulators.rewrite(stored);
  if (rewritten == stored) return;
  throw Error(
      text::cat("the stored key ", stored.toString(200), " is now written ", rewritten.toString(200),
                ", so its state would be lost: a key's struct may gain only members that are zero or empty by "
                "default, and may lose none"));
}

ComponentObject stateBolt(const std::shared_ptr<const BoltPlan>& plan) {
  return componentObject([plan] { return std::make_unique<StateBolt>(plan); });
}

}  // namespace teacup::streams::detail
