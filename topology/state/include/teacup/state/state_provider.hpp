#pragma once

#include <teacup/values/value.hpp>

#include <functional>
#include <optional>

namespace teacup {

/// Whose state it is. The index, unlike the task id, stays the same when other components come and go.
struct StateOwner {
  /// The component's id.
  std::string component;
  /// The task's place among that component's, from 0.
  int taskIndex;
  /// By component, and then by index.
  auto operator<=>(const StateOwner&) const = default;
};

/// What has become of one entry.
struct StateChange {
  /// The entry's.
  Value key;
  /// Empty for a removal.
  std::optional<Value> value;
};
/// Those of one checkpoint.
using StateChanges = std::map<StateOwner, std::vector<StateChange>>;

/// Keeps the committed state of one topology. It is never called twice at once. What it throws fails the topology.
class StateProvider {
 public:
  /// Stateful component → its number of tasks.
  using Shape = std::map<std::string, int>;
  /// What is known of a stored checkpoint.
  struct Commit {
    /// Its number, from 0.
    std::int64_t txid = -1;  // Before the first.
    /// The tasks that its state belongs to.
    Shape shape = {};
  };

  /// From where its state can be opened.
  enum class Reach { Process, Machine, Cluster };

  virtual ~StateProvider() = default;
  /// On Apache Storm, one worker opens it for all, and that worker may start again on any machine.
  virtual Reach reach() const { return Reach::Cluster; }
  /// Whether it writes to a real file or server. The test kit then keeps the state in memory in its place.
  virtual bool isDurable() const { return false; }
  /// Returns the last commit, with every component that has ever been in one.
  virtual Commit open() = 0;
  /// When its last user has stopped. It may be opened again.
  virtual void close() {}
  /// Gives `add` each of the owner's entries, as of the last commit.
  virtual void load(const StateOwner& owner, const std::function<void(Value key, Value value)>& add) = 0;
  /// Stores all of it or none of it.
  virtual void commit(const Commit& commit, const StateChanges& changes) = 0;
};

/// It keeps the state for as long as it lives.
std::shared_ptr<StateProvider> memoryStateProvider();
/// One file, which is made if it is missing, and locked while it is open.
std::shared_ptr<StateProvider> sqliteStateProvider(std::string path);

}  // namespace teacup
