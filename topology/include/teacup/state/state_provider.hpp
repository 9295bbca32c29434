#pragma once

#include <teacup/values/value.hpp>

#include <functional>
#include <optional>

namespace teacup {

/// Whose state it is. The index, unlike the task id, stays the same when other components come and go.
struct StateOwner {
  std::string component;
  int taskIndex;
  auto operator<=>(const StateOwner&) const = default;
};

struct StateChange {
  Value key;
  /// Empty for a removal.
  std::optional<Value> value;
};
using StateChanges = std::map<StateOwner, std::vector<StateChange>>;

/// Keeps the committed state of one topology. It is never called twice at once. What it throws fails the topology.
class StateProvider {
 public:
  /// Stateful component → its number of tasks.
  using Shape = std::map<std::string, int>;
  struct Commit {
    std::int64_t txid = -1;  // Before the first.
    Shape shape = {};
  };

  virtual ~StateProvider() = default;
  /// Returns the last commit, with every component that has ever been in one.
  virtual Commit open() = 0;
  virtual void close() {}
  virtual void load(const StateOwner& owner, const std::function<void(Value key, Value value)>& add) = 0;
  /// Stores all of it or none of it.
  virtual void commit(const Commit& commit, const StateChanges& changes) = 0;
};

std::shared_ptr<StateProvider> memoryStateProvider();
/// One file, which is made if it is missing, and locked while it is open.
std::shared_ptr<StateProvider> sqliteStateProvider(std::string path);

}  // namespace teacup
