#include <teacup/cluster/info.hpp>
#include <teacup/text.hpp>

#include <algorithm>
#include <array>

namespace teacup {

std::string_view toString(TopologyStatus status) {
  constexpr std::array<std::string_view, 6> kNames = {"ACTIVE",    "INACTIVE", "REBALANCING",
                                                      "UPGRADING", "KILLED",   "FAILED"};
  return kNames[static_cast<std::size_t>(status)];
}

Counts& Counts::operator+=(const Counts& other) {
  for (const auto count : {&Counts::emitted, &Counts::transferred, &Counts::crossWorker, &Counts::executed,
                           &Counts::acked, &Counts::failed, &Counts::queued, &Counts::pending, &Counts::late,
                           &Counts::undoneEmits, &Counts::undoneExecutes, &Counts::firings}) {
    this->*count += other.*count;
  }
  return *this;
}

Counts TopologyInfo::countsOf(std::string_view component) const {
  Counts sum;
  for (const TaskInfo& task : tasks) {
    if (task.component == component) sum += task;
  }
  return sum;
}

std::string statsTable(const TopologyInfo& info) {
  struct Row : Counts {
    int tasks = 0;
    Duration busy{};
  };
  std::map<std::string, Row> components;
  for (const TaskInfo& task : info.tasks) {
    Row& row = components[task.component];
    row += task;
    ++row.tasks;
    row.busy += task.busy;
  }
  using text::cat;
  std::vector<std::vector<std::string>> rows{
      {"component", "tasks", "emitted", "transferred", "executed", "acked", "failed", "busy ms", "late"}};
  for (const auto& [id, row] : components) {
    const std::string quoted = text::quote(id);
    rows.push_back({quoted.substr(1, quoted.size() - 2), cat(row.tasks), cat(row.emitted), cat(row.transferred),
                    cat(row.executed), cat(row.acked), cat(row.failed),
                    cat(row.busy / std::chrono::milliseconds(1)), cat(row.late)});
  }
  return cat("topology ", text::quote(info.name), " (", toString(info.status), ")\n", text::table(rows));
}

}  // namespace teacup
