#pragma once

#include <teacup/state/state_provider.hpp>

// What the command `teacup state` does, for any provider. Each function opens and closes the providers that it is
// given, and throws teacup::Error without having changed anything. Those that only read work while a job is
// running, if they are given a provider object of their own.
namespace teacup {

/// Describes a stored state.
struct StateSummary {
  struct Component {
    std::string id;
    int tasks = 0;
    std::size_t entries = 0;
    /// This is the size of the keys and values as they are stored.
    std::size_t bytes = 0;
    /// Says what the entries are, such as "windows of 1000 ms".
    std::string content = {};
  };

  /// This is the number of the last checkpoint, or -1.
  std::int64_t checkpoint = -1;
  std::vector<Component> components = {};
};

/// One stored entry, as forEachStateEntry() gives it.
struct StateEntry {
  StateOwner owner;
  /// Teacup keeps the entry for the component, as it does windows and timers.
  bool isRuntimes = false;
  Value key;
  Value value;
  /// The time is in milliseconds since 1970.
  std::optional<std::int64_t> expiresAt;
};

StateSummary summarizeState(const std::shared_ptr<StateProvider>& state);
/// Visits the entries of one component, or of all if `component` is "".
void forEachStateEntry(const std::shared_ptr<StateProvider>& state, const std::string& component,
                       const std::function<void(const StateEntry&)>& visit);
/// Replaces all that `to` holds with the last checkpoint of `from`. This both backs up and restores.
void copyState(const std::shared_ptr<StateProvider>& from, const std::shared_ptr<StateProvider>& to);

/// Gives a component's state to another id, which must have none.
void renameState(const std::shared_ptr<StateProvider>& state, const std::string& component, const std::string& to);
/// Discards a component's state.
void dropState(const std::shared_ptr<StateProvider>& state, const std::string& component);
/// Discards all state, so that the next run starts from the beginning. That run adds to its outputs as they are.
void resetState(const std::shared_ptr<StateProvider>& state);
/// Says that the component's state is still its own, although its grouping or its place in the program has changed.
/// If `component` is "", says that the job may go on with its outputs as they are, although rows may then be
/// doubled or missing.
void acceptState(const std::shared_ptr<StateProvider>& state, const std::string& component = "");

}  // namespace teacup
