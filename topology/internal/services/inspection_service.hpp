#pragma once

#include <teacup/components/task_contents.hpp>

#include "services/operator_runtime.hpp"

namespace teacup::detail {

/// Takes the rows of a table from its first on, and keeps those of one page.
class PageOfRows {
 public:
  PageOfRows(ContentsTable& table, std::size_t first, std::size_t most)
      : table_(table), toSkip_(first), most_(most) {}

  /// Calls `makeRow` only for a row of the page. Returns false once no further row is needed.
  bool add(const std::function<ValueList()>& makeRow) {
    if (toSkip_ > 0) {
      --toSkip_;
    } else if (table_.rows.size() < most_) {
      table_.rows.push_back(makeRow());
    } else {
      table_.hasMore = true;
    }
    return !table_.hasMore;
  }

 private:
  ContentsTable& table_;
  std::size_t toSkip_;
  std::size_t most_;
};

/// Lets an operator tell the debugger, the dashboard and the test kit what it holds and does. Nothing that goes
/// through here may change the run.
class InspectionService {
 public:
  enum class Happening { StateChange, Firing, Timer, Watermark };
  /// It must only read. It is called between two calls of the component, or in a simulation while a call waits.
  using RowLister = std::function<void(PageOfRows& page)>;

  /// Returns whether the topology keeps explanations. If it does not, note() need not be called.
  virtual bool isExplained() const = 0;
  /// Adds an event to the explanations. The task is the subject that `sentence` lacks.
  virtual void note(Happening kind, std::string sentence) = 0;
  /// Offers a table, in place of any earlier one with that title.
  virtual void showTable(std::string title, std::vector<std::string> columns, RowLister list) = 0;

  virtual void countFiring() = 0;
  /// Counts a return to a checkpoint. `cause` is a clause, such as "a tuple has failed".
  virtual void noteRollback(std::string cause) = 0;
  /// Returns the count of the elements that have left one stage of a typed stream. Only the task may write to it.
  virtual std::atomic<std::uint64_t>& elementsOfStage(int number, std::string_view name) = 0;

 protected:
  ~InspectionService() = default;
};

/// Returns the sentence for a change of state. `value` is null for a removal.
std::string describeStateChange(const Value& key, const Value* value);

}  // namespace teacup::detail
