#pragma once

#include <teacup/streams/detail/site.hpp>

namespace teacup::streams::detail {

/// One bolt of a StreamBuilder. Its tasks only read it.
struct BoltPlan {
  enum class Kind {
    /// It gives each input to its stages.
    Stages,
    /// It keeps an aggregate or a state for each key.
    State,
    Windows,
    /// It aggregates the results of windows, for each of those.
    ResultsOfWindows,
    /// It is an ordinary bolt, which has no stages.
    Given,
  };

  std::string id;
  Kind kind;
  int parallelism;
  Inputs inputs = {};
  std::map<std::string, Fields> outputs = {};
  std::shared_ptr<Fork> entry = std::make_shared<Fork>();

  std::unique_ptr<const Accumulators> accumulators = {};
  /// Where the answers to each input of queries go.
  std::map<GlobalStreamId, std::shared_ptr<Fork>> queries = {};
  WindowSpec window = {};
  /// Whether it is a join, which makes rows of each key's two groups.
  bool pairsRows = false;
  /// Whether a bolt of the kind ResultsOfWindows follows it, and has to be told which windows it has closed.
  bool reportsProgress = false;
  ComponentObject given = {};
};

inline constexpr std::string_view kKeyField = "key", kTimeField = "time";
/// The places in a tuple from a Combiner.
enum PartialField : std::size_t { kKey, kPartial, kFirstTime, kLastTime, kCount };

inline void declareOutputs(const BoltPlan& plan, OutputFieldsDeclarer& declarer) {
  for (const auto& [stream, fields] : plan.outputs) declarer.declareStream(stream, fields);
}

/// Throws unless this program would write a stored key in the same way, and so find it again.
void requireSameKey(const Accumulators& accumulators, const Value& stored);

ComponentObject stagesBolt(const std::shared_ptr<const BoltPlan>& plan);
ComponentObject stateBolt(const std::shared_ptr<const BoltPlan>& plan);
ComponentObject windowBolt(const std::shared_ptr<const BoltPlan>& plan);

}  // namespace teacup::streams::detail
