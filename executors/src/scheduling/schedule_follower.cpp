#include "scheduling/schedule_follower.hpp"

#include <algorithm>

namespace teacup {

ScheduleFollower::ScheduleFollower(const Schedule& schedule)
    : steps_(schedule.steps),
      strikes_(schedule.namedStrikes.begin(), schedule.namedStrikes.end()),
      lines_(schedule.names.size() + 1) {
  for (std::uint32_t number = 0; number < schedule.names.size(); ++number) {
    recordedNames_[schedule.names[number]] = number;
  }
  for (std::size_t place = 0; place < steps_.size(); ++place) lines_.at(steps_[place].task).places.push_back(place);
  std::set<std::string> topologies;
  for (const std::string& name : schedule.names) {
    const std::size_t slash = name.find('/');
    if (slash != std::string::npos) topologies.insert(name.substr(0, slash + 1));
  }
  if (topologies.size() == 1) onlyTopology_ = *topologies.begin();
}

// A program submits a topology under its own name, and not under the one that a test has recorded.
std::string ScheduleFollower::asRecorded(const std::string& name) const {
  const std::size_t slash = name.find('/');
  return onlyTopology_.empty() || slash == std::string::npos ? name : onlyTopology_ + name.substr(slash + 1);
}

bool ScheduleFollower::has(Schedule::Strike strike) const {
  strike.task = asRecorded(strike.task);
  strike.receiver = asRecorded(strike.receiver);
  return strikes_.contains(strike);
}

void ScheduleFollower::addName(const std::string& name) {
  const auto found = recordedNames_.find(asRecorded(name));
  const auto unknown = static_cast<std::uint32_t>(lines_.size() - 1);
  recordedNumbers_.push_back(found != recordedNames_.end() ? found->second : unknown);
}

std::size_t ScheduleFollower::nextPlaceOf(std::uint32_t task) const {
  const Line& line = lines_[recordedNumbers_[task]];
  return line.places.empty() ? SIZE_MAX : line.places.front();
}

void ScheduleFollower::takeTurn(std::uint32_t task) {
  constexpr int kMostUnmatchedTurns = 8;
  Line& line = lines_[recordedNumbers_[task]];
  if (line.places.empty()) return;
  const bool wasExpected = steps_[line.places.front()].event == Schedule::Event::Turn;
  ++line.unmatchedTurns;
  if (!wasExpected && line.unmatchedTurns <= kMostUnmatchedTurns) return;
  line.places.pop_front();
  line.unmatchedTurns = 0;
}

bool ScheduleFollower::isSame(const Step& recorded, const Step& offered) const {
  const std::uint32_t detail = offered.namesAnotherTask() ? recordedNumbers_[offered.detail] : offered.detail;
  return recorded.event == offered.event && recorded.detail == detail;
}

std::optional<ScheduleFollower::Match> ScheduleFollower::find(std::size_t count, const Describe& describe) const {
  constexpr std::size_t kLookAhead = 32;
  const Line& line = lines_[recordedNumbers_[describe(0).task]];
  for (std::size_t place = 0; place < std::min(kLookAhead, line.places.size()); ++place) {
    for (std::size_t alternative = 0; alternative < count; ++alternative) {
      if (isSame(steps_[line.places[place]], describe(alternative))) return Match{alternative, place};
    }
  }
  return std::nullopt;
}

std::size_t ScheduleFollower::peek(std::size_t count, const Describe& describe) const {
  const std::optional<Match> match = find(count, describe);
  return match ? match->alternative : 0;
}

std::size_t ScheduleFollower::take(std::size_t count, const Describe& describe) {
  const std::optional<Match> match = find(count, describe);
  if (!match) return 0;
  Line& line = lines_[recordedNumbers_[describe(0).task]];
  line.places.erase(line.places.begin() + static_cast<std::ptrdiff_t>(match->placeInLine));
  line.unmatchedTurns = 0;
  for (std::size_t skipped = 0; skipped < match->placeInLine; ++skipped) {
    if (steps_[line.places.front()].event != Schedule::Event::Turn) break;
    line.places.pop_front();
  }
  return match->alternative;
}

}  // namespace teacup
