#pragma once

#include <teacup/groupings/grouping.hpp>

namespace teacup {

/// A grouping that hands out its choice in place of copying it. Every emit goes through one.
class TaskChooser : public CustomStreamGrouping {
 public:
  /// The result is valid until the next call.
  virtual std::span<const int> choose(ValuesView values) = 0;

  void chooseTasks(ValuesView values, std::vector<int>& chosen) final {
    for (const int task : choose(values)) chosen.push_back(task);
  }
};

/// Returns a prepared chooser for one sender. It refuses a custom grouping's choice of a task that `bolt` lacks.
std::unique_ptr<TaskChooser> makeChooser(const Grouping& grouping, const GroupingContext& context,
                                         const std::string& bolt);

}  // namespace teacup
