#pragma once

#include <teacup/values/tuple.hpp>

#include <functional>

namespace teacup {

/// One stream of one component.
struct GlobalStreamId {
  std::string componentId;
  std::string streamId = std::string(kDefaultStream);
  auto operator<=>(const GlobalStreamId&) const = default;
};

/// BoltDeclarer::subscribeState subscribes to this stream.
inline constexpr std::string_view kStateStream = "$state";

/// Returns whether the user asked for this input, and not the builder.
inline bool isUserEdge(const GlobalStreamId& input) {
  return !isSystemId(input.streamId) || input.streamId == kStateStream;
}

/// What a grouping knows about one sending task and one subscription. The spans outlive the grouping.
struct GroupingContext {
  GlobalStreamId stream;
  Fields outputFields;
  int sourceTask = 0;
  /// The subscriber's tasks, in order of their ids.
  std::span<const int> targetTasks = {};
  /// Those of the targets that share the sender's worker.
  std::span<const int> localTasks = {};
  /// In a simulation, this follows the simulation's seed.
  std::uint64_t seed = 0;
  /// Returns whether a target is down or has a full queue.
  std::function<bool(int task)> isOverloaded = [](int) { return false; };
};

/// Chooses the receivers of each tuple. The built-in groupings are of this kind too. Each sending task has its own
/// copy, and takes a new one when tasks move between workers.
class CustomStreamGrouping {
 public:
  virtual ~CustomStreamGrouping() = default;
  /// Is called before the first tuple.
  virtual void prepare(const GroupingContext& context) = 0;
  /// Appends the ids of the receiving tasks to `chosen`.
  virtual void chooseTasks(ValuesView values, std::vector<int>& chosen) = 0;
};

/// How a bolt subscribes to a stream.
struct Grouping {
  /// BoltDeclarer says what each does.
  enum class Kind {
    Shuffle,
    Fields,
    Global,
    All,
    None,
    Direct,
    LocalOrShuffle,
    LocalFirst,
    PartialKey,
    HotKey,
    Custom
  };

  Kind kind = Kind::Shuffle;
  /// The key of a fields, partial key or hot key grouping.
  teacup::Fields fields = {};
  /// Makes a custom grouping's instances.
  std::function<std::unique_ptr<CustomStreamGrouping>()> custom = {};
  /// The name of a custom grouping from a ComponentRegistry.
  std::string name = {};

  /// Makes a custom grouping. Each sender gets a copy of `prototype`.
  template <std::derived_from<CustomStreamGrouping> Custom>
  static Grouping of(Custom prototype) {
    return {Kind::Custom, {}, [prototype = std::move(prototype)] { return std::make_unique<Custom>(prototype); }};
  }

  /// Returns a prepared instance for one sender. A direct grouping chooses no task.
  std::unique_ptr<CustomStreamGrouping> instantiate(const GroupingContext& context) const;
  /// Returns text such as "shuffle" or "fields [word]".
  std::string toString() const;
  /// Custom groupings compare by name.
  bool operator==(const Grouping& other) const {
    return kind == other.kind && fields == other.fields && name == other.name;
  }
};

/// Returns the name of each Grouping::Kind, such as "localOrShuffle", in the order of that enum.
const std::vector<std::string>& groupingNames();

}  // namespace teacup
