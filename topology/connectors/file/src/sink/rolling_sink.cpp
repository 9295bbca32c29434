#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <fcntl.h>

#include <random>

#include "sink/output_file.hpp"
#include "sink/record_writer.hpp"
#include "sink/rolled_files.hpp"
#include "sink/staging_sink.hpp"
#include "state/state_location.hpp"

namespace teacup::connectors {
namespace {

/// Writes straight into hidden files, which are called parts. A commit only renames: it publishes the parts that
/// are full, and puts into the name of the open one how many of its bytes are committed. After a crash or a stop,
/// that many are published, and all other parts are dropped.
class RollingSink final : public StagedSink {
 public:
  explicit RollingSink(FileSink::Settings settings) : settings_(std::move(settings)) {}

  void open(const Config& /*conf*/, TopologyContext& context, Slot slot, const OutputCheck& check) override {
    context_ = &context;
    check_ = &check;
    writer_.emplace(settings_, context);
    path_ = OutputFile::pathFor(settings_.path, slot.index, static_cast<std::size_t>(slot.tasks));
    stamp_.emplace(hiddenBeside(path_, "rolling"));
    checkStamp();
  }

  void write(const Tuple& input) override {
    writer_->append(input, text_);
    if (!open_) beginPart();
    if (open_->size + text_.size() >= settings_.maxFileBytes.value_or(UINT64_MAX)) {
      finishPart();
    } else if (text_.size() >= kGatheredBytes) {
      writeOut();
    }
  }

  Value prepare(std::int64_t txid) override {
    if (open_ && settings_.maxFileAge && context_->now() - open_->begunAt >= *settings_.maxFileAge) finishPart();
    ValueList renames = std::move(renames_);
    renames_.clear();
    if (open_) {
      writeOut();
      const std::string kept = text::cat(open_->firstName, kKept, open_->size);
      if (kept != open_->name) {
        open_->file.sync();
        renames.push_back(Value::list({open_->name, kept}));
        open_->name = kept;
      }
    }
    if (renames.empty()) return {};
    stamp_->file().syncFolder();
    owesCommit_ = true;
    return Value::list({kHandleVersion, txid, renames});
  }

  Receipt commit(const Value& handle) override {
    const ValueList& parts = partsOfHandle(handle, kHandleVersion, "a file sink");
    if (parts[0] != Value(kHandleVersion))
      throw Error("it owes a commit from before it rolled: run it once as it was");
    for (const Value& rename : parts.at(2).asList()) {
      const std::string from = partPath(rename.asList().at(0).asString());
      const Value& to = rename.asList().at(1);
      if (to.isNull()) {
        publishRolled(from, path_, context_->now());
      } else if (::rename(from.c_str(), partPath(to.asString()).c_str()) != 0 && errno != ENOENT) {
        stamp_->file().refuse("rename a part beside");
      }
    }
    stamp_->file().syncFolder();
    stamp_->file().truncate(0);
    stamp_->file().write(0, toLossyJson(check_->stampAt(parts.at(1).asLong()).toValue()));
    owesCommit_ = false;
    return {};
  }

  // Rolled files are there to be moved away, so the state keeps no receipt for them.
  bool verify(const Receipt& /*receipt*/) override { return false; }

  void abort() override {
    text_.clear();
    open_.reset();
    renames_.clear();
    for (const std::string& part : pathsStartingWith(partPath(""))) {
      const std::size_t kept = part.find(kKept, partPath("").size());
      if (kept == std::string::npos) {
        std::filesystem::remove(part);
        continue;
      }
      const OpenFile file(part, O_WRONLY);
      file.truncate(std::stoull(part.substr(kept + kKept.size())));
      file.sync();
      publishRolled(part, path_, context_->now());
    }
  }

  void close() override {
    if (!owesCommit_) abort();
  }

 private:
  /// A handle is [version, txid, renames]. Each rename has a part's name, and its next name or null to publish it.
  static constexpr std::int64_t kHandleVersion = 2;
  static constexpr std::string_view kKept = "-kept-";

  struct Part {
    OpenFile file;
    std::string firstName;
    /// It has this name once all that has been prepared is committed.
    std::string name;
    TimePoint begunAt;
    std::uint64_t size = 0;
  };

  std::string partPath(std::string_view name) const { return hiddenBeside(path_, text::cat("part-", name)); }

  void beginPart() {
    std::random_device chance;
    const std::string name = text::cat(chance(), "-", chance());
    open_ = Part{OpenFile(partPath(name), O_WRONLY | O_CREAT | O_EXCL), name, name, context_->now()};
    text_.insert(0, writer_->header());
  }

  void writeOut() {
    open_->file.write(open_->size, text_);
    open_->size += text_.size();
    text_.clear();
    if (open_->file.status().isDeleted) throw Error("a hidden file that it was filling has been deleted");
  }

  void finishPart() {
    writeOut();
    open_->file.sync();
    renames_.push_back(Value::list({open_->name, nullptr}));
    open_.reset();
  }

  // The stamp of another state counts only while some of that state's output is there.
  void checkStamp() const {
    std::optional<StateStamp> stamp;
    try {
      stamp = StateStamp::of(parseJson(stamp_->file().read(0, stamp_->file().status().size)));
    } catch (const Error&) {  // There is none yet, or a kill has cut it short.
      return;
    }
    if (!stamp || !check_->usesStamps() || stamp->identity.empty()) return;
    const std::filesystem::path path = path_;
    const auto isRolled = [&path](const std::filesystem::path& file) {
      return isRolledFrom(path, file.filename().string());
    };
    const bool hasOutput = std::ranges::any_of(pathsStartingWith(path.parent_path() / path.stem()), isRolled);
    if (hasOutput || stamp->identity == check_->ownStamp().identity) {
      check_->knowsStamp(*stamp, "the output " + text::quote(path_));
    }
  }

  FileSink::Settings settings_;
  TopologyContext* context_ = nullptr;
  const OutputCheck* check_ = nullptr;
  std::optional<RecordWriter> writer_;
  std::string path_;
  /// It is also the lock that keeps another sink from the parts.
  std::optional<OutputFile> stamp_;
  std::optional<Part> open_;
  std::string text_;
  ValueList renames_;
  bool owesCommit_ = false;
};

}  // namespace

std::unique_ptr<StagedSink> rollingSink(const FileSink::Settings& settings) {
  return std::make_unique<RollingSink>(settings);
}

}  // namespace teacup::connectors
