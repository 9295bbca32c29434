#pragma once

#include <array>
#include <charconv>
#include <cmath>

#include "bridge/bridged_worker.hpp"
#include "tracing/task_report.hpp"

namespace teacup::storm {

/// Sends Storm those of one task's metrics that have changed. A histogram is a gauge for its sum, and a counter for
/// each bucket and for all.
class MetricFeed {
 public:
  MetricFeed(Reporter& reporter, int task, const TaskReport& report)
      : reporter_(reporter), task_(task), report_(report) {}

  void update() {
    if (report_.late.get() != 0) set(true, "teacup.late", static_cast<double>(report_.late.get()));
    for (const MetricSnapshot& metric : report_.metrics.snapshot()) {
      if (metric.kind != MetricSnapshot::Kind::Histogram) {
        set(metric.kind == MetricSnapshot::Kind::Counter, metric.name, metric.value);
        continue;
      }
      set(false, metric.name + ".sum", metric.value);
      for (const auto& [bound, count] : metric.buckets)
        set(true, std::isinf(bound) ? metric.name + ".count" : metric.name + ".le." + shortest(bound),
            static_cast<double>(count));
    }
  }

 private:
  static std::string shortest(double number) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
  }
  void set(bool isCounter, const std::string& name, double value) {
    const auto [sent, isNew] = sent_.try_emplace(name, value);
    const bool hasChanged = isNew || sent->second != value;
    sent->second = value;
    if (hasChanged) reporter_.metric(task_, isCounter, name, value);
  }

  Reporter& reporter_;
  int task_;
  const TaskReport& report_;
  std::map<std::string, double> sent_;
};

}  // namespace teacup::storm
