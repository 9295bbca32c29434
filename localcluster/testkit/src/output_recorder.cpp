#include "output_recorder.hpp"

#include "state/checkpoint_watcher.hpp"
#include "state/guarantee.hpp"
#include "state/marks.hpp"
#include "windows/marks.hpp"

namespace teacup::testkit {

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
    // What such a bolt emits stems from more than the input at hand.
    mixesInputs_ = spec != nullptr && (spec->traits.has<marks::Stateful>() || spec->traits.has<marks::Windowed>());
    const auto* window = spec != nullptr ? spec->traits.find<marks::Windowed>() : nullptr;
    taskOfResults_ = window != nullptr && !window->isKeyed ? context.getThisTaskIndex() : 0;
    ResultWatcher::of(context).onResult = std::bind_front(&Hook::onResult, this);
    CheckpointWatcher& watcher = CheckpointWatcher::of(context);
    watcher.onTimeToLive = std::bind_front(&Hook::onTimeToLive, this);
    watcher.onReload = [this] { open_.clear(); };
    watcher.onPrepare = [this](std::int64_t txid) {
      recorder_->preparedByTask_[context_->getThisTaskId()] = {txid, std::move(open_)};
      open_.clear();
    };
    watcher.onTransactionInput = [this](const Tuple& input) { receive(input); };
  }
  void emit(const EmitInfo& info) override {
    if (isSystemId(info.stream)) return;
    const std::size_t result = mixesInputs_ ? result_ : recorder_->results_.resultOf(info.parentId);
    recorder_->results_.setResultOf(info.tupleId, result);
    const Fields& fields = context_->getThisStreams().find(info.stream)->second.output_fields;
    add(Output::Kind::Emitted, info.stream, {0, Values(info.values), fields, result}, rollsBack_);
  }
  void boltExecute(const Tuple& input, Duration /*latency*/) override {
    if (!transactional_ && !input.isSystem()) receive(input);
  }

 private:
  void onResult(const ResultWatcher::Result* result) {
    result_ = ResultHistory::kNone;
    if (result == nullptr) return;
    const std::string& id = context_->getThisComponentId();
    result_ = recorder_->results_.add(id, taskOfResults_, *result);
    const auto isWanted = [&id](const Output& output) {
      return output.kind == Output::Kind::Windows && output.component == id;
    };
    if (std::ranges::none_of(recorder_->outputs_, isWanted)) return;
    // A window that counts tuples has no bounds that another run would share.
    const bool hasBounds = result->start && result->kind != ResultWatcher::Result::Kind::Counted;
    const Values window{result->key, hasBounds ? Value(*result->start) : Value(),
                        hasBounds ? Value(result->end) : Value(), result->content()};
    add(Output::Kind::Windows, {}, {0, window, fieldsOfWindows(), result_}, rollsBack_);
  }
  void onTimeToLive(std::chrono::milliseconds length) {
    const TimePoint expiry = context_->now() + std::min<std::chrono::milliseconds>(length, std::chrono::years(1));
    TimePoint& first = recorder_->firstExpiries_.try_emplace(context_->getThisComponentId(), expiry).first->second;
    first = std::min(first, expiry);
  }
  void receive(const Tuple& input) {
    const std::size_t result = recorder_->results_.resultOf(input.data().id);
    add(Output::Kind::Received, {}, {0, input.getValues(), input.getFields(), result}, transactional_);
  }
  void add(Output::Kind kind, std::string_view stream, Entry entry, bool awaitsCommit) {
    if (recorder_->isOldVersion_) return;
    ++recorder_->count_;
    entry.number = recorder_->count_;
    for (std::size_t i = 0; i < recorder_->outputs_.size(); ++i) {
      const Output& output = recorder_->outputs_[i];
      if (output.kind != kind || output.component != context_->getThisComponentId()) continue;
      if (kind == Output::Kind::Emitted && output.stream != stream) continue;
      if (awaitsCommit) {
        open_.emplace_back(i, entry);
      } else {
        recorder_->entries_[i].push_back(entry);
      }
    }
  }

  std::shared_ptr<OutputRecorder> recorder_;
  TopologyContext* context_ = nullptr;
  bool rollsBack_ = false;
  bool transactional_ = false;
  bool mixesInputs_ = false;
  int taskOfResults_ = 0;
  /// This is the result that the task is giving.
  std::size_t result_ = ResultHistory::kNone;
  Uncommitted open_;
};

StormTopology OutputRecorder::watch(StormTopology topology) {
  topology.state_provider = shared_from_this();
  topology.task_hooks.emplace_back([self = shared_from_this()] { return std::make_unique<Hook>(self); });
  return topology;
}

void OutputRecorder::beginRun(bool isOldVersion) {
  isOldVersion_ = isOldVersion;
  preparedByTask_.clear();
  results_.forgetTuples();
}

std::set<std::string> OutputRecorder::boltsWithExpiriesBy(TimePoint time) const {
  std::set<std::string> bolts;
  for (const auto& [bolt, expiry] : firstExpiries_) {
    if (expiry <= time) bolts.insert(bolt);
  }
  return bolts;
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
        entries.push_back({0, {key, value}, fieldsOfState()});
      });
    }
  }
  for (Entry& entry : entries) entry.standing = results_.standingOf(entry.result);
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    return a.number != b.number ? a.number < b.number : a.values < b.values;
  });
  return entries;
}

}  // namespace teacup::testkit
