#pragma once

#include <teacup/components/component.hpp>

namespace teacup {

/// The input of a column bolt: one or more tuples from one task, on one stream and in the same trees, in their
/// order, as a column of values for each field. It is valid during the call that gets it. A wrong index or name
/// throws teacup::Error.
class ColumnRun {
 public:
  /// Only implementers of kinds of bolt construct one.
  explicit ColumnRun(const Tuple& input) : input_(input) {}

  /// Returns the number of tuples.
  std::size_t size() const { return input_.data().rows; }
  const Fields& getFields() const { return input_.getFields(); }
  std::span<const Value> getColumn(std::size_t index) const;
  std::span<const Value> getColumnByField(std::string_view field) const {
    return getColumn(input_.fieldIndex(field));
  }

  const std::string& getSourceComponent() const { return input_.getSourceComponent(); }
  const std::string& getSourceStreamId() const { return input_.getSourceStreamId(); }
  int getSourceTask() const { return input_.getSourceTask(); }
  /// Returns whether it is a tick, which comes as a run of its own.
  bool isTick() const { return input_.isTick(); }

 private:
  const Tuple& input_;
};

/// A basic bolt that takes many tuples in each call, as columns. What it emits is anchored to the whole run, which
/// is acked when the call returns. Throwing FailedException fails the whole run.
///
/// Where a run ends depends on the schedule, so the bolt's final results should not depend on it.
class BaseColumnBolt : public IComponent {
 public:
  /// Is called before any tuple. Both arguments outlive the bolt.
  virtual void prepare(const Config& /*conf*/, TopologyContext& /*context*/) {}
  /// Is called for each run. `collector` is valid during the call.
  virtual void execute(const ColumnRun& input, BasicOutputCollector& collector) = 0;
  /// Is called when the task stops, unless the task is killed.
  virtual void cleanup() {}
};

/// The builder calls this to make a rich bolt of a column bolt.
std::unique_ptr<IRichBolt> adapt(std::unique_ptr<BaseColumnBolt> bolt);

}  // namespace teacup
