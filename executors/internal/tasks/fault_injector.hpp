#pragma once

#include <teacup/runtime/simulation.hpp>

#include "graph/layout.hpp"
#include "scheduling/scheduler.hpp"

namespace teacup {

/// Decides where a topology's faults strike. Only a simulation has any, so it needs no lock.
class FaultInjector {
 public:
  FaultInjector(std::vector<Fault> faults, const TopologyLayout& layout)
      : faults_(std::move(faults)), layout_(layout) {}

  bool empty() const { return faults_.empty(); }
  /// Returns the fault that strikes one tuple on its way to `receiver`, or null. A message has "" for its stream.
  const Fault* onEdge(Fiber& fiber, int sender, int receiver, std::string_view stream) {
    const std::string& from = layout_.componentOf(sender).id;
    const std::string& to = layout_.componentOf(receiver).id;
    return strike(fiber, {0, sender, receiver, stream}, [&](const Fault& fault) {
      return isOnEdge(fault) && matches(fault.from, from) && matches(fault.to, to);
    });
  }
  /// Returns the fault that strikes in place of one call of the task, or null.
  const Fault* onCall(Fiber& fiber, int task) {
    const std::string& component = layout_.componentOf(task).id;
    return strike(fiber, {0, task, 0, ""}, [&](const Fault& fault) { return isOnCall(fault, component); });
  }
  bool mayStrikeCalls(const std::string& component) const {
    return std::ranges::any_of(faults_,
                               [&](const Fault& fault) { return fault.limit > 0 && isOnCall(fault, component); });
  }

  static bool isOnEdge(const Fault& fault) { return fault.kind <= Fault::Kind::Duplicate; }
  static bool matches(const std::string& pattern, const std::string& id) {
    return pattern.empty() || pattern == id;
  }

 private:
  static bool isOnCall(const Fault& fault, const std::string& component) {
    return !isOnEdge(fault) && matches(fault.to, component);
  }
  template <class Applies>
  const Fault* strike(Fiber& fiber, FaultOccasion occasion, const Applies& applies) {
    for (occasion.fault = 0; occasion.fault < faults_.size(); ++occasion.fault) {
      Fault& fault = faults_[occasion.fault];
      if (fault.limit > 0 && applies(fault) && fiber.strikes(occasion, fault.probability)) {
        --fault.limit;
        return &fault;
      }
    }
    return nullptr;
  }

  std::vector<Fault> faults_;
  const TopologyLayout& layout_;
};

}  // namespace teacup
