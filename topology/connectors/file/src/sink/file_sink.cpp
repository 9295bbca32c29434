#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>

#include <mutex>

#include "shared_if_local.hpp"
#include "sink/output_file.hpp"
#include "sink/record_writer.hpp"
#include "sink/staging_sink.hpp"
#include "state/guarantee.hpp"
#include "state/state_location.hpp"

namespace teacup::connectors {
namespace {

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
    const std::size_t tasks = context.getComponentTasks(context.getThisComponentId()).size();
    output_.emplace(OutputFile::pathFor(path, context.getThisTaskIndex(), tasks));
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
  return sinkOf(
      {.atLeastOnce = atLeastOnce,
       .exactlyOnce = [settings] { return stagingSink(settings); },
       .content = "the commits of a file sink",
       .output = {settings.path, OutputFile::isStream(settings.path) ? "" : hiddenBeside(settings.path, "state")},
       .check = check,
       .rows = rowsOfFile(settings)});
}

}  // namespace teacup::connectors
