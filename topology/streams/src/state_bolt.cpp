#include <teacup/text.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include "bolt_plan.hpp"

namespace teacup::streams::detail {
namespace {

/// Keeps the aggregates of the keys that have come since the last checkpoint as objects, and the rest in its state.
class StateBolt final : public IStatefulBolt {
 public:
  explicit StateBolt(std::shared_ptr<const BoltPlan> plan)
      : plan_(std::move(plan)), accumulators_(plan_->accumulators->clone()), results_(plan_->entry) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declareOutputs(*plan_, declarer); }
  void prepare(const Config& conf, TopologyContext& context, OutputCollector& out) override {
    stages_.open(conf, context, out);
    results_.open(stages_);
    for (const auto& [input, fork] : plan_->queries) {
      Taps& answers = answers_.try_emplace(input, fork).first->second;
      answers.open(stages_);
    }
  }
  void initState(KeyValueState& state) override {
    state_ = &state;
    state.forEach([this](const Value& key, const Value&) { requireSameKey(*accumulators_, key); });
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
    for (const auto& [key, slot] : changed_) state_->put(key, accumulators_->save(slot));
    forgetChanges();
  }
  void preRollback() override {
    stages_.flush();
    forgetChanges();
  }
  void cleanup() override { stages_.flush(); }

 private:
  using Slot = Accumulators::Slot;

  void update(const Tuple& input) {
    const Value& key = input.getValue(kKey);
    const Value& partial = input.getValue(kPartial);
    const auto [entry, isNew] = changed_.try_emplace(key);
    Slot& slot = entry->second;
    if (!isNew) {
      accumulators_->absorb(slot, partial);
    } else if (const Value* stored = state_->find(key)) {
      slot = accumulators_->load(*stored);
      accumulators_->absorb(slot, partial);
    } else {
      slot = accumulators_->start(partial);
    }
    stages_.execute(input, [&] {
      if (results_.any()) accumulators_->emit(key, slot, results_);
    });
  }

  void answer(const Tuple& query) {
    const Value& key = query.getValue(kKey);
    std::optional<Slot> slot;
    std::optional<Slot> loaded;
    if (const auto found = changed_.find(key); found != changed_.end()) {
      slot = found->second;
    } else if (const Value* stored = state_->find(key)) {
      loaded = accumulators_->load(*stored);
      slot = loaded;
    }
    const Taps& to = answers_.at({query.getSourceComponent(), query.getSourceStreamId()});
    stages_.execute(query, [&] { accumulators_->answer(key, slot, to); });
    if (loaded) accumulators_->drop(*loaded);
  }

  void forgetChanges() {
    for (const auto& entry : changed_) accumulators_->drop(entry.second);
    changed_.clear();
  }

  std::shared_ptr<const BoltPlan> plan_;
  StageContext stages_;
  std::unique_ptr<Accumulators> accumulators_;
  Taps results_;
  std::map<GlobalStreamId, Taps> answers_;
  KeyValueState* state_ = nullptr;
  boost::unordered_flat_map<Value, Slot, std::hash<Value>> changed_;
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
