#include "sink/staging_sink.hpp"

#include <teacup/text.hpp>

#include <fcntl.h>

#include "sink/file_marks.hpp"
#include "sink/output_file.hpp"
#include "sink/record_writer.hpp"

namespace teacup::connectors {
namespace {

/// A transaction is a hidden file. Its commit copies that to a fixed place at the output's end, which may be done
/// again, and then deletes it.
class StagingSink final : public StagedSink {
 public:
  explicit StagingSink(FileSink::Settings settings) : settings_(std::move(settings)) {}

  void open(const Config& /*conf*/, TopologyContext& context, Slot slot, const OutputCheck& check) override {
    check_ = &check;
    writer_.emplace(settings_, context);
    output_.emplace(OutputFile::pathFor(settings_.path, slot.index, static_cast<std::size_t>(slot.tasks)));
    marks_.emplace(settings_.path, check);
  }
  void write(const Tuple& input) override {
    writer_->append(input, text_);
    if (text_.size() >= kGatheredBytes) stage();
  }

  Value prepare(std::int64_t txid) override {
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

  Receipt commit(const Value& handle) override {
    const ValueList& parts = partsOfHandle(handle, kHandleVersion, "a file sink");
    const std::int64_t txid = parts.at(1).asLong();
    const std::string_view preamble = parts.at(3).asString();
    const auto start = static_cast<std::uint64_t>(parts.at(2).asLong());
    const auto length = static_cast<std::uint64_t>(parts.at(4).asLong());
    const std::uint64_t first = start + preamble.size();
    const OpenFile& file = output_->file();
    const std::optional<OpenFile> staged = OpenFile::ifPresent(preparedPath(txid), O_RDONLY);
    if (file.status().size < (staged ? start : first + length) || (staged && staged->status().size != length)) {
      check_->refuse("the file " + text::quote(file.name()),
                     "or what was staged beside it was removed or cut while a commit was owed");
      return {};
    }
    if (!staged) return marks_->receiptFor(file, first + length);
    file.write(start, preamble);
    for (std::uint64_t done = 0; done < length; done += kGatheredBytes) {
      file.write(first + done, staged->read(done, std::min<std::uint64_t>(kGatheredBytes, length - done)));
    }
    file.sync();
    Receipt receipt = marks_->receiptFor(file, first + length);
    marks_->stamp(receipt, txid);
    ::unlink(staged->name().c_str());
    return receipt;
  }

  bool verify(const Receipt& receipt) override { return marks_->verify(receipt); }

  // The stamps are checked this late because a receipt that does not match says more. Nothing has been dropped yet.
  void abort() override {
    marks_->checkStamps();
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
  const OutputCheck* check_ = nullptr;
  std::optional<FileMarks> marks_;
  std::optional<OpenFile> open_;
  std::string text_;
};

}  // namespace

std::unique_ptr<StagedSink> stagingSink(const FileSink::Settings& settings) {
  return std::make_unique<StagingSink>(settings);
}

}  // namespace teacup::connectors
