#include "state/staged_sink.hpp"

#include "sinks/transaction_state.hpp"
#include "state/rescaling.hpp"
#include "state/task_state.hpp"

namespace teacup {
namespace {

/// Under this key the state lists [index, tasks, handle] for each slot of an earlier number of tasks, oldest first.
/// The handle is null unless the slot owes a commit.
constexpr std::string_view kInherited = "inherited";
/// A receipt is stored as ["receipt", name] → [index of its slot, proof].
constexpr std::string_view kReceipt = "receipt";

class StagedSinkBolt final : public BaseTwoPhaseCommitBolt {
 public:
  explicit StagedSinkBolt(StagedSinkFactory factory) : factory_(std::move(factory)) {}

  void prepare(const Config& conf, TopologyContext& context) override {
    TaskState& task = TaskState::of(context);
    state_ = &task.user;
    check_.emplace(task.loaded());
    for (const Value inherited = state_->get(kInherited, ValueList()); const Value& slot : inherited.asList()) {
      finishSlot(slot.asList(), conf, context);
    }
    state_->remove(kInherited);
    index_ = context.getThisTaskIndex();
    const auto tasks = static_cast<int>(context.getComponentTasks(context.getThisComponentId()).size());
    sink_ = factory_();
    sink_->open(conf, context, {index_, tasks}, *check_);
  }
  void execute(const Tuple& input) override { sink_->write(input); }
  Value prepareTransaction(std::int64_t txid) override { return sink_->prepare(txid); }
  void commitTransaction(const Value& handle) override { keep(sink_->commit(handle), index_); }
  // This comes after any commit that was owed, when the receipts are up to date.
  void abortTransactions() override {
    verifyReceipts();
    sink_->abort();
  }
  void cleanup() override { sink_->close(); }

 private:
  void finishSlot(const ValueList& slot, const Config& conf, TopologyContext& context) {
    const auto index = static_cast<int>(slot.at(0).asLong());
    const std::unique_ptr<StagedSink> sink = factory_();
    sink->open(conf, context, {index, static_cast<int>(slot.at(1).asLong())}, *check_);
    if (const Value& handle = slot.at(2); !handle.isNull()) keep(sink->commit(handle), index);
    sink->abort();
  }

  void keep(const StagedSink::Receipt& receipt, int index) {
    if (!receipt.name.empty())
      state_->put(Value::list({kReceipt, receipt.name}), Value::list({index, receipt.proof}));
  }

  void verifyReceipts() {
    std::vector<Value> outdated;
    state_->forEach([&](const Value& key, const Value& stored) {
      if (!key.is(Value::Type::List)) return;
      if (!sink_->verify({std::string(key.asList().at(1).asString()), stored.asList().at(1)}))
        outdated.push_back(key);
    });
    for (const Value& key : outdated) state_->remove(key);
  }

  StagedSinkFactory factory_;
  KeyValueState* state_ = nullptr;
  std::optional<OutputCheck> check_;
  int index_ = 0;
  std::unique_ptr<StagedSink> sink_;
};

}  // namespace

std::unique_ptr<BaseTwoPhaseCommitBolt> boltOfStagedSinks(StagedSinkFactory factory) {
  return std::make_unique<StagedSinkBolt>(std::move(factory));
}

// All that belongs to the slots of one index goes to one task, which is the task of that index if there is one.
void rescaleStagedSinks(Rescaling& table) {
  const auto heirOf = [&](const Value& slot) {
    return static_cast<std::size_t>(slot.asList().at(0).asLong()) % table.after.size();
  };
  std::vector<ValueList> inherited(table.after.size());
  for (std::size_t index = 0; index < table.before.size(); ++index) {
    Value owed;
    for (const StoredEntry& entry : table.before[index]) {
      if (entry.key == Value(kPrepared)) {
        owed = entry.value;
      } else if (entry.key == Value(kInherited)) {
        for (const Value& slot : entry.value.asList()) inherited[heirOf(slot)].push_back(slot);
      } else {
        table.after[heirOf(entry.value)].push_back(entry);
      }
    }
    const Value slot = Value::list({index, table.before.size(), owed});
    inherited[heirOf(slot)].push_back(slot);
  }
  for (std::size_t index = 0; index < inherited.size(); ++index) {
    if (!inherited[index].empty()) table.after[index].push_back({kInherited, std::move(inherited[index])});
  }
}

}  // namespace teacup
