#pragma once

#include "wiring.hpp"

namespace teacup {

/// How far in event time one task's output has come.
struct Watermark {
  static std::string streamFor(const std::string& field) { return "$watermark:" + field; }
  static Fields fields() { return {"time", "finished"}; }
  Values values() const { return {time ? Value(*time) : Value(), finished}; }

  /// Empty before its first tuple.
  std::optional<std::int64_t> time;
  /// Its input is over, so it holds nobody back.
  bool finished = false;
};

/// The watermarks that reach one task, combined.
class WatermarkInputs {
 public:
  WatermarkInputs() = default;
  WatermarkInputs(const TopologyContext& context, const std::string& field)
      : stream_(Watermark::streamFor(field)), senders_(sendersOn(context, stream_)) {}

  const std::string& stream() const { return stream_; }
  bool carries(const Tuple& tuple) const { return tuple.isSystem() && tuple.getSourceStreamId() == stream_; }

  /// Takes one in. Returns the least of all, once every sender has spoken and, as in Storm, every component has had
  /// a tuple. A task that has had none, or has finished, holds nobody back.
  Watermark update(const Tuple& tuple) {
    const Value& time = tuple.getValue(0);
    heard_.insert(tuple.getSourceTask());
    latest_[tuple.getSourceComponent()][tuple.getSourceTask()] = {
        time.isNull() ? std::nullopt : std::optional(time.asLong()), tuple.getBoolean(1)};
    if (heard_.size() < senders_) return {};
    std::optional<std::int64_t> least, greatest;
    for (const auto& [component, tasks] : latest_) {
      if (std::ranges::none_of(tasks, [](const auto& task) { return task.second.time || task.second.finished; }))
        return {};
      for (const auto& [task, mark] : tasks) {
        greatest = std::max(greatest, mark.time);
        if (mark.time && !mark.finished) least = std::min(least.value_or(INT64_MAX), *mark.time);
      }
    }
    return least ? Watermark{least} : Watermark{greatest, true};
  }

 private:
  std::string stream_;
  std::size_t senders_ = 0;
  std::set<int> heard_;
  std::map<std::string, std::map<int, Watermark>> latest_;
};

}  // namespace teacup
