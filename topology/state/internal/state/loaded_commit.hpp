#pragma once

#include <teacup/values/value.hpp>

#include <optional>

namespace teacup {

/// A connector leaves this with what it commits outside, so that a later start can tell which state that belongs
/// to.
struct StateStamp {
  /// Returns nothing for a value that toValue() has not made.
  static std::optional<StateStamp> of(const Value& stored);
  Value toValue() const { return Value::list({identity, topology, address, txid}); }
  /// Names the job that has left the stamp, for a message.
  std::string describeWriter() const;

  /// A state draws this when it begins, and keeps it when it is moved or backed up. It is "" for a state that has
  /// no address, which leaves no stamps, since no later run could be sent to it.
  std::string identity = {};
  std::string topology = {};
  /// This is StateStore::address().
  std::string address = {};
  std::int64_t txid = -1;
};

/// Says what a job is to do about a position that its source has kept for another state.
enum class OldPositions { Refuse, Ignore, Follow };

/// What a task learns about the commit that it has loaded.
struct LoadedCommit : StateStamp {
  static LoadedCommit ofMessage(const Value& sent);
  Value toMessage() const;

  /// The program has not named the state's file.
  bool isByDefault = false;
  /// The user has said that the job may go on with its outputs as they are.
  bool acceptsOutputs = false;
  OldPositions oldPositions = OldPositions::Refuse;
  /// Some component's number of tasks has changed since the checkpoint was taken.
  bool isRescaled = false;
  /// Each of these is 0, unless that table's keys must be checked: see InputGroups::requireOwn().
  int userTasksBeforeGuess = 0;
  int runtimeTasksBeforeGuess = 0;
};

}  // namespace teacup
