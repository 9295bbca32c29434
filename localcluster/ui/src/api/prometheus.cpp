#include <cmath>

#include "api/routes.hpp"

namespace teacup::ui {
namespace {

std::string label(std::string_view name, std::string_view raw) {
  std::string out = text::cat(name, "=\"");
  while (!raw.empty()) {
    const std::string_view before = raw;
    const char32_t point = text::takeCodePoint(raw);
    if (point == '\n') {
      out += "\\n";
    } else if (point == text::kInvalidCodePoint) {
      out += "\uFFFD";
    } else {
      if (point == '"' || point == '\\') out += '\\';
      out += before.substr(0, before.size() - raw.size());
    }
  }
  return out + '"';
}

std::string prometheusNumber(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  return Value(number).toString();
}

/// Collects samples by family, because Prometheus wants the samples of one family together.
class Exposition {
 public:
  void add(const std::string& family, std::string_view type, std::string_view help, const std::string& labels,
           double value, std::string_view suffix = "") {
    std::string& lines = families_[family];
    if (lines.empty())
      lines = text::cat("# HELP teacup_", family, " ", help, "\n# TYPE teacup_", family, " ", type, "\n");
    lines += text::cat("teacup_", family, suffix, "{", labels, "} ", prometheusNumber(value), "\n");
  }

  void addTask(const std::string& labels, const TaskInfo& task) {
    const auto count = [&](const std::string& name, std::string_view help, std::uint64_t value) {
      add(name + "_total", "counter", help, labels, static_cast<double>(value));
    };
    count("emitted", "Tuples emitted.", task.emitted);
    count("transferred", "Tuples sent, once for each receiver.", task.transferred);
    count("executed", "Tuples executed.", task.executed);
    count("acked", "Tuples or trees acked.", task.acked);
    count("failed", "Tuples or trees failed.", task.failed);
    count("late", "Tuples that came too late for a window.", task.late);
    count("starts", "Starts of the task.", task.starts);
    add("busy_seconds_total", "counter", "Time spent in the task.", labels, millisecondsOf(task.busy) / 1000);
    add("queued_tuples", "gauge", "Tuples waiting for the task.", labels, static_cast<double>(task.queued));
    add("pending_trees", "gauge", "Trees that a spout waits for.", labels, static_cast<double>(task.pending));
    // A component's own name for a metric may be any text, so it is a label.
    for (const MetricSnapshot& metric : task.metrics)
      addUserMetric(labels + ',' + label("name", metric.name), metric);
  }

  std::string finish() const {
    std::string all;
    for (const auto& family : families_) all += family.second;
    return all;
  }

 private:
  void addUserMetric(const std::string& labels, const MetricSnapshot& metric) {
    if (metric.kind == MetricSnapshot::Kind::Counter) {
      add("user_events_total", "counter", "Counters of the components.", labels, metric.value);
    } else if (metric.kind == MetricSnapshot::Kind::Gauge) {
      add("user_level", "gauge", "Gauges of the components.", labels, metric.value);
    } else {
      addHistogram(labels, metric);
    }
  }

  void addHistogram(const std::string& labels, const MetricSnapshot& metric) {
    const auto addPart = [&](std::string_view suffix, const std::string& more, double value) {
      add("user_samples", "histogram", "Histograms of the components.", labels + more, value, suffix);
    };
    for (const auto& [bound, samples] : metric.buckets)
      addPart("_bucket", ',' + label("le", prometheusNumber(bound)), static_cast<double>(samples));
    addPart("_sum", "", metric.value);
    addPart("_count", "", static_cast<double>(metric.buckets.back().second));
  }

  std::map<std::string, std::string> families_;
};

}  // namespace

std::string metricsOf(LocalCluster& cluster) {
  Exposition exposition;
  for (const TopologySummary& topology : cluster.getClusterInfo().topologies) {
    try {
      for (const TaskInfo& task : cluster.getTopologyInfo(topology.id).tasks) {
        const std::string labels =
            text::cat(label("topology", topology.name), ",", label("component", task.component), ",",
                      label("task", std::to_string(task.id)));
        exposition.addTask(labels, task);
      }
    } catch (const NotAliveException&) {
      // The topology has been killed since the list was made.
      continue;
    }
  }
  return exposition.finish();
}

}  // namespace teacup::ui
