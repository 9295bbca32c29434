#pragma once

#include "host/host_driver.hpp"
#include "services/inspection_service.hpp"
#include "tracing/observer.hpp"
#include "tracing/task_report.hpp"

namespace teacup {

/// Passes what a task's operators say about themselves on to its report and its observer, and keeps their tables.
class TaskInspector final : public detail::InspectionService {
 public:
  TaskInspector(HostDriver& driver, TaskReport& report, Observer& observer)
      : driver_(driver), report_(report), observer_(observer) {}

  bool isExplained() const override { return observer_.hasJournal(); }
  void note(Happening kind, std::string sentence) override;
  void showTable(std::string title, std::vector<std::string> columns, RowLister list) override;
  void countFiring() override { report_.firings.add(1); }
  void noteRollback(std::string cause) override;
  std::atomic<std::uint64_t>& elementsOfStage(int number, std::string_view name) override {
    return report_.stages.of(number, name);
  }

  void noteCheckpoint(std::int64_t txid);
  void noteLate(const Tuple& input) { observer_.note(TraceEvent::Kind::Late, "", input.data().id); }
  std::vector<ContentsTable> tables(const ContentsQuery& query) const;
  /// Call it before the component is destroyed.
  void forgetTables() { tables_.clear(); }

 private:
  struct Table {
    std::vector<std::string> columns;
    RowLister list;
  };

  HostDriver& driver_;
  TaskReport& report_;
  Observer& observer_;
  std::map<std::string, Table> tables_;
};

}  // namespace teacup
