#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>

#include <mutex>

#include "shared_if_local.hpp"
#include "sink/output_file.hpp"
#include "sink/record_writer.hpp"
#include "state/guarantee.hpp"

namespace teacup::connectors {
namespace {

constexpr std::size_t kGatheredBytes = std::size_t{1} << 20;

/// At least once, gathers the text of the records that are to be flushed together.
class TextSink : public FlushingSink {
 public:
  explicit TextSink(FileSink::Settings settings) : settings_(std::move(settings)) {}

 private:
  virtual void openOutput(const std::string& path, TopologyContext& context) = 0;
  /// `header` is what an empty output must start with.
  virtual void writeOut(const std::string& header, std::string& records) = 0;

  void open(TopologyContext& context) final {
    writer_.emplace(settings_, context);
    openOutput(settings_.path, context);
  }
  bool write(const Tuple& input) final {
    writer_->append(input, text_);
    return text_.size() >= kGatheredBytes;
  }
  void flush() final {
    writeOut(writer_->header(), text_);
    text_.clear();
  }

  FileSink::Settings settings_;
  std::optional<RecordWriter> writer_;
  std::string text_;
};

class StreamSink final : public TextSink {
 public:
  using TextSink::TextSink;

 private:
  /// The tasks write to one stream, so they take turns, and only the first writes the header.
  struct Turns {
    std::mutex mutex;
    bool hasHeader = false;
  };

  void openOutput(const std::string& path, TopologyContext& context) override {
    if (path == "-" || path == "/dev/stdout") {
      stream_.emplace("standard output", Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)));
    } else {
      stream_.emplace(path, O_WRONLY | O_APPEND);
    }
    turns_ = sharedIfLocal<Turns>(context, "output to " + path);
  }
  void writeOut(const std::string& header, std::string& records) override {
    const std::scoped_lock lock(turns_->mutex);
    if (!turns_->hasHeader) records.insert(0, header);
    turns_->hasHeader = true;
    stream_->write(std::nullopt, records);
  }

  std::optional<OpenFile> stream_;
  std::shared_ptr<Turns> turns_;
};

/// The range of each append is noted beside the file first, so that one which a kill has cut short can be undone.
class AppendingSink final : public TextSink {
 public:
  using TextSink::TextSink;
  ~AppendingSink() override {
    if (note_ && !isAppending_) ::unlink(note_->name().c_str());
  }

 private:
  /// The note holds the bytes of this struct.
  struct Range {
    std::uint64_t inode;
    std::uint64_t start;
    std::uint64_t end;
  };

  void openOutput(const std::string& path, TopologyContext& context) override {
    output_.emplace(OutputFile::pathFor(path, context));
    const FileStatus status = output_->file().status();
    note_.emplace(output_->sidePath("append"), O_RDWR | O_CREAT);
    Range last{};
    note_->read(0, reinterpret_cast<char*>(&last), sizeof last);
    const bool wasCutShort = last.start < status.size && status.size < last.end;
    if (wasCutShort && std::cmp_equal(last.inode, status.identity.inode)) output_->file().truncate(last.start);
  }
  void writeOut(const std::string& header, std::string& records) override {
    records.insert(0, output_->preamble(header));
    const FileStatus status = output_->file().status();
    const Range range{static_cast<std::uint64_t>(status.identity.inode), status.size, status.size + records.size()};
    note_->write(0, {reinterpret_cast<const char*>(&range), sizeof range});
    isAppending_ = true;
    output_->file().write(status.size, records);
    output_->file().sync();
    isAppending_ = false;
  }

  std::optional<OutputFile> output_;
  std::optional<OpenFile> note_;
  bool isAppending_ = false;
};

/// A transaction is a hidden file. Its commit copies that to a fixed place at the output's end, which may be done
/// again, and then deletes it.
class StagingSink final : public BaseTwoPhaseCommitBolt {
 public:
  explicit StagingSink(FileSink::Settings settings) : settings_(std::move(settings)) {}

  void prepare(const Config& /*conf*/, TopologyContext& context) override {
    writer_.emplace(settings_, context);
    output_.emplace(OutputFile::pathFor(settings_.path, context));
  }
  void execute(const Tuple& input) override {
    writer_->append(input, text_);
    if (text_.size() >= kGatheredBytes) stage();
  }

  Value prepareTransaction(std::int64_t txid) override {
    if (!text_.empty()) stage();
    if (!open_) return {};
    const OpenFile staged = std::move(*open_);
    open_.reset();
    const std::string preamble = output_->preamble(writer_->header());
    staged.sync();
    if (::rename(staged.name().c_str(), preparedPath(txid).c_str()) != 0) staged.refuse("rename");
    staged.syncFolder();
    return Value::list({kHandleVersion, txid, output_->file().status().size, preamble, staged.status().size});
  }

  void commitTransaction(const Value& handle) override {
    const ValueList& parts = partsOfHandle(handle, kHandleVersion, "a file sink");
    const std::string_view preamble = parts.at(3).asString();
    const auto start = static_cast<std::uint64_t>(parts.at(2).asLong());
    const auto length = static_cast<std::uint64_t>(parts.at(4).asLong());
    const std::uint64_t first = start + preamble.size();
    const OpenFile& file = output_->file();
    const std::optional<OpenFile> staged = OpenFile::ifPresent(preparedPath(parts.at(1).asLong()), O_RDONLY);
    if (file.status().size < (staged ? start : first + length) || (staged && staged->status().size != length)) {
      throw Error(text::cat(text::quote(file.name()),
                            ", or what was staged beside it, was removed or cut while a "
                            "commit was owed: put it back, or start from an empty state"));
    }
    if (!staged) return;
    file.write(start, preamble);
    for (std::uint64_t done = 0; done < length; done += kGatheredBytes) {
      file.write(first + done, staged->read(done, std::min<std::uint64_t>(kGatheredBytes, length - done)));
    }
    file.sync();
    ::unlink(staged->name().c_str());
  }

  void abortTransactions() override {
    text_.clear();
    open_.reset();
    const std::filesystem::path prefix = output_->sidePath("staged");
    for (const auto& entry : std::filesystem::directory_iterator(folderOf(prefix))) {
      if (entry.path().filename().string().starts_with(prefix.filename().string())) std::filesystem::remove(entry);
    }
  }

 private:
  static constexpr std::int64_t kHandleVersion = 1;

  std::string preparedPath(std::int64_t txid) const { return output_->sidePath(text::cat("staged-", txid)); }
  void stage() {
    if (!open_) open_.emplace(output_->sidePath("staged"), O_WRONLY | O_CREAT | O_TRUNC);
    open_->write(std::nullopt, text_);
    text_.clear();
  }

  FileSink::Settings settings_;
  std::optional<RecordWriter> writer_;
  std::optional<OutputFile> output_;
  std::optional<OpenFile> open_;
  std::string text_;
};

RowMakerFactory rowsOfFile(const FileSink::Settings& settings) {
  return [settings](const Config& /*conf*/, TopologyContext& context) {
    return [writer = RecordWriter(settings, context)](const Tuple& input) mutable {
      std::string discarded;
      writer.append(input, discarded);
      return writer.valuesIn(input);
    };
  };
}

}  // namespace

std::unique_ptr<IRichBolt> adapt(std::unique_ptr<FileSink> sink) {
  const FileSink::Settings& settings = sink->settings();
  const auto atLeastOnce = [settings]() -> std::unique_ptr<IRichBolt> {
    if (OutputFile::isStream(settings.path)) return std::make_unique<StreamSink>(settings);
    return std::make_unique<AppendingSink>(settings);
  };
  const auto check = [path = settings.path](const Config& conf) -> std::string {
    if (!isExactlyOnce(conf) || !OutputFile::isStream(path)) return "";
    return text::cat("exactly once needs a regular file, since what was written to ", text::quote(path),
                     " cannot be checked after a crash");
  };
  return sinkOf({.atLeastOnce = atLeastOnce,
                 .exactlyOnce = [settings] { return std::make_unique<StagingSink>(settings); },
                 .check = check,
                 .rows = rowsOfFile(settings)});
}

}  // namespace teacup::connectors
