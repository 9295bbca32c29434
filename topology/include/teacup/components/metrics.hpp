#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace teacup {

// Any thread may update a metric. Their atomics order nothing else.

/// A metric that counts.
class Counter {
 public:
  void inc(std::int64_t by = 1) { count_.fetch_add(by, std::memory_order_relaxed); }
  std::int64_t value() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::int64_t> count_{0};
};

/// A metric that holds the latest value.
class Gauge {
 public:
  void set(double value) { value_.store(value, std::memory_order_relaxed); }
  /// Returns 0 until the gauge is set.
  double value() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<double> value_{0};
};

/// A metric, as it is at one moment.
struct MetricSnapshot {
  enum class Kind { Counter, Gauge, Histogram };
  std::string name;
  Kind kind;
  /// For a histogram, this is the sum of its samples.
  double value;
  /// Each bucket has an upper bound and the number of samples up to that bound. The last bound is infinite.
  std::vector<std::pair<double, std::uint64_t>> buckets = {};
};

/// A metric that counts samples by their size.
class Histogram {
 public:
  /// `bounds` are the upper bounds of the buckets. They must be finite and rising.
  explicit Histogram(std::vector<double> bounds);
  void update(double sample);
  MetricSnapshot snapshot(std::string name) const;

 private:
  std::vector<double> bounds_;
  std::vector<std::atomic<std::uint64_t>> counts_;
  std::atomic<double> sum_{0};
};

/// One task's metrics. Asking for a name again gives the same metric.
class MetricRegistry {
 public:
  /// A task that asks for more metrics than this gets teacup::Error.
  static constexpr std::size_t kMaxMetrics = 1000;

  ///@{
  /// Finds the metric, or makes it. It lives as long as the registry.
  Counter& counter(const std::string& name);
  Gauge& gauge(const std::string& name);
  Histogram& histogram(const std::string& name, std::vector<double> bounds);
  ///@}
  std::vector<MetricSnapshot> snapshot() const;

 private:
  template <class Metric, class... Arguments>
  Metric& find(std::map<std::string, Metric>& metrics, const std::string& name, Arguments... arguments);

  mutable std::mutex mutex_;
  std::map<std::string, Counter> counters_;
  std::map<std::string, Gauge> gauges_;
  std::map<std::string, Histogram> histograms_;
};

}  // namespace teacup
