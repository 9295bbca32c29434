#include "spout/patterns.hpp"

#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <cstring>

namespace teacup::connectors {
namespace {

std::vector<FoundFile> regularAmong(const std::vector<std::string>& paths) {
  std::vector<FoundFile> files;
  for (const std::string& path : paths) {
    if (const auto status = FileStatus::of(path); status && status->kind == FileStatus::Kind::Regular) {
      files.push_back({path, *status});
    }
  }
  return files;
}

std::vector<std::string> globbed(const std::string& pattern) {
  glob_t found{};
  ::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::ranges::sort(paths, [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

}  // namespace

bool isPipe(const std::string& pattern) {
  const std::optional<FileStatus> status = FileStatus::of(pattern);
  return pattern == "-" || (status && status->kind == FileStatus::Kind::Stream);
}

std::vector<FoundFile> filesMatching(const std::string& pattern, bool isNeeded) {
  const std::optional<FileStatus> literal = FileStatus::of(pattern);
  const std::string cause = std::generic_category().message(errno);
  const std::string name = text::quote(pattern);
  if (literal && literal->kind == FileStatus::Kind::Folder) {
    throw Error(text::cat(name, " is a folder; for its files, give ",
                          text::quote((std::filesystem::path(pattern) / "*").string())));
  }
  std::vector<FoundFile> files = regularAmong(literal ? std::vector{pattern} : globbed(pattern));
  if (!files.empty() || !isNeeded) return files;
  const bool isGlob = pattern.find_first_of("*?[") != std::string::npos;
  throw Error(isGlob ? "no file matches " + name : text::cat("cannot read ", name, ": ", cause));
}

bool matches(const std::string& pattern, const std::string& path) {
  return pattern == path || ::fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME) == 0;
}

std::vector<FoundFile> neighboursOf(const std::string& path) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator at(folderOf(path), error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    paths.push_back(fs::path(path).replace_filename(at->path().filename()));
  }
  std::vector<FoundFile> files = regularAmong(paths);
  std::ranges::sort(files, std::greater(), [](const FoundFile& file) { return file.status.modified; });
  return files;
}

}  // namespace teacup::connectors
