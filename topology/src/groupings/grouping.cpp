#include <teacup/errors.hpp>
#include <teacup/text.hpp>

#include "groupings/hot_key_grouping.hpp"
#include "groupings/key_groupings.hpp"
#include "groupings/spreading_groupings.hpp"

namespace teacup {
namespace {

/// A user's grouping, which may choose anything.
class CheckedGrouping final : public TaskChooser {
 public:
  CheckedGrouping(std::unique_ptr<CustomStreamGrouping> custom, std::string bolt)
      : custom_(std::move(custom)), bolt_(std::move(bolt)) {}

  void prepare(const GroupingContext& context) override {
    targets_ = context.targetTasks;
    custom_->prepare(context);
  }
  std::span<const int> choose(ValuesView values) override {
    chosen_.clear();
    custom_->chooseTasks(values, chosen_);
    for (const int task : chosen_) {
      if (task >= targets_.front() && task <= targets_.back()) continue;
      throw Error(text::cat("the custom grouping of bolt ", text::quote(bolt_), " chose task ", task,
                            ", but that bolt has tasks ", targets_.front(), " to ", targets_.back()));
    }
    return chosen_;
  }

 private:
  std::unique_ptr<CustomStreamGrouping> custom_;
  std::string bolt_;
  std::span<const int> targets_;
  std::vector<int> chosen_;
};

}  // namespace

const std::vector<std::string>& groupingNames() {
  static const std::vector<std::string> kNames = {"shuffle",    "fields", "global",         "all",
                                                  "none",       "direct", "localOrShuffle", "localFirst",
                                                  "partialKey", "hotKey", "custom"};
  return kNames;
}

std::unique_ptr<CustomStreamGrouping> Grouping::instantiate(const GroupingContext& context) const {
  if (kind != Kind::Custom) return makeChooser(*this, context, {});
  std::unique_ptr<CustomStreamGrouping> instance = custom();
  instance->prepare(context);
  return instance;
}

std::unique_ptr<TaskChooser> makeChooser(const Grouping& grouping, const GroupingContext& context,
                                         const std::string& bolt) {
  using Kind = Grouping::Kind;
  std::unique_ptr<TaskChooser> chooser;
  switch (grouping.kind) {
    case Kind::Shuffle: chooser = std::make_unique<ShuffleGrouping>(false); break;
    case Kind::Fields: chooser = std::make_unique<FieldsGrouping>(grouping.fields); break;
    case Kind::Global: chooser = std::make_unique<LowestTasksGrouping>(1); break;
    case Kind::All: chooser = std::make_unique<LowestTasksGrouping>(context.targetTasks.size()); break;
    case Kind::None: chooser = std::make_unique<NoneGrouping>(); break;
    case Kind::Direct: chooser = std::make_unique<LowestTasksGrouping>(0); break;
    case Kind::LocalOrShuffle: chooser = std::make_unique<ShuffleGrouping>(true); break;
    case Kind::LocalFirst: chooser = std::make_unique<LocalFirstGrouping>(); break;
    case Kind::PartialKey: chooser = std::make_unique<PartialKeyGrouping>(grouping.fields); break;
    case Kind::HotKey: chooser = std::make_unique<HotKeyGrouping>(grouping.fields); break;
    case Kind::Custom: chooser = std::make_unique<CheckedGrouping>(grouping.custom(), bolt); break;
  }
  chooser->prepare(context);
  return chooser;
}

std::string Grouping::toString() const {
  const std::string& label = groupingNames()[static_cast<std::size_t>(kind)];
  return fields.empty() ? label : text::cat(label, " ", text::list(fields.toList()));
}

}  // namespace teacup
