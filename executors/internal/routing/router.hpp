#pragma once

#include <teacup/random.hpp>

#include "groupings/task_chooser.hpp"
#include "routing/placement.hpp"

namespace teacup {

struct Route {
  const StreamLayout& stream;
  /// Valid until the router's next call.
  std::span<const int> tasks;
};

/// What the local groupings know about the cluster. Outside one, they know nothing.
struct Surroundings {
  std::shared_ptr<const Placement> placement = {};
  std::function<bool(int task)> isOverloaded = [](int) { return false; };
};

/// Checks one task's emits and chooses their receivers, by a plan for each stream that is made at the start.
class Router {
 public:
  Router(const ComponentLayout& component, int task, Surroundings surroundings, std::uint64_t seed);

  [[gnu::always_inline]] Route route(const Destination& to, ValuesView values) {
    const Plan& plan = planFor(to.stream);
    if (values.size() != plan.width || to.directTask) [[unlikely]]
      return {*plan.stream, checkAndAddress(*plan.stream, to, values)};
    return {*plan.stream, plan.chooser->choose(values)};
  }

 private:
  struct Plan {
    std::string_view name;
    /// The number of values that an emit without a task must have. On a direct stream, no number fits.
    std::size_t width;
    const StreamLayout* stream;
    std::unique_ptr<TaskChooser> chooser;
  };

  [[gnu::always_inline]] const Plan& planFor(std::string_view stream) const {
    const bool isDefault = stream.data() == kDefaultStream.data() && stream.size() == kDefaultStream.size();
    return isDefault && default_ != nullptr ? *default_ : findPlan(stream);
  }
  const Plan& findPlan(std::string_view stream) const;
  std::span<const int> checkAndAddress(const StreamLayout& stream, const Destination& to, ValuesView values);

  const Plan* default_ = nullptr;
  std::vector<Plan> plans_;
  int directTask_ = 0;
  const ComponentLayout& component_;
  Surroundings surroundings_;  // The choosers point into its placement.
};

}  // namespace teacup
