#include "spout/input_list.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <fcntl.h>

#include <set>

#include "services/operator_runtime.hpp"
#include "spout/input_rescaling.hpp"
#include "spout/mended_file.hpp"
#include "spout/patterns.hpp"

namespace teacup::connectors {
namespace {

namespace fs = std::filesystem;
constexpr std::string_view kFormatKey = "format";
constexpr std::int64_t kFormatVersion = 1;
/// A writer may go on appending to a file for this long after it was rotated.
constexpr std::chrono::seconds kRotationGrace{5};
/// Of more files than this, none is kept open.
constexpr std::size_t kMostHeld = 256;

bool isCompressed(std::string_view path) {
  return path.ends_with(".gz") || path.ends_with(".xz") || path.ends_with(".zst") || path.ends_with(".bz2");
}

}  // namespace

InputList::InputList(const FileSpout::Settings& settings, KeyValueState& state, const Config& conf,
                     TopologyContext& context)
    : settings_(settings), state_(state), conf_(conf), context_(context) {
  if (state.size() != 0 && state.get(kFormatKey) != Value(kFormatVersion)) {
    throw Error("its state is not that of a file spout of this Teacup: discard it with `teacup state drop`");
  }
  state.put(kFormatKey, kFormatVersion);
  state.forEach([this](const Value& key, const Value& stored) {
    if (key.is(Value::Type::Long)) inputs_.emplace(key.asLong(), Input::of(key.asLong(), stored));
  });
  if (!inputs_.empty()) nextKey_ = inputs_.rbegin()->first + 1;
  scan();
  isFirstScan_ = false;
  for (auto& [key, input] : inputs_) settleUnknownTurns(input);
}

void InputList::warnOnce(const std::string& warning) {
  constexpr std::size_t kMostRemembered = 1000;
  if (context_.getThisTaskIndex() != 0) return;
  // Each file has warnings of its own, and a spout that follows meets new files without end.
  if (rememberedWarnings_ == kMostRemembered) {
    warnings_ = WarnOnce();
    rememberedWarnings_ = 0;
  }
  if (!warnings_.isFirst(warning)) return;
  ++rememberedWarnings_;
  context_.log(LogLevel::Warn, warning);
}

Input& InputList::add(const std::string& path) {
  const std::int64_t key = nextKey_;
  ++nextKey_;
  Input& input = inputs_.emplace(key, Input{key, path}).first->second;
  input.needsSaving = true;
  return input;
}

void InputList::forget(std::int64_t key) {
  state_.remove(key);
  inputs_.erase(key);
}

void InputList::save() {
  for (auto& [key, input] : inputs_) {
    if (!input.needsSaving) continue;
    input.needsSaving = false;
    state_.put(key, input.toValue());
  }
}

bool InputList::isWanted(const std::string& path) const {
  return std::ranges::any_of(settings_.patterns,
                             [&](const std::string& pattern) { return matches(pattern, path); });
}

void InputList::expand(const std::string& pattern, std::vector<Listed>& files) {
  if (isPipe(pattern)) {
    addPipe(pattern);
    return;
  }
  const std::vector<FoundFile> found = filesMatching(pattern, !settings_.follows);
  if (found.empty() && isFirstScan_) warnOnce(text::cat("waits for ", text::quote(pattern), " to appear"));
  for (const auto& [path, status] : found) {
    if (settings_.follows && path != pattern && isCompressed(path)) {
      warnOnce(text::cat("passes over ", text::quote(path), ", which is compressed"));
    } else {
      files.push_back({path, status});
    }
  }
}

std::vector<InputList::Listed> InputList::list() {
  std::vector<Listed> files;
  for (const std::string& pattern : settings_.patterns) expand(pattern, files);
  std::set<std::pair<FileIdentity, std::int64_t>> distinct;  // A file may match twice.
  std::erase_if(files, [&](const Listed& file) {
    return !distinct.emplace(file.status.identity, file.status.modified).second;
  });
  // A rotated file comes before the one that has its old name.
  if (settings_.follows) {
    std::ranges::stable_sort(files, {}, [](const Listed& file) { return file.status.modified; });
  }
  return files;
}

void InputList::addPipe(const std::string& path) {
  if (!isFirstScan_) return;
  const auto stored = std::ranges::find(inputs_, path, [](const auto& entry) { return entry.second.path; });
  Input& input = stored != inputs_.end() ? stored->second : add(path);
  input.spool = context_.shared<PipeSpool>(text::cat(context_.getThisComponentId(), " reads ", path));
  input.spool->open(path, context_.getComponentTasks(context_.getThisComponentId()).size());
  input.file = input.spool->file();
  input.awaitsProof = input.position.offset != 0;
}

bool InputList::pump(Input& input) {
  if (input.isWhole) return false;
  // A simulated clock would run on without the pipe.
  const PipeSpool::Extent extent = input.spool->extendPast(input.spooled, context_.runtime().isSimulated());
  const bool hasGrown = input.spooled != extent.size;
  input.spooled = extent.size;
  input.isWhole = extent.isWhole;
  if (input.awaitsProof) {
    const bool beginsAlike = input.position.head.starts_with(input.file->read(0, input.position.head.size()));
    if (beginsAlike && !extent.isWhole && extent.size < input.position.offset) return false;
    input.awaitsProof = false;
    if (!input.position.isIn(*input.file)) {
      input.position = {};
      input.earlierTurns.clear();
    } else if (context_.runtime().starts() <= 1) {
      warnOnce(text::cat(input.file->name(), " repeats the input of an earlier run, so it goes on at line ",
                         input.position.line));
    }
  }
  return hasGrown || extent.isWhole;
}

// Makes that file the input's, if the input's position is in it.
bool InputList::claim(Input& input, const std::string& path, const FileStatus& status) {
  const bool isSame = input.identity == status.identity;
  if (!isSame || !input.seen || input.seen->size != status.size || input.seen->modified != status.modified) {
    std::shared_ptr<const OpenFile> file = isSame ? input.file : nullptr;
    if (!file) {
      std::optional<OpenFile> opened = OpenFile::ifPresent(path, O_RDONLY);
      if (!opened || opened->status().identity != status.identity) return isSame;  // The next scan will tell.
      file = std::make_shared<const OpenFile>(std::move(*opened));
    }
    if (!input.position.isIn(*file)) return false;
    if (!isSame || input.position.offset == 0) input.layout.reset();
    const bool isHeld = settings_.follows && (inputs_.size() <= kMostHeld || (isSame && input.file));
    input.file = isHeld ? file : nullptr;
    input.seen = status;
    input.changedAt = context_.now();
    input.hasMore = true;
    input.isWhole = !settings_.follows;
  }
  if (!isSame || input.path != path) input.needsSaving = true;
  input.identity = status.identity;
  if (input.path != path) {
    input.wasRenamed = true;
    input.changedAt = context_.now();
    if (isWanted(path) || !input.file) input.path = path;
  }
  return true;
}

bool InputList::claimListed(Input& input, Listed& file) {
  if (file.isClaimed || !claim(input, file.path, file.status)) return false;
  file.isClaimed = true;
  input.isListed = true;
  return true;
}

// Looks for a followed file that has lost its name.
bool InputList::keepFollowing(Input& input) {
  if (!input.file && !isWanted(input.path) && !input.seen) return false;
  if (input.wasRenamed && input.file) return claim(input, input.path, input.file->status());
  for (const auto& [path, status] : neighboursOf(input.path)) {
    if (status.identity == input.identity) return claim(input, path, status);
  }
  return false;
}

// Looks for the copy of a followed file that was copied, and then emptied.
bool InputList::findCopy(Input& input, std::vector<Listed>& listed) {
  if (input.position.offset == 0) return false;
  const std::string stem = fs::path(input.path).stem();
  for (const auto& [path, status] : neighboursOf(input.path)) {
    const auto known = std::ranges::find(listed, path, &Listed::path);
    if (path == input.path || !fs::path(path).filename().string().starts_with(stem)) continue;
    const bool isListed = known != listed.end();
    if (isListed && known->isClaimed) continue;
    if (!claim(input, path, status)) continue;
    if (isListed) {
      known->isClaimed = true;
      input.isListed = true;
    }
    return true;
  }
  return false;
}

void InputList::scan() {
  std::vector<Listed> listed = list();
  std::multimap<FileIdentity, Listed*> byIdentity;
  std::map<std::string_view, Listed*> byPath;
  for (Listed& file : listed) {
    byIdentity.emplace(file.status.identity, &file);
    byPath[file.path] = &file;
  }

  std::vector<Input*> unmatched;
  for (auto& [key, input] : inputs_) {
    if (input.spool) continue;
    input.isListed = false;
    const auto [first, last] = byIdentity.equal_range(input.identity);
    for (auto same = first; same != last; ++same) {
      if (claimListed(input, *same->second)) break;
    }
    if (!input.isListed) unmatched.push_back(&input);
  }
  for (Input* input : unmatched) {
    const bool isRewritten = byIdentity.contains(input->identity);
    if (settings_.follows && (isRewritten ? findCopy(*input, listed) : keepFollowing(*input))) continue;
    const auto namesake = byPath.find(input->path);
    // The file of that name may have been edited past the position, or restored.
    if (namesake != byPath.end() && claimListed(*input, *namesake->second)) continue;
    if (isFirstScan_ && namesake != byPath.end() && !namesake->second->isClaimed) {
      if (auto mended = positionInMendedFile(*input, settings_, conf_, context_)) {
        input->position = std::move(*mended);
      }
      const bool isClaimed = claimListed(*input, *namesake->second);
      input->needsSaving = isClaimed;
      if (isClaimed) continue;
    }
    if (settings_.follows && !isRewritten && input->file && claim(*input, input->path, input->file->status())) {
      input->wasRenamed = true;  // The file was deleted, but it is still open.
      continue;
    }
    if (namesake == byPath.end() && !(settings_.follows && (input->seen || isWanted(input->path)))) continue;
    if (input->position.offset != 0 || input->hasMore) {
      warnOnce(text::cat(
          "the file ", text::quote(input->path), " that it had read up to line ", input->position.line,
          namesake == byPath.end() ? " is gone" : " has given way to another, which it reads from the start"));
    }
    forget(input->key);
  }
  addNew(listed);
  if (settings_.follows) finishRotated();
}

// A rotated file that has stopped growing is read to its end, and then forgotten.
void InputList::finishRotated() {
  for (auto at = inputs_.begin(); at != inputs_.end();) {
    Input& input = at->second;
    ++at;
    if (!input.wasRenamed || context_.now() - input.changedAt < kRotationGrace) continue;
    if (!input.isWhole) input.hasMore = true;
    input.isWhole = true;
    if (!input.hasMore && !input.isListed) forget(input.key);
  }
}

// The copy of a file that is about to be emptied is no new input.
bool InputList::mayBeCopyInProgress(const Listed& file) {
  if (isFirstScan_) return false;
  const bool extendsName = std::ranges::any_of(inputs_, [&](const auto& entry) {
    return entry.second.isListed && file.path != entry.second.path && file.path.starts_with(entry.second.path);
  });
  const TimePoint now = context_.now();
  if (extendsName) {
    const TimePoint since = copiesSince_.try_emplace(file.status.identity, now).first->second;
    if (now - since < kRotationGrace) return true;
  }
  copiesSince_.erase(file.status.identity);
  return false;
}

void InputList::addNew(const std::vector<Listed>& listed) {
  for (const Listed& file : listed) {
    if (file.isClaimed || mayBeCopyInProgress(file)) continue;
    Input& input = add(file.path);
    input.identity = file.status.identity;
    input.isListed = claim(input, file.path, file.status);
  }
}

bool InputList::open(Input& input) {
  if (input.file) return true;
  std::optional<OpenFile> opened =
      settings_.follows ? OpenFile::ifPresent(input.path, O_RDONLY) : OpenFile(input.path, O_RDONLY);
  if (!opened || (settings_.follows && opened->status().identity != input.identity)) return false;
  input.file = std::make_shared<const OpenFile>(std::move(*opened));
  return true;
}

void InputList::close(Input& input) const {
  if (!input.spool && (!settings_.follows || inputs_.size() > kMostHeld)) input.file.reset();
}

}  // namespace teacup::connectors
