#include <teacup/runtime/schedule.hpp>

#include <algorithm>

namespace teacup {

bool Schedule::tellsTheSameAs(const Schedule& other) const {
  const auto isSame = [&](const Step& own, const Step& others) {
    if (own.event != others.event || names[own.task] != other.names[others.task]) return false;
    if (own.namesAnotherTask()) return names[own.detail] == other.names[others.detail];
    return own.detail == others.detail;
  };
  return namedStrikes == other.namedStrikes && std::ranges::equal(steps, other.steps, isSame);
}

}  // namespace teacup
