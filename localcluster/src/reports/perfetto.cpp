#include <teacup/text.hpp>
#include <teacup/values/json.hpp>

#include "reports/reports.hpp"
#include "tracing/explanations.hpp"

namespace teacup {
namespace {

/// Writes the Trace Event format: a thread for each executor, a slice for each event, a flow for each delivery.
class PerfettoWriter {
 public:
  PerfettoWriter(const History& history, const Assignment& assignment)
      : history_(history), executors_(assignment.executors) {}

  std::string write() && {
    add({{"ph", "M"}, {"name", "process_name"}, {"args", ValueMap{{"name", history_.layout.id()}}}}, 0);
    for (const ExecutorRange& range : executors_) {
      const std::string name = text::cat(history_.layout.componentOf(range.firstTask).id, " [", range.firstTask,
                                         "-", range.lastTask, "]");
      add({{"ph", "M"}, {"name", "thread_name"}, {"args", ValueMap{{"name", name}}}}, range.firstTask);
    }
    const std::vector<TraceEvent> events = findEventsIn(history_, {.most = kMostEvents});
    for (const TraceEvent& event : events) slice(event, events.front().time);
    return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + json_ + "\n]}\n";
  }

 private:
  static constexpr std::size_t kMostEvents = 100'000;
  struct Moment {
    double microseconds;
    int track;
  };

  void add(ValueMap event, int track) {
    event.insert({{"pid", 1}, {"tid", track}});
    if (!json_.empty()) json_ += ",\n";
    json_ += toLossyJson(std::move(event));
  }

  void slice(const TraceEvent& event, TimePoint start) {
    using Microseconds = std::chrono::duration<double, std::micro>;
    constexpr std::array kNames = {"emit",       "execute",     "tick",           "ack",        "fail",
                                   "tree acked", "tree failed", "tree timed out", "drop",       "delay",
                                   "duplicate",  "death",       "timer",          "error",      "state change",
                                   "firing",     "late",        "watermark",      "checkpoint", "rollback"};
    // Simulated events share one instant, so each starts a little after the one before.
    constexpr double kGap = 0.002;
    clock_ = std::max(clock_ + kGap, Microseconds(event.time - start).count());
    const Moment now{clock_,
                     std::ranges::lower_bound(executors_, event.task, {}, &ExecutorRange::lastTask)->firstTask};
    add({{"ph", "X"},
         {"cat", "tuple"},
         {"name", kNames[static_cast<std::size_t>(event.kind)]},
         {"ts", now.microseconds},
         {"dur", std::max(kGap / 2, Microseconds(event.duration).count())},
         {"args", ValueMap{{"what", event.text}}}},
        now.track);
    if (event.kind == TraceEvent::Kind::Emit) emits_.emplace(event.tuple, now);
    if (event.kind != TraceEvent::Kind::Execute || !emits_.contains(event.tuple)) return;
    ++flows_;
    for (const auto& [phase, moment] : {std::pair{"s", emits_.at(event.tuple)}, std::pair{"f", now}}) {
      add({{"ph", phase},
           {"bp", "e"},
           {"cat", "tuple"},
           {"name", "tuple"},
           {"id", flows_},
           {"ts", moment.microseconds}},
          moment.track);
    }
  }

  const History& history_;
  const std::vector<ExecutorRange>& executors_;
  std::string json_;
  std::map<std::uint64_t, Moment> emits_;
  std::int64_t flows_ = 0;
  double clock_ = 0;
};

}  // namespace

std::string perfettoTraceOf(const History& history, const Assignment& assignment) {
  return PerfettoWriter(history, assignment).write();
}

}  // namespace teacup
