#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <deque>

#include "components/source_runs.hpp"
#include "event_time/source_splits.hpp"
#include "runtime_timers.hpp"
#include "spout/input_list.hpp"
#include "spout/input_rescaling.hpp"
#include "spout/record_parser.hpp"
#include "spout/share_reader.hpp"
#include "state/guarantee.hpp"
#include "state/rescaling.hpp"
#include "warn_once.hpp"

namespace teacup::connectors {
namespace {

/// Each task emits its share of the records, in the order of the file.
///
/// Files are read one after another. But on event time each is a split, and they take turns, so that the windows
/// can hold back those that are ahead.
class ReadingSpout final : public IStatefulSpout {
 public:
  explicit ReadingSpout(FileSpout spout)
      : spout_(std::move(spout)), settings_(spout_.settings()), parser_(settings_) {}

  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { spout_.declareOutputFields(declarer); }
  Config getComponentConfiguration() const override {
    return settings_.follows ? Config() : Config().put(keys::kFiniteSource, true);
  }
  ComponentTraits traits() const override {
    const auto rescale = [](Rescaling& table) { followGroups(table, rescaleInputs); };
    return {.marks = {marks::ReadsOutside(), marks::UserTable{{"positions in files", rescale}}}};
  }
  void open(const Config& conf, TopologyContext& context, SpoutOutputCollector& out) override {
    conf_ = &conf;
    context_ = &context;
    out_ = &out;
    runs_.emplace(out, settings_.stream, parser_.values().size(), /*isTracked=*/!usesBarriers(conf));
    splits_ = &SourceSplits::of(context);
    turn_ = context.getThisTaskIndex();
    tasks_ = std::ssize(context.getComponentTasks(context.getThisComponentId()));
    context.registerCounter(kBadRecords);  // The metric shows even while it is 0.
  }
  void initState(KeyValueState& state) override {
    list_.emplace(settings_, state, *conf_, *context_);
    splits_->list = [this] { return listSplits(); };
    if (settings_.follows) scanLater();
  }

  void nextTuple() override {
    if (!hasNamedSplits_) splits_->report();  // A window can then say which file even the first record is from.
    hasNamedSplits_ = true;
    if (current_ != nullptr && leftInTurn_ <= 0) endTurn();
    while (current_ != nullptr || chooseInput()) {
      try {
        if (emitFromCurrent()) return;
      } catch (const RecordReader::Rewritten&) {
        if (!settings_.follows) throw Error(text::quote(current_->path) + " was changed while it was being read");
        current_->seen.reset();
      }
      if (current_->spool && list_->pump(*current_)) continue;
      notePosition();
      list_->noteEnd(*current_);
      if (current_->hasMore && current_->isWhole) continue;
      leaveCurrent();
    }
    if (isAnyHeldBack_ && hasReadSinceReport_) splits_->report();
    hasReadSinceReport_ = false;
    if (waitsForPipe_) return;
    if (settings_.follows || isAnyHeldBack_) {
      out_->waitForWake();
    } else {
      out_->finish();
    }
  }

  void prePrepare(std::int64_t txid) override {
    notePosition();
    list_->save();
    for (const auto& [key, input] : list_->inputs()) {
      if (input.spool && !input.awaitsProof) releases_.push_back({txid, input.spool, input.position.offset});
    }
  }
  void preCommit(std::int64_t txid) override {
    while (!releases_.empty() && releases_.front().txid <= txid) {
      releases_.front().spool->release(context_->getThisTaskIndex(), releases_.front().offset);
      releases_.pop_front();
    }
  }

 private:
  static constexpr const char* kBadRecords = "bad_records";
  static constexpr std::int64_t kTurn = 4096;

  struct Release {
    std::int64_t txid;
    std::shared_ptr<PipeSpool> spool;
    std::uint64_t offset;
  };

  void scanLater() {
    using namespace std::chrono_literals;
    runtimeTimer(*context_, std::max<Duration>(100ms, 200us * std::ssize(list_->inputs())), [this] {
      if (current_ != nullptr) leaveCurrent();
      list_->scan();
      if (!splits_->isOnEventTime) searchFrom_ = 0;
      scanLater();
    });
  }

  std::vector<SourceSplits::Split> listSplits() {
    notePosition();
    std::vector<SourceSplits::Split> splits;
    for (const auto& [key, input] : list_->inputs()) {
      const bool hasInput = input.hasMore || (input.spool && !input.isWhole && !settings_.follows);
      const std::string name = input.spool ? input.file->name() : input.path;
      const bool knowsLine = input.position.line > 0;
      const auto place = knowsLine ? input.position.line - 1 : static_cast<std::int64_t>(input.position.offset);
      splits.push_back(
          {key, hasInput, place, text::cat(knowsLine ? "line" : "byte", " {} of ", text::quote(name))});
    }
    return splits;
  }

  bool chooseInput() {
    if (waitsForPipe_ && !splits_->isOnEventTime) searchFrom_ = 0;
    waitsForPipe_ = false;
    isAnyHeldBack_ = false;
    InputList::Inputs& inputs = list_->inputs();
    const auto next = inputs.lower_bound(searchFrom_);
    return chooseAmong(next, inputs.end()) || (splits_->isOnEventTime && chooseAmong(inputs.begin(), next));
  }

  bool chooseAmong(InputList::Inputs::iterator first, InputList::Inputs::iterator last) {
    for (auto& [key, input] : std::ranges::subrange(first, last)) {
      if (input.spool && !input.hasMore) input.hasMore = list_->pump(input);
      if (input.hasMore && splits_->isHeldBack(key)) {
        isAnyHeldBack_ = true;
      } else if (input.hasMore && list_->open(input)) {
        beginTurn(input);
        return true;
      }
      waitsForPipe_ |= input.spool && !input.isWhole;
      if (waitsForPipe_ && !settings_.follows && !splits_->isOnEventTime) break;
    }
    return false;
  }

  // The first turn is short, since it only has to show where in time the file lies. Windows may have to keep a turn
  // of every file, so many files get shorter turns.
  void beginTurn(Input& input) {
    constexpr std::int64_t kFirstTurn = 64;
    constexpr std::int64_t kShortestTurn = 256;
    const std::int64_t turn = std::clamp(4 * kTurn / std::ssize(list_->inputs()), kShortestTurn, kTurn);
    current_ = &input;
    searchFrom_ = input.key;
    splits_->current = input.key;
    leftInTurn_ = input.hasHadTurn ? turn : kFirstTurn;
    if (!splits_->isOnEventTime) leftInTurn_ = INT64_MAX;
    input.hasHadTurn = true;
    hasReadSinceReport_ = true;
  }

  void endTurn() {
    const auto couldGoOn = [this](const InputList::Inputs::value_type& entry) {
      return &entry.second != current_ && (entry.second.hasMore || entry.second.spool) &&
             !splits_->isHeldBack(entry.first);
    };
    if (!splits_->isHeldBack(current_->key) && std::ranges::none_of(list_->inputs(), couldGoOn)) {
      leftInTurn_ = kTurn;
      return;
    }
    searchFrom_ = current_->key + 1;
    leaveCurrent();
  }

  void notePosition() {
    if (!reader_) return;
    Position now = reader_->position();
    current_->needsSaving |= now.offset != current_->position.offset;
    current_->position = std::move(now);
  }

  void leaveCurrent() {
    notePosition();
    reader_.reset();
    list_->close(*current_);
    current_ = nullptr;
  }

  bool startReading() {
    Input& input = *current_;
    if (settings_.format == FileFormat::Csv) {
      if (!input.layout) input.layout = CsvLayout::find(input.file, settings_, input.isWhole);
      if (!input.layout) return false;
      if (input.position.offset < input.layout->firstRow.offset) input.position = input.layout->firstRow;
    }
    reader_.emplace(input, settings_, turn_, tasks_);
    name_ = input.spool ? input.file->name() : input.path;
    return true;
  }

  /// Returns false at the present end of the input, if there was nothing before it.
  bool emitFromCurrent() {
    if (!reader_ && !startReading()) return false;
    return runs_->emitAfter([this] { return readRun(); });
  }

  bool readRun() {
    constexpr int kMostFilteredInACall = 10'000;
    int filtered = 0;
    bool hasRecords = false;
    for (RecordReader::Record record{}; reader_->next(record);) {
      if (record.lacksEnd) requireFinished(record);
      if (settings_.tellsOrigin) record.line = lineOf(record);
      if (!parser_.parse(record, current_->layout, name_)) {
        runs_->emit();
        reject(record);
        return true;
      }
      if (!settings_.filter || settings_.filter(parser_.values())) {
        --leftInTurn_;
        runs_->add(parser_.values());
        hasRecords = true;
        if (runs_->isFull() || leftInTurn_ <= 0) return true;
        continue;
      }
      ++filtered;
      if (filtered == kMostFilteredInACall) {
        context_->waker()();  // It is not idle, although it may not have emitted.
        return true;
      }
    }
    return hasRecords;
  }

  std::int64_t lineOf(const RecordReader::Record& record) {
    return record.line > 0 ? record.line : current_->lines.lineAt(*current_->file, record.offset);
  }

  void requireFinished(const RecordReader::Record& record) {
    InputFile& file = *current_->file;
    if (settings_.follows || current_->spool || file.isCompressed() || !file.file().hasWriter()) return;
    throw Error(
        text::cat(name_.asString(), ":", lineOf(record),
                  ": the line has no end, and the file is open for writing, so the line may be unfinished. ",
                  "To leave such a line for the next run, call leavingUnfinishedLine"));
  }

  void reject(const RecordReader::Record& record) {
    const std::int64_t line = lineOf(record);
    std::string report = text::cat(name_.asString(), ":", line, ": ", parser_.problem());
    if (record.lacksEnd) report += " (if this last line is still being written, call leavingUnfinishedLine)";
    if (settings_.errorStream.empty()) throw Error(report);
    countAndWarnOnce(*context_, kBadRecords, [&] {
      return text::cat(report, "; such records are counted, and go to ", text::quote(settings_.errorStream));
    });
    out_->emit(settings_.errorStream, {name_, line, parser_.problem(), excerptOf(record.text)});
  }

  /// The excerpt is UTF-8, so that any sink can take it.
  static std::string excerptOf(std::string_view record) {
    constexpr std::size_t kLongest = 4096;
    std::string excerpt;
    while (!record.empty() && excerpt.size() < kLongest) {
      const char32_t point = text::takeCodePoint(record);
      appendUtf8(excerpt, point == text::kInvalidCodePoint ? 0xFFFD : point);
    }
    return excerpt;
  }

  FileSpout spout_;
  const FileSpout::Settings& settings_;
  RecordParser parser_;
  const Config* conf_ = nullptr;
  TopologyContext* context_ = nullptr;
  SpoutOutputCollector* out_ = nullptr;
  std::int64_t turn_ = 0;
  std::int64_t tasks_ = 1;
  std::optional<InputList> list_;
  std::int64_t searchFrom_ = 0;
  bool waitsForPipe_ = false;
  SourceSplits* splits_ = nullptr;
  std::int64_t leftInTurn_ = 0;
  bool hasNamedSplits_ = false;
  bool isAnyHeldBack_ = false;
  bool hasReadSinceReport_ = false;
  Input* current_ = nullptr;
  std::optional<ShareReader> reader_;
  std::optional<SourceRuns> runs_;
  Value name_;
  std::deque<Release> releases_;
};

}  // namespace

std::unique_ptr<IRichSpout> adapt(std::unique_ptr<FileSpout> spout) {
  return teacup::adapt(std::unique_ptr<IStatefulSpout>(std::make_unique<ReadingSpout>(std::move(*spout))));
}

}  // namespace teacup::connectors
