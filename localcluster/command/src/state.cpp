#include <teacup/config/keys.hpp>
#include <teacup/errors.hpp>
#include <teacup/state/maintenance.hpp>
#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include <filesystem>
#include <iostream>

#include "arguments.hpp"
#include "state/state_location.hpp"

namespace teacup::flux {
namespace {

bool isUrl(const std::string& address) { return address.find("://") != std::string::npos; }

std::shared_ptr<StateProvider> stateAt(const std::string& address) {
  if (!isUrl(address)) return sqliteStateProvider(address);
  if (address.find("prefix=") == std::string::npos)
    throw Error("add ?prefix=PREFIX to the URL; by default that is teacup:TOPOLOGY");
  return providerNamedIn(Config().put(keys::kStateProviderConfig, address));
}

/// Opening a file that is not there would make it, and so hide a mistyped name.
std::shared_ptr<StateProvider> existingStateAt(const std::string& address) {
  if (!isUrl(address) && !std::filesystem::exists(address)) throw Error("there is no file " + text::quote(address));
  return stateAt(address);
}

void printSummary(const StateSummary& summary) {
  std::vector<std::vector<std::string>> rows{{"component", "tasks", "entries", "bytes"}};
  std::string contents;
  for (const StateSummary::Component& component : summary.components) {
    rows.push_back(
        {component.id, text::cat(component.tasks), text::cat(component.entries), text::cat(component.bytes)});
    if (!component.content.empty())
      contents += text::cat(text::quote(component.id), " has ", component.content, ".\n");
  }
  std::cout << text::table(rows) << '\n' << contents;
  if (summary.checkpoint >= 0) std::cout << "The last checkpoint is number " << summary.checkpoint << ".\n";
}

void printEntry(const StateEntry& entry) {
  ValueMap line{{"component", entry.owner.component}, {"task", entry.owner.taskIndex}};
  if (entry.isRuntimes) line.emplace("runtime", true);
  if (entry.expiresAt) line.emplace("expires", *entry.expiresAt);
  // A key or a value may be nested as deeply as a Value can be, so neither is put into the map.
  std::string json = toLossyJson(std::move(line));
  json.pop_back();
  std::cout << json << ",\"key\":" << toLossyJson(entry.key) << ",\"value\":" << toLossyJson(entry.value) << "}\n";
}

void backUp(const std::string& state, const std::string& backup) {
  if (isUrl(backup)) throw Error("a backup is a file");
  if (std::filesystem::exists(backup)) throw Error(text::quote(backup) + " exists already");
  try {
    copyState(existingStateAt(state), stateAt(backup));
  } catch (const Error&) {
    std::error_code wasNotMade;
    std::filesystem::remove(backup, wasNotMade);
    throw;
  }
}

}  // namespace

int maintainState(const StateArguments& arguments) {
  const std::string& action = arguments.action;
  const std::string& state = arguments.state;
  if (action == "list") printSummary(summarizeState(existingStateAt(state)));
  if (action == "entries") forEachStateEntry(existingStateAt(state), arguments.component, printEntry);
  if (action == "backup") backUp(state, arguments.backup);
  if (action == "restore") copyState(existingStateAt(arguments.backup), stateAt(state));
  if (action == "rename") renameState(existingStateAt(state), arguments.component, arguments.newId);
  if (action == "drop") dropState(existingStateAt(state), arguments.component);
  if (action == "accept") acceptState(existingStateAt(state), arguments.component);
  if (action == "reset") {
    resetState(existingStateAt(state));
    std::cerr << "The next run starts from the beginning, and adds to its outputs unless you remove them.\n";
  }
  if (!std::cout.flush()) throw Error("cannot write to standard output");
  return 0;
}

}  // namespace teacup::flux
