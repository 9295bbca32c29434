#pragma once

#include "executors/src/routing/placement.hpp"
#include "executors/src/transport/network.hpp"
#include "topology/src/groupings/key_groupings.hpp"
#include "topology/src/groupings/spreading_groupings.hpp"

namespace teacup {

struct Route {
  const StreamLayout& stream;
  /// Valid until the router's next call.
  std::span<const int> tasks;
};

/// Checks one task's emits and chooses their receivers.
class Router {
 public:
  Router(const Network& network, std::shared_ptr<const Placement> placement, int task, std::uint64_t seed);

  Route route(const Destination& to, ValuesView values) {
    Output& output = to.stream == kDefaultStream && default_ != nullptr
                         ? *default_
                         : outputs_[component_.outputIndex(to.stream)];
    return {*output.stream, chooseAll(output, to, values)};
  }

  /// The commonest emit is on the default stream, to one subscriber, by shuffle or by one small field. For that
  /// one, it returns the receiver, and calls nothing. For any other it returns null, and changes nothing.
  [[gnu::always_inline]] const int* routeQuickly(const Destination& to, ValuesView values) {
    if (values.size() != quick_.width || to.directTask || to.stream != kDefaultStream) return nullptr;
    if (quick_.shuffle != nullptr) return &quick_.shuffle->choose();
    std::uint32_t hash = 0;
    return java::quickHash(values[quick_.keyPlace], hash) ? quick_.targets + quick_.fields->indexFor(31 + hash)
                                                          : nullptr;
  }
  const StreamLayout& quickStream() const { return *quick_.stream; }

 private:
  struct Output {
    const StreamLayout* stream;

    std::vector<std::unique_ptr<CustomStreamGrouping>> groupings = {};
  };

  std::span<const int> chooseAll(Output& output, const Destination& to, ValuesView values);

  void findQuickRoute();

  struct {
    std::size_t width = SIZE_MAX;
    ShuffleGrouping* shuffle = nullptr;
    const FieldsGrouping* fields = nullptr;
    std::size_t keyPlace = 0;
    const int* targets = nullptr;
    const StreamLayout* stream = nullptr;
  } quick_;
  Output* default_ = nullptr;
  std::vector<Output> outputs_;
  std::vector<int> chosen_;
  const ComponentLayout& component_;
  std::shared_ptr<const Placement> placement_;
};

}  // namespace teacup
