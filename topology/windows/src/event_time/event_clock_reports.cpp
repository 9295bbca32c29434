// This file has what an EventClock tells the debugger and the dashboard.
#include <teacup/text.hpp>

#include "event_time/event_clock.hpp"
#include "services/event_time_service.hpp"

namespace teacup {

void EventClock::publishWatermark(std::int64_t watermark) {
  detail::InspectionService& inspection = context_.runtime().inspection();
  if (inspection.isExplained() && watermark != context_.getWatermark().value_or(kNoTime) && watermark != kNoTime) {
    inspection.note(detail::InspectionService::Happening::Watermark,
                    text::cat("moves its watermark to ", watermark));
  }
  context_.runtime().eventTime().setWatermark(watermark);
}

std::string EventClock::nameOf(const LaneId& id, const Lane& lane) const {
  std::string name = text::cat(text::quote(context_.getComponentId(id.first)), " (task ", id.first, ")");
  if (lane.report.name.isNull()) return name;
  std::string place(lane.report.name.asString());
  place.replace(place.find("{}"), 2, std::to_string(lane.report.place));
  return text::cat(name, " at ", place);
}

const std::pair<const EventClock::LaneId, EventClock::Lane>* EventClock::slowestLane() const {
  const std::pair<const LaneId, Lane>* slowest = nullptr;
  std::int64_t least = INT64_MAX;
  for (const auto& entry : lanes_) {
    const auto& [id, lane] = entry;
    if (isIdle(id.first, lane)) continue;
    const std::int64_t time = holdsForEnd(id, lane) ? kNoTime : soundTimeOf(id, lane);
    if (time >= least) continue;
    least = time;
    slowest = &entry;
  }
  return slowest;
}

std::string EventClock::awaited() const {
  const auto* slowest = slowestLane();
  if (slowest == nullptr) return "a later record from any source, since all are idle";
  const auto& [id, lane] = *slowest;
  const std::string source = nameOf(id, lane);
  if (holdsForEnd(id, lane)) return text::cat("the end of the input of ", source, ", since no lag is set");
  if (lane.scriptedWatermark) return "the test to move the watermark of " + source;
  const std::string lag = lag_ == 0 ? "" : text::cat(" by more than the lag of ", lag_, " ms");
  return text::cat(source, " to report a time that is past its end", lag);
}

void EventClock::listLanes(detail::PageOfRows& page) const {
  const auto* slowest = slowestLane();
  for (const auto& entry : lanes_) {
    const bool goesOn = page.add([&] {
      const auto& [id, lane] = entry;
      const std::int64_t time = lane.scriptedWatermark.value_or(soundTimeOf(id, lane));
      std::string_view status = "is ahead";
      if (lane.report.state == LaneReport::State::HeldBack) status = "is far ahead, and is made to wait";
      if (isIdle(id.first, lane)) status = "is idle, and holds no window back";
      if (lane.report.state == LaneReport::State::Ended) status = "has ended";
      if (&entry == slowest) {
        status = lanes_.size() == 1 ? "is the only source, so the watermark waits for it"
                                    : "is furthest behind, so the watermark waits for it";
      }
      if (&entry == slowest && time == kNoTime) status = "has reported no time yet, so the watermark waits for it";
      return ValueList{nameOf(id, lane), time == kNoTime ? Value() : Value(time), status};
    });
    if (!goesOn) return;
  }
}

}  // namespace teacup
