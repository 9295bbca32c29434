#include "definition.hpp"

#include <teacup/text.hpp>

#include <algorithm>
#include <iostream>
#include <set>

namespace teacup::flux {
namespace {

namespace fs = std::filesystem;

bool isSet(const DocumentNode& flag) { return !flag.isNull() && flag.expect(Value::Type::Bool).asBool(); }

// A resource is on Java's class path, whose root is taken to be a folder that the including file is in.
std::vector<fs::path> candidatePaths(const fs::path& file, bool isResource, const fs::path& from) {
  if (!isResource) return {file, from.parent_path() / file};
  std::vector<fs::path> candidates;
  fs::path folder = fs::absolute(from);
  while (folder.has_relative_path()) {
    folder = folder.parent_path();
    candidates.push_back(folder / file.relative_path());
  }
  return candidates;
}

}  // namespace

void warn(const std::string& warning) { std::cerr << "teacup warning: " + warning + '\n'; }

Definition::Definition(const std::string& path, Substitution& substitution) : substitution_(substitution) {
  add(path, true);
}

void Definition::add(const fs::path& path, bool overrides) {
  const Document& document = documents_.emplace_back(substitution_.parse(path));
  std::ranges::for_each(document.warnings, warn);
  const DocumentNode file(document);
  if (!file.value().is(Value::Type::Map)) file.refuse("must be a map, with spouts, bolts and streams");
  file.allowOnly(
      {"name", "config", "components", "includes", "spouts", "bolts", "streams", "workerHooks", "topologySource"});
  for (const auto& [key, setting] : {std::pair{"name", &name}, std::pair{"topologySource", &topologySource}}) {
    if (!file[key].isNull() && (overrides || !*setting)) *setting = file[key];
  }
  for (const auto& [key, node] : file["config"].entries()) {
    if (overrides || !config.contains(key)) config.insert_or_assign(key, node);
  }
  merge(file["components"], components, overrides);
  merge(file["spouts"], spouts, overrides);
  merge(file["bolts"], bolts, overrides);
  merge(file["workerHooks"], workerHooks, overrides);
  std::ranges::copy(file["streams"].items(), std::back_inserter(streams));
  std::error_code unknown;
  including_.push_back(fs::weakly_canonical(path, unknown));
  for (const DocumentNode& entry : file["includes"].items()) include(entry, path, overrides);
  including_.pop_back();
}

void Definition::include(const DocumentNode& entry, const fs::path& from, bool mayOverride) {
  constexpr std::size_t kMostFiles = 64;
  entry.allowOnly({"file", "resource", "override"});
  const DocumentNode file = entry["file"];
  const std::vector<fs::path> candidates = candidatePaths(file.string(), isSet(entry["resource"]), from);
  std::error_code unknown;
  const auto found = std::ranges::find_if(
      candidates, [&](const fs::path& candidate) { return fs::is_regular_file(candidate, unknown); });
  if (found == candidates.end()) {
    file.refuse(text::cat("names ", text::quote(file.string()), ", but there is no such file"));
  }
  if (std::ranges::count(including_, fs::weakly_canonical(*found, unknown)) != 0) {
    file.refuse("includes a file that includes this one");
  }
  if (documents_.size() == kMostFiles) file.refuse(text::cat("passes the limit of ", kMostFiles, " files"));
  add(*found, isSet(entry["override"]) && mayOverride);
}

void Definition::merge(const DocumentNode& list, Section& to, bool overrides) {
  std::set<std::string> own;
  for (const DocumentNode& node : list.items()) {
    const std::string id = node["id"].string();
    if (!own.insert(id).second) node["id"].refuse(text::cat("is ", text::quote(id), " for the second time"));
    if (!to.nodes.contains(id)) to.ids.push_back(id);
    if (overrides || !to.nodes.contains(id)) to.nodes.insert_or_assign(id, node);
  }
}

}  // namespace teacup::flux
