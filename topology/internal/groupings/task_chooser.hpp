#pragma once

#include <teacup/groupings/grouping.hpp>
#include <teacup/values/columns.hpp>

namespace teacup {

/// One tuple of a run, and one task that gets it.
struct RowReceiver {
  std::uint32_t row;
  int task;
};

/// A grouping that hands out its choice in place of copying it. Every emit goes through one.
class TaskChooser : public CustomStreamGrouping {
 public:
  /// The result is valid until the next call.
  virtual std::span<const int> choose(ValuesView values) = 0;
  /// Replaces `chosen` with what choose() would give for each tuple in turn.
  virtual void chooseForRun(ColumnsView columns, std::vector<RowReceiver>& chosen) {
    chosen.clear();
    for (std::uint32_t row = 0; row < columns.size(); ++row) {
      const Values values = columns.row(row);
      for (const int task : choose(values)) chosen.push_back({row, task});
    }
  }

  void chooseTasks(ValuesView values, std::vector<int>& chosen) final {
    for (const int task : choose(values)) chosen.push_back(task);
  }
};

/// Returns a prepared chooser for one sender. It refuses a custom grouping's choice of a task that `bolt` lacks.
std::unique_ptr<TaskChooser> makeChooser(const Grouping& grouping, const GroupingContext& context,
                                         const std::string& bolt);

}  // namespace teacup
