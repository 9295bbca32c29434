#include <teacup/text.hpp>

#include "topology/src/groupings/key_groupings.hpp"
#include "topology/src/groupings/spreading_groupings.hpp"

namespace teacup {

const std::vector<std::string>& groupingNames() {
  static const std::vector<std::string> kNames = {"shuffle",    "fields", "global",         "all",
                                                  "none",       "direct", "localOrShuffle", "localFirst",
                                                  "partialKey", "custom"};
  return kNames;
}

std::unique_ptr<CustomStreamGrouping> Grouping::instantiate(const GroupingContext& context) const {
  std::unique_ptr<CustomStreamGrouping> instance;
  switch (kind) {
    case Kind::Shuffle: instance = std::make_unique<ShuffleGrouping>(false); break;
    case Kind::Fields: instance = std::make_unique<FieldsGrouping>(fields); break;
    case Kind::Global: instance = std::make_unique<LowestTasksGrouping>(1); break;
    case Kind::All: instance = std::make_unique<LowestTasksGrouping>(context.targetTasks.size()); break;
    case Kind::None: instance = std::make_unique<NoneGrouping>(); break;
    case Kind::Direct: instance = std::make_unique<LowestTasksGrouping>(0); break;
    case Kind::LocalOrShuffle: instance = std::make_unique<ShuffleGrouping>(true); break;
    case Kind::LocalFirst: instance = std::make_unique<LocalFirstGrouping>(); break;
    case Kind::PartialKey: instance = std::make_unique<PartialKeyGrouping>(fields); break;
    case Kind::Custom: instance = custom(); break;
  }
  instance->prepare(context);
  return instance;
}

std::string Grouping::toString() const {
  const std::string& label = groupingNames()[static_cast<std::size_t>(kind)];
  return fields.empty() ? label : text::cat(label, " ", text::list(fields.toList()));
}

}  // namespace teacup
