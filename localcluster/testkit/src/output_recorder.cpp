#include "output_recorder.hpp"

#include "state/checkpoint_watcher.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"

namespace teacup::testkit {
namespace {

OutputRecorder::Entry entryOf(std::uint64_t number, const Output& output, const Fields& fields, ValuesView values) {
  OutputRecorder::Entry entry{number, Values(values), {}};
  for (const std::string& field : output.key) entry.key.push_back(values[fields.fieldIndex(field)]);
  return entry;
}

}  // namespace

/// A hook watches one start of one task. What the task has not prepared ends with it.
class OutputRecorder::Hook final : public ITaskHook {
 public:
  explicit Hook(std::shared_ptr<OutputRecorder> recorder) : recorder_(std::move(recorder)) {}

  void prepare(const Config& conf, TopologyContext& context) override {
    context_ = &context;
    rollsBack_ = isExactlyOnce(conf);
    const ComponentSpec* spec = context.getRawTopology().find(context.getThisComponentId());
    transactional_ = spec != nullptr && spec->traits.has<marks::CommitsInTwoPhases>() &&
                     (spec->traits.has<marks::Stateful>() || rollsBack_);
    CheckpointWatcher& watcher = CheckpointWatcher::of(context);
    watcher.onReload = [this] { open_.clear(); };
    watcher.onPrepare = [this](std::int64_t txid) {
      recorder_->preparedByTask_[context_->getThisTaskId()] = {txid, std::move(open_)};
      open_.clear();
    };
    watcher.onTransactionInput = [this](const Tuple& input) { receive(input); };
  }
  void emit(const EmitInfo& info) override {
    const Fields& fields = context_->getThisStreams().find(info.stream)->second.output_fields;
    add(Output::Kind::Emitted, info.stream, fields, info.values, rollsBack_);
  }
  void boltExecute(const Tuple& input, Duration /*latency*/) override {
    if (!transactional_ && !input.isSystem()) receive(input);
  }

 private:
  void receive(const Tuple& input) {
    add(Output::Kind::Received, {}, input.getFields(), input.getValues(), transactional_);
  }
  void add(Output::Kind kind, std::string_view stream, const Fields& fields, ValuesView values, bool awaitsCommit) {
    for (std::size_t i = 0; i < recorder_->outputs_.size(); ++i) {
      const Output& output = recorder_->outputs_[i];
      if (output.kind != kind || output.component != context_->getThisComponentId()) continue;
      if (kind == Output::Kind::Emitted && output.stream != stream) continue;
      ++recorder_->count_;
      Entry entry = entryOf(recorder_->count_, output, fields, values);
      if (awaitsCommit) {
        open_.emplace_back(i, std::move(entry));
      } else {
        recorder_->entries_[i].push_back(std::move(entry));
      }
    }
  }

  std::shared_ptr<OutputRecorder> recorder_;
  TopologyContext* context_ = nullptr;
  bool rollsBack_ = false;
  bool transactional_ = false;
  Uncommitted open_;
};

StormTopology OutputRecorder::watch(StormTopology topology) {
  topology.state_provider = shared_from_this();
  topology.task_hooks.emplace_back([self = shared_from_this()] { return std::make_unique<Hook>(self); });
  return topology;
}

void OutputRecorder::store(const Commit& commit, const StoreChanges& changes) {
  const bool isCheckpoint = commit.txid != store_->open().txid;
  store_->store(commit, changes);
  for (auto& [task, prepared] : preparedByTask_) {
    if (!isCheckpoint || prepared.txid != commit.txid) continue;
    for (auto& [output, entry] : prepared.entries) entries_[output].push_back(std::move(entry));
    prepared.entries.clear();
  }
}

std::vector<OutputRecorder::Entry> OutputRecorder::entriesOf(std::size_t output) {
  const Output& wanted = outputs_[output];
  std::vector<Entry> entries = entries_[output];
  if (wanted.kind == Output::Kind::State) {
    const int tasks = store_->open().shape[wanted.component];
    for (int index = 0; index < tasks; ++index) {
      store_->load({wanted.component, index}, [&](const Value& key, const Value& value) {
        entries.push_back(entryOf(0, wanted, {"key", "value"}, Values{key, value}));
      });
    }
  }
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return a.number != b.number ? a.number < b.number : a.values < b.values;
  });
  return entries;
}

}  // namespace teacup::testkit
