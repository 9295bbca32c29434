#pragma once

#include "tests/support/support.hpp"

/// A topology with a component of each kind, whose calls wait in each way, and a record of what came through it.
namespace teacup::tests::every_kind {

constexpr int kLines = 40, kWordsInALine = 4, kBatches = 4;

/// It outlives the tasks, as a queue, a log or a database would.
struct Record {
  std::mutex mutex;
  std::set<std::int64_t> acked;
  /// How often each value has reached each component.
  std::map<std::string, std::map<Value, int>> seen;
  std::set<Values> batchTotals;
  int prepares = 0, cleanups = 0;
  /// Those of the calls that are in awaitWake.
  std::vector<TaskWaker> sleepers;
  const std::shared_ptr<StateProvider> state = memoryStateProvider();
};

struct Shape {
  /// Between two lines, and the length of each other wait.
  Duration pause;
  /// Whether a cleanup also waits for a wake that never comes.
  bool cleanupsHang;
  bool withChild;
};

TopologyBuilder build(Record& record, const Shape& shape);

}  // namespace teacup::tests::every_kind
