#pragma once

#include <teacup/values/value.hpp>

#include <functional>
#include <optional>

namespace teacup {

/// Names the task that a state belongs to. The index, unlike the task id, stays the same when other components come
/// and go.
struct StateOwner {
  std::string component;
  /// The tasks of a component are counted from 0.
  int taskIndex;
  auto operator<=>(const StateOwner&) const = default;
};

/// Says what has become of one entry.
struct StateChange {
  Value key;
  /// It is empty if the entry was removed.
  std::optional<Value> value;
};
/// Holds the changes of one checkpoint.
using StateChanges = std::map<StateOwner, std::vector<StateChange>>;

/// Keeps the committed state of one topology. It is never called twice at once. What it throws fails the topology.
class StateProvider {
 public:
  /// Maps each stateful component to its number of tasks.
  using Shape = std::map<std::string, int>;
  /// Describes a stored checkpoint.
  struct Commit {
    /// Checkpoints are numbered from 0, and -1 means that there has been none.
    std::int64_t txid = -1;
    /// The checkpoint's state belongs to these tasks.
    Shape shape = {};
  };

  /// Says from where a provider's state can be opened.
  enum class Reach { Process, Machine, Cluster };

  virtual ~StateProvider() = default;
  /// On Apache Storm, one worker opens it for all, and that worker may start again on any machine.
  virtual Reach reach() const { return Reach::Cluster; }
  /// Returns whether it writes to a real file or server. The test kit then keeps the state in memory in its place.
  virtual bool isDurable() const { return false; }
  /// Returns the last commit. It should refuse a second user for as long as it is open.
  virtual Commit open() = 0;
  /// Called when the provider's last user has stopped. The provider may be opened again.
  virtual void close() {}
  /// Gives `add` each of the owner's entries, as of the last commit.
  virtual void load(const StateOwner& owner, const std::function<void(Value key, Value value)>& add) = 0;
  /// Stores the checkpoint atomically: either all of the changes, or none.
  virtual void commit(const Commit& commit, const StateChanges& changes) = 0;
};

/// Returns a provider that keeps the state in memory, for as long as it lives.
std::shared_ptr<StateProvider> memoryStateProvider();
/// Returns a provider that keeps the state in one file. The file is made if it is missing. While it is open,
/// no other job can write it.
std::shared_ptr<StateProvider> sqliteStateProvider(std::string path);

}  // namespace teacup
