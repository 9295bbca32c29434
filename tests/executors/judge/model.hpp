#pragma once

#include "tests/executors/judge/subject.hpp"

// What Storm's rules say must happen, in plain sequential code that calls nothing of the engine.
namespace teacup::tests::judge {

/// One tuple that a bolt must receive.
struct Arrival {
  std::string bolt;
  /// -1 where the grouping leaves the task open.
  int taskIndex;
  std::string source;
  std::string stream;
  Values values;
  auto operator<=>(const Arrival&) const = default;
};

/// Sorted. Empty if there would be more than `most`.
std::vector<Arrival> arrivalsOf(const Plan& plan, std::size_t most);

/// The first way in which a run broke the rules, or "".
std::string findFault(const Plan& plan, const std::vector<Arrival>& expected, const Logs& logs,
                      const TopologyInfo& info);

}  // namespace teacup::tests::judge
