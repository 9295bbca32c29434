#include "host/task_inspector.hpp"

#include <teacup/text.hpp>

namespace teacup {

void TaskInspector::note(Happening kind, std::string sentence) {
  using Kind = TraceEvent::Kind;
  switch (kind) {
    case Happening::StateChange: observer_.note(Kind::StateChange, std::move(sentence)); break;
    case Happening::Firing: observer_.note(Kind::Firing, std::move(sentence)); break;
    case Happening::Watermark: observer_.note(Kind::Watermark, std::move(sentence)); break;
    case Happening::Timer:
      report_.timersRun.add(1);
      observer_.note(Kind::Timer, std::move(sentence));
      break;
  }
}

void TaskInspector::showTable(std::string title, std::vector<std::string> columns, RowLister list) {
  tables_[std::move(title)] = {std::move(columns), std::move(list)};
}

void TaskInspector::noteRollback(std::string cause) {
  report_.rollbacks.add(1);
  report_.rollbackCauses.add({driver_.now(), cause});
  observer_.note(TraceEvent::Kind::Rollback, std::move(cause));
}

void TaskInspector::noteCheckpoint(std::int64_t txid) {
  report_.checkpointTime.store(driver_.now(), std::memory_order_relaxed);
  report_.checkpoint.store(txid, std::memory_order_relaxed);
  observer_.note(TraceEvent::Kind::Checkpoint, text::cat("checkpoint ", txid, " is stored"));
}

std::vector<ContentsTable> TaskInspector::tables(const ContentsQuery& query) const {
  std::vector<ContentsTable> pages;
  for (const auto& [title, table] : tables_) {
    const auto first = query.firstRows.find(title);
    pages.push_back({title, table.columns});
    detail::PageOfRows rows(pages.back(), first != query.firstRows.end() ? first->second : 0, query.rowsOnAPage);
    table.list(rows);
  }
  return pages;
}

}  // namespace teacup
