#include <teacup/components/metrics.hpp>
#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include <algorithm>
#include <cmath>

namespace teacup {

Histogram::Histogram(std::vector<double> bounds) : bounds_(std::move(bounds)), counts_(bounds_.size() + 1) {
  if (!std::ranges::all_of(bounds_, [](double bound) { return std::isfinite(bound); }) ||
      std::ranges::adjacent_find(bounds_, std::greater_equal<>()) != bounds_.end()) {
    throw Error("a histogram's bounds must be finite and rising");
  }
}

void Histogram::update(double sample) {
  const auto bucket = static_cast<std::size_t>(std::ranges::lower_bound(bounds_, sample) - bounds_.begin());
  counts_[bucket].fetch_add(1, std::memory_order_relaxed);
  sum_.fetch_add(sample, std::memory_order_relaxed);
}

MetricSnapshot Histogram::snapshot(std::string name) const {
  MetricSnapshot result{std::move(name), MetricSnapshot::Kind::Histogram, sum_.load(std::memory_order_relaxed)};
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    total += counts_[i].load(std::memory_order_relaxed);
    result.buckets.emplace_back(i < bounds_.size() ? bounds_[i] : HUGE_VAL, total);
  }
  return result;
}

template <class Metric, class... Arguments>
Metric& MetricRegistry::find(std::map<std::string, Metric>& metrics, const std::string& name,
                             Arguments... arguments) {
  const std::scoped_lock lock(mutex_);
  if (!metrics.contains(name) && counters_.size() + gauges_.size() + histograms_.size() >= kMaxMetrics) {
    throw Error(text::cat("metric ", text::quote(name), " is past the limit of ", kMaxMetrics, " for a task"));
  }
  return metrics.try_emplace(name, std::move(arguments)...).first->second;
}

Counter& MetricRegistry::counter(const std::string& name) { return find(counters_, name); }
Gauge& MetricRegistry::gauge(const std::string& name) { return find(gauges_, name); }
Histogram& MetricRegistry::histogram(const std::string& name, std::vector<double> bounds) {
  return find(histograms_, name, std::move(bounds));
}

std::vector<MetricSnapshot> MetricRegistry::snapshot() const {
  const std::scoped_lock lock(mutex_);
  std::vector<MetricSnapshot> all;
  all.reserve(counters_.size() + gauges_.size() + histograms_.size());
  for (const auto& [name, counter] : counters_) {
    all.push_back({name, MetricSnapshot::Kind::Counter, static_cast<double>(counter.value())});
  }
  for (const auto& [name, gauge] : gauges_) all.push_back({name, MetricSnapshot::Kind::Gauge, gauge.value()});
  for (const auto& [name, histogram] : histograms_) all.push_back(histogram.snapshot(name));
  return all;
}

}  // namespace teacup
