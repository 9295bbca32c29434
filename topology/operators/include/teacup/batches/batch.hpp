#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// One attempt at one batch. It is the first value of each of the batch's tuples, as one integer.
struct BatchId {
  /// A batch that fails this often fails its topology.
  static constexpr std::int64_t kAttempts = 1 << 20;

  /// Batches are numbered from 0.
  std::int64_t number;
  /// The attempts at each batch are numbered from 0.
  std::int64_t attempt;

  /// Packs the id into the integer that a tuple of the batch begins with.
  operator Value() const { return number * kAttempts + attempt; }
  /// Unpacks the id from the first value of a tuple.
  static BatchId of(const Value& value) { return {value.asLong() / kAttempts, value.asLong() % kAttempts}; }
};

/// This collector anchors each emit by itself. Each emit must begin with the batch's id.
using BatchOutputCollector = BasicOutputCollector;

/// The source of numbered batches. One more instance than it has tasks is made: the coordinator, which alone is
/// asked hasBatch() and isReady(), and alone gets ack().
class IBatchSpout : public IComponent {
 public:
  /// Called before any other method. Both arguments outlive the spout.
  virtual void open(const Config& /*conf*/, TopologyContext& /*context*/) {}
  /// Called when the task stops.
  virtual void close() {}
  /// Returns false once the input is over.
  virtual bool hasBatch(std::int64_t number) = 0;
  /// Returns false to be asked again later.
  virtual bool isReady(std::int64_t /*number*/) { return true; }
  /// Emits this task's share. A replay must emit the same tuples.
  virtual void emitBatch(BatchId id, BatchOutputCollector& collector) = 0;
  /// Called when every task has finished the batch.
  virtual void ack(std::int64_t /*number*/) {}
};
/// This is Storm's name for the same class.
using BaseBatchSpout = IBatchSpout;

/// One instance serves one attempt at one batch in one task. Throwing FailedException has the batch replayed.
class IBatchBolt : public IComponent {
 public:
  /// Called before the batch's first tuple. `collector` lasts as long as the instance.
  virtual void prepare(const Config& conf, TopologyContext& context, BatchOutputCollector& collector,
                       BatchId id) = 0;
  /// Called for each of the batch's tuples.
  virtual void execute(const Tuple& input) = 0;
  /// Called after all of the batch's tuples from all upstream tasks, even if there were none.
  virtual void finishBatch() = 0;
};
/// This is Storm's name for the same class.
using BaseBatchBolt = IBatchBolt;

/// TopologyBuilder calls this to run the spout's tasks as rich bolts, which the coordinator feeds.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<IBatchSpout> spout);
/// A batch bolt is made anew for each batch, so its adapter takes the factory.
std::unique_ptr<IRichBolt> adapt(std::function<std::unique_ptr<IBatchBolt>()> makeBolt);

}  // namespace teacup
