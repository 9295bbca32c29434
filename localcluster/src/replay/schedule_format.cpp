#include "replay/schedule_format.hpp"

#include <teacup/text.hpp>

#include <algorithm>

namespace teacup {
namespace {

/// The names are in the order of Schedule::Event.
const std::vector<std::string>& eventNames() {
  static const std::vector<std::string> kNames = {"turn",    "serve",      "input",   "timer", "poll",
                                                  "timeout", "calls",      "message", "fiber", "from",
                                                  "to",      "checkpoint", "resume"};
  return kNames;
}

Value writeStep(const Schedule::Step& step) {
  const std::string& event = eventNames()[static_cast<std::size_t>(step.event)];
  if (step.detail == 0 && !step.namesAnotherTask()) return Value::list({step.task, event});
  return Value::list({step.task, event, step.detail});
}

Schedule::Step readStep(const DocumentNode& node, std::size_t names) {
  const std::vector<DocumentNode> parts = node.items();
  if (parts.size() != 2 && parts.size() != 3) node.refuse("must have a task, an event and perhaps a detail");
  const auto event = std::ranges::find(eventNames(), parts[1].string());
  if (event == eventNames().end()) parts[1].refuse("must be one of " + text::list(eventNames()));
  const auto lastName = static_cast<std::int64_t>(names) - 1;
  Schedule::Step step{static_cast<std::uint32_t>(parts[0].integer(0, lastName)),
                      static_cast<Schedule::Event>(event - eventNames().begin())};
  if (parts.size() == 3) {
    step.detail = static_cast<std::uint32_t>(parts[2].integer(0, step.namesAnotherTask() ? lastName : UINT32_MAX));
  }
  return step;
}

Value writeStrike(const Schedule::Strike& strike) {
  return ValueMap{{"fault", strike.fault},
                  {"task", strike.task},
                  {"receiver", strike.receiver},
                  {"stream", strike.stream},
                  {"occasion", strike.occasion}};
}

Schedule::Strike readStrike(const DocumentNode& node) {
  return {static_cast<std::uint32_t>(node["fault"].integer(0, UINT32_MAX)), node["task"].string(),
          node["receiver"].string(), node["stream"].string(),
          static_cast<std::uint32_t>(node["occasion"].integer(0, UINT32_MAX))};
}

}  // namespace

void writeSchedule(const Schedule& schedule, ValueMap& run) {
  if (schedule.names.empty()) {
    run["choices"] = listOf(schedule.choices);
    run["strikes"] = listOf(schedule.strikes);
    return;
  }
  ValueList steps;
  ValueList strikes;
  for (const Schedule::Step& step : schedule.steps) steps.push_back(writeStep(step));
  for (const Schedule::Strike& strike : schedule.namedStrikes) strikes.push_back(writeStrike(strike));
  run["tasks"] = listOf(schedule.names);
  run["steps"] = std::move(steps);
  run["strikes"] = std::move(strikes);
}

Schedule readSchedule(const DocumentNode& run) {
  if (run["tasks"].isNull()) {
    return {readIntegers<std::uint32_t>(run["choices"]), readIntegers<std::uint32_t>(run["strikes"])};
  }
  Schedule schedule{.names = run["tasks"].strings(), .isFollowedByName = true};
  for (const DocumentNode& step : run["steps"].items()) {
    schedule.steps.push_back(readStep(step, schedule.names.size()));
  }
  for (const DocumentNode& strike : run["strikes"].items()) schedule.namedStrikes.push_back(readStrike(strike));
  return schedule;
}

}  // namespace teacup
