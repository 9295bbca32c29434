#pragma once

#include <teacup/values/tuple.hpp>

#include <functional>

namespace teacup {

/// One stream of one component.
struct GlobalStreamId {
  /// The component that emits on it.
  std::string componentId;
  /// The stream's id.
  std::string streamId = std::string(kDefaultStream);
  /// By component, and then by stream.
  auto operator<=>(const GlobalStreamId&) const = default;
};

/// What BoltDeclarer::subscribeState subscribes to.
inline constexpr std::string_view kStateStream = "$state";

/// Whether the user asked for this input, and not the builder.
inline bool isUserEdge(const GlobalStreamId& input) {
  return !isSystemId(input.streamId) || input.streamId == kStateStream;
}

/// What a grouping knows about one sending task and one subscription. The spans outlive the grouping.
struct GroupingContext {
  /// The stream that it groups.
  GlobalStreamId stream;
  /// That stream's.
  Fields outputFields;
  /// The task that sends.
  int sourceTask = 0;
  /// Sorted.
  std::span<const int> targetTasks = {};
  /// Those of the targets that share the sender's worker.
  std::span<const int> localTasks = {};
  /// Follows the seed of a simulation.
  std::uint64_t seed = 0;
  /// Whether a target is down or has a full queue.
  std::function<bool(int task)> isOverloaded = [](int) { return false; };
};

/// Chooses the receivers of each tuple. The built-in groupings are of this kind too. Each sending task has its own
/// copy, and takes a new one when tasks move between workers.
class CustomStreamGrouping {
 public:
  virtual ~CustomStreamGrouping() = default;
  /// Before its first tuple.
  virtual void prepare(const GroupingContext& context) = 0;
  /// Appends the ids of the receiving tasks to `chosen`.
  virtual void chooseTasks(ValuesView values, std::vector<int>& chosen) = 0;
};

/// How a bolt subscribes to a stream.
struct Grouping {
  /// BoltDeclarer says what each does.
  enum class Kind { Shuffle, Fields, Global, All, None, Direct, LocalOrShuffle, LocalFirst, PartialKey, Custom };

  /// Which it is.
  Kind kind = Kind::Shuffle;
  /// The key of a fields or partial key grouping.
  teacup::Fields fields = {};
  /// Makes a custom grouping's instances.
  std::function<std::unique_ptr<CustomStreamGrouping>()> custom = {};
  /// The name of a custom grouping from a ComponentRegistry.
  std::string name = {};

  /// A custom grouping, of which each sender has a copy.
  template <std::derived_from<CustomStreamGrouping> Custom>
  static Grouping of(Custom prototype) {
    return {Kind::Custom, {}, [prototype = std::move(prototype)] { return std::make_unique<Custom>(prototype); }};
  }

  /// A prepared instance for one sender. A direct grouping chooses no task.
  std::unique_ptr<CustomStreamGrouping> instantiate(const GroupingContext& context) const;
  /// "shuffle", "fields [word]", …
  std::string toString() const;
  /// Custom groupings compare by name.
  bool operator==(const Grouping& other) const {
    return kind == other.kind && fields == other.fields && name == other.name;
  }
};

/// In the order of Grouping::Kind: "shuffle", "fields", …, "localOrShuffle", …
const std::vector<std::string>& groupingNames();

}  // namespace teacup
