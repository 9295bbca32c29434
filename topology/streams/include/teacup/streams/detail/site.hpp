#pragma once

#include <teacup/async/async_bolt.hpp>
#include <teacup/graph/builder.hpp>
#include <teacup/streams/detail/accumulators.hpp>
#include <teacup/streams/detail/combiner.hpp>
#include <teacup/streams/windows.hpp>

namespace teacup::streams {

/// For the bolt of an aggregate, a join or a state.
struct BoltOptions {
  /// By default the operation and a number, as "countByKey-1". Stored state belongs to an id, so name it if the
  /// state is to outlive a change of the program.
  std::string id = {};
  /// By default that of the stream.
  std::optional<int> parallelism = {};
};

namespace detail {

class Plan;
struct BoltPlan;
struct Windowing;
struct Hop;
struct Shuffle;

/// Where a stream stands in the topology: in which bolt, and in which window. Misuse throws UsageError.
class Site {
 public:
  /// A new bolt.
  static Site reading(const std::shared_ptr<Plan>& plan, const GlobalStreamId& source, int parallelism);

  /// Where its bolt's inputs, or its aggregates' results, come in.
  const std::shared_ptr<Fork>& entry() const { return entry_; }
  /// For a new step. With an `operation`, something has to take the elements by the time of the build.
  std::shared_ptr<Fork> addFork(std::string_view operation = {}) const;
  /// Has the build call `finish`, before it looks for streams that lead nowhere.
  void atBuild(std::function<void()> finish) const;
  void requireUnbuilt() const;

  /// After a step that may change the number of elements.
  Site afterSifting(std::string_view operation) const;
  Site inWindow(const WindowSpec& window) const;
  Site withoutWindow() const;
  void requireResults() const;
  /// Says that its groups are those of a join.
  static void pairRows(Shuffle& shuffle);

  /// A new bolt with the same inputs as this one.
  Site sibling(int parallelism) const;
  /// A new bolt, which gets the elements of this stream and of any `other` by shuffle.
  Hop hop(const Site* other, std::vector<std::string> fields, std::optional<int> parallelism) const;
  /// Whether each element carries its event time along, on its way to a window.
  bool carriesTime() const;
  /// An asynchronous bolt with these functions, and a new bolt after it. Each task feeds one task of the next bolt,
  /// so the elements keep their order.
  Hop throughAsyncBolt(std::vector<std::string> inputFields, std::vector<std::string> outputFields,
                       const AsyncOptions& options, AsyncLambdaBolt::Function function,
                       AsyncLambdaBolt::Function fallback) const;
  /// A new bolt, which gets the partial aggregates of this stream and of any `other` by key. It takes `prototype`
  /// over.
  Shuffle aggregate(std::string_view operation, const Site* other, bool isKeyed, const BoltOptions& options,
                    Accumulators* prototype) const;
  /// The same for a bolt that gets each value.
  Hop update(const BoltOptions& options, Accumulators* prototype) const;
  Hop query(const Site& state) const;
  /// Subscribes an ordinary bolt. Without an id it is given one.
  std::pair<BoltDeclarer, Outlet> addSink(std::string_view id, const ComponentObject& bolt, int parallelism,
                                          std::vector<std::string> fields, bool byKey) const;
  static ComponentObject relay(std::vector<std::string> fields);

 private:
  Site(std::shared_ptr<Plan> plan, BoltPlan& bolt);
  void requireSameBuilder(const Site& other) const;
  std::string feed(BoltPlan& receiver, std::vector<std::string> fields, Grouping grouping) const;

  std::shared_ptr<Plan> plan_;
  BoltPlan* bolt_;
  std::shared_ptr<Fork> entry_;
  std::shared_ptr<const Windowing> windowing_;
};

struct Hop {
  Site next;
  /// For this stream and the other.
  std::array<Outlet, 2> outlets;
};

struct Shuffle {
  Site next;
  std::array<Combiner::Settings, 2> combiners;
};

}  // namespace detail
}  // namespace teacup::streams
