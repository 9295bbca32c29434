#pragma once

#include "state/stored_entry.hpp"

namespace teacup {

/// A provider as Teacup itself uses it: it takes and gives entries in their encoded form. Teacup's own providers
/// are of this kind, and storeOf() makes one of any other.
class StateStore : public StateProvider {
 public:
  /// Opens the last commit for reading only. This works while a job is using the state, and creates nothing.
  virtual Commit openToRead() { return open(); }
  /// Returns the path or URL, without secrets, by which `teacup state` finds this state; or "" if it cannot.
  virtual std::string address() const { return ""; }
  /// Returns at least the owners that have entries.
  virtual std::vector<StateOwner> owners() = 0;
  virtual void scan(const StateOwner& owner, const EntryVisitor& visit) = 0;
  /// Stores all of the changes or none. The commit's shape replaces the stored one.
  virtual void store(const Commit& commit, const StoreChanges& changes) = 0;

  void load(const StateOwner& owner, const std::function<void(Value key, Value value)>& add) final;
  void commit(const Commit& commit, const StateChanges& changes) final;
};

/// The result shares `provider`.
std::shared_ptr<StateStore> storeOf(const std::shared_ptr<StateProvider>& provider);

/// Keeps a store open for as long as it lives.
class OpenStore {
 public:
  enum class Mode { Read, Write };

  OpenStore(const std::shared_ptr<StateProvider>& provider, Mode mode);
  OpenStore(const OpenStore&) = delete;
  OpenStore& operator=(const OpenStore&) = delete;
  ~OpenStore();

  StateStore& operator*() const { return *store_; }
  StateStore* operator->() const { return store_.get(); }
  const StateProvider::Commit& last() const { return last_; }

 private:
  std::shared_ptr<StateStore> store_;
  StateProvider::Commit last_;
};

/// What Teacup's operators store for a task, such as windows and timers, has an owner with this prefix.
inline constexpr std::string_view kRuntimePrefix = "$runtime:";
inline StateOwner runtimeOwner(const StateOwner& task) {
  return {std::string(kRuntimePrefix) + task.component, task.taskIndex};
}

}  // namespace teacup
