#pragma once

#include <teacup/runtime/simulation.hpp>

#include "graph/layout.hpp"
#include "scheduling/scheduler.hpp"

namespace teacup {

/// Decides where a topology's faults strike. Only a simulation has any, so it needs no lock.
class FaultInjector {
 public:
  FaultInjector(std::vector<Fault> faults, Scheduler& scheduler)
      : faults_(std::move(faults)), scheduler_(scheduler) {}

  bool empty() const { return faults_.empty(); }
  /// The fault that strikes one tuple or message on its way to `receiver`, or null.
  const Fault* onEdge(const std::string& sender, const std::string& receiver) {
    return strike([&](const Fault& fault) {
      return isOnEdge(fault) && matches(fault.from, sender) && matches(fault.to, receiver);
    });
  }
  /// The fault that strikes in place of one call of `component`, or null.
  const Fault* onCall(const std::string& component) {
    return strike([&](const Fault& fault) { return isOnCall(fault, component); });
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
  const Fault* strike(const Applies& applies) {
    for (Fault& fault : faults_) {
      if (fault.limit > 0 && applies(fault) && scheduler_.strikes(fault.probability)) {
        --fault.limit;
        return &fault;
      }
    }
    return nullptr;
  }

  std::vector<Fault> faults_;
  Scheduler& scheduler_;
};

}  // namespace teacup
