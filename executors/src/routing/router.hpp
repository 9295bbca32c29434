#pragma once

#include "executors/src/routing/placement.hpp"
#include "executors/src/transport/network.hpp"
#include "topology/src/groupings/key_groupings.hpp"
#include "topology/src/groupings/spreading_groupings.hpp"

namespace teacup {

struct Route {
  const StreamLayout& stream;
  /// Valid until the router's next call.
  TaskIds tasks;
};

/// Checks one task's emits and chooses their receivers.
class Router {
 public:
  Router(const Network& network, std::shared_ptr<const Placement> placement, int task, std::uint64_t seed);

  [[gnu::always_inline]] Route route(const Destination& to, ValuesView values) {
    Output& output = to.stream == kDefaultStream && default_ != nullptr
                         ? *default_
                         : outputs_[component_.outputIndex(to.stream)];
    if (values.size() == output.width && !to.directTask) [[likely]] {
      if (output.onlyFields != nullptr)
        return {*output.stream, {&(single_ = output.onlyFields->choose(values)), 1}};
      if (output.onlyShuffle != nullptr) return {*output.stream, {&(single_ = output.onlyShuffle->choose()), 1}};
    }
    return {*output.stream, chooseAll(output, to, values)};
  }

  const Placement& placement() const { return *placement_; }

 private:
  struct Output {
    const StreamLayout* stream;
    std::size_t width;
    // The commonest streams have one subscriber with one of these groupings, which is then called in line.
    FieldsGrouping* onlyFields = nullptr;
    ShuffleGrouping* onlyShuffle = nullptr;
    std::vector<std::unique_ptr<CustomStreamGrouping>> groupings = {};
  };

  TaskIds chooseAll(Output& output, const Destination& to, ValuesView values);

  Output* default_ = nullptr;
  int single_ = 0;
  std::vector<Output> outputs_;
  std::vector<int> chosen_;
  const ComponentLayout& component_;
  std::shared_ptr<const Placement> placement_;
};

}  // namespace teacup
