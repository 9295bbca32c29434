#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// A sink whose output becomes visible with each checkpoint. It writes into a transaction of its own store, which
/// it makes durable in the first phase and visible in the second. Its inputs are acked for it.
class BaseTwoPhaseCommitBolt : public IComponent {
 public:
  /// Called before any other method. Both arguments outlive the bolt.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/) {}
  /// Writes into the open transaction.
  virtual void execute(const Tuple& input) = 0;
  /// Ends that transaction, so that it would survive a crash, and returns what commitTransaction() needs to find
  /// it: or null if there is nothing to commit. The next may be written to before that call. An id is used again
  /// only after abortTransactions().
  virtual Value prepareTransaction(std::int64_t txid) = 0;
  /// Called once the checkpoint is stored. After a crash it is called again, on a new instance, and must then do
  /// nothing if it had already succeeded.
  virtual void commitTransaction(const Value& handle) = 0;
  /// Drops all that this task, in any of its starts, has written and not committed. It is called at each start,
  /// after any commit that was owed, and at each rollback.
  virtual void abortTransactions() = 0;
  /// Called when the task stops, unless it is killed.
  virtual void cleanup() {}
};

/// TopologyBuilder calls this to run the bolt as a rich bolt.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<BaseTwoPhaseCommitBolt> bolt);

}  // namespace teacup
