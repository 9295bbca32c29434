#include "sink/file_marks.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <fcntl.h>

#include "state/state_location.hpp"

namespace teacup::connectors {
namespace {

// A receipt has the file's name. Its proof is [the name that the sink was given, the length, the last bytes].
// A stamp is the CBOR of [version, the StateStamp, the receipt's name, its proof].
constexpr std::int64_t kStampVersion = 1;

Bytes bytesBefore(const OpenFile& file, std::uint64_t end) {
  constexpr std::uint64_t kSample = 256;
  const std::uint64_t length = std::min(end, kSample);
  const std::string sample = file.read(end - length, length);
  return {sample.begin(), sample.end()};
}

}  // namespace

FileMarks::FileMarks(const std::string& path, const OutputCheck& check)
    : folder_(folderOf(path)),
      name_(std::filesystem::path(path).filename()),
      stampPrefix_(hiddenBeside(path, "stamp-")),
      check_(check) {}

StagedSink::Receipt FileMarks::receiptFor(const OpenFile& file, std::uint64_t length) const {
  return {std::filesystem::path(file.name()).filename(), Value::list({name_, length, bytesBefore(file, length)})};
}

FileMarks::Match FileMarks::compare(const StagedSink::Receipt& receipt) const {
  const std::optional<OpenFile> file = OpenFile::ifPresent(folder_ / receipt.name, O_RDONLY);
  if (!file || file->status().size == 0) return Match::Gone;
  const ValueList& proof = receipt.proof.asList();
  const auto length = static_cast<std::uint64_t>(proof.at(1).asLong());
  if (Value(bytesBefore(*file, length)) != proof.at(2)) return Match::Other;
  return file->status().size == length ? Match::Same : Match::Longer;
}

std::string FileMarks::outputOf(const StagedSink::Receipt& receipt) const {
  return "the file " + text::quote((folder_ / receipt.name).string());
}

bool FileMarks::verify(const StagedSink::Receipt& receipt) const {
  const ValueList& proof = receipt.proof.asList();
  if (proof.at(0) != Value(name_)) return false;  // The sink has been given another file since.
  const Match match = compare(receipt);
  const std::string known = text::cat("the ", proof.at(1).asLong(), " bytes that the state knows of");
  if (match == Match::Gone) check_.noteGone(outputOf(receipt));
  if (match == Match::Longer)
    check_.refuse(outputOf(receipt), text::cat("goes on after ", known, ", so rows may be written twice"));
  if (match == Match::Other)
    check_.refuse(outputOf(receipt), text::cat("does not start with ", known, ", so rows may be missing"));
  return match == Match::Same;
}

// A stamp is not synced. If a power cut loses one, the receipt still guards its file.
void FileMarks::stamp(const StagedSink::Receipt& receipt, std::int64_t txid) const {
  if (!check_.usesStamps()) return;
  const Bytes stamp =
      toCbor(Value::list({kStampVersion, check_.stampAt(txid).toValue(), receipt.name, receipt.proof}));
  const OpenFile file(stampPrefix_.string() + receipt.name, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(0, {reinterpret_cast<const char*>(stamp.data()), stamp.size()});
}

void FileMarks::checkStamps() const {
  if (!check_.usesStamps()) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const bool isStamp = entry.path().filename().string().starts_with(stampPrefix_.filename().string());
    if (isStamp && !isStampCurrent(entry.path())) ::unlink(entry.path().c_str());
  }
}

// An output may be put back without its stamp, so a stamp counts only while its file holds what it tells of.
bool FileMarks::isStampCurrent(const std::string& path) const {
  const std::optional<OpenFile> file = OpenFile::ifPresent(path, O_RDONLY);
  if (!file) return true;
  const std::string bytes = file->read(0, file->status().size);
  ValueList stamp;
  try {
    stamp = parseCbor({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}).asList();
  } catch (const Error&) {  // Another task is writing it, or a kill has cut it short.
    return true;
  }
  const StagedSink::Receipt receipt{std::string(stamp.at(2).asString()), stamp.at(3)};
  const Match match = compare(receipt);
  if (match != Match::Same && match != Match::Longer) return false;
  return check_.knowsStamp(StateStamp::of(stamp[1]).value(), outputOf(receipt));
}

}  // namespace teacup::connectors
