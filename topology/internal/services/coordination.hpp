#pragma once

namespace teacup {

/// What a topology's wrappers need from every task in order to act together. It is chosen once, at submission, so
/// that the executors need not know which guarantee has asked for it.
struct Coordination {
  /// A tuple that is lost or doubled shows as a flaw in its receiver's input. That cuts a batch short at each
  /// injected fault, so it is off unless a wrapper reads the flaws.
  bool numbersRecords = false;
  /// A spout is opened as soon as its task starts, even while the topology is inactive.
  bool opensInactiveSpouts = false;
  /// The messages that bolts get are the wrappers' own, so their order among the inputs changes no result.
  bool boltMessagesAreBookkeeping = false;
};

}  // namespace teacup
