#pragma once

#include <teacup/streams/detail/stream_node.hpp>

#include "windows/window_operator.hpp"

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
    Ordinary,
  };

  std::string id;
  Kind kind;
  int parallelism;
  Inputs inputs = {};
  std::map<std::string, Fields> outputs = {};
  std::shared_ptr<Fork> entry = std::make_shared<Fork>();
  int stages = 0;

  std::unique_ptr<const Accumulators> accumulators = {};
  /// Its aggregates are lists in no fixed order.
  bool groups = false;
  /// Says where the answers to each input of queries go.
  std::map<GlobalStreamId, std::shared_ptr<Fork>> queries = {};
  std::optional<std::chrono::milliseconds> timeToLive = {};
  WindowSettings window = {};
  /// A join makes rows of each key's two groups.
  std::optional<JoinKind> join = {};
  /// If this names a stream, the bolt only puts one side of a join into windows, and passes it on there.
  std::string forwardsTo = {};
  /// It is set if a bolt of the kind ResultsOfWindows follows, which has to be told what windows have closed.
  bool reportsProgress = false;
  ComponentObject ordinaryBolt = {};
};

inline constexpr std::string_view kKeyField = "key";

inline void declareOutputs(const BoltPlan& plan, OutputFieldsDeclarer& declarer) {
  for (const auto& [stream, fields] : plan.outputs) declarer.declareStream(stream, fields);
}

/// Throws unless this program would write a stored key in the same way, and so find it again.
void requireSameKey(const Accumulators& accumulators, const Value& stored);

ComponentObject stagesBolt(const std::shared_ptr<const BoltPlan>& plan);
ComponentObject stateBolt(const std::shared_ptr<const BoltPlan>& plan);
ComponentObject windowBolt(const std::shared_ptr<const BoltPlan>& plan);

}  // namespace teacup::streams::detail
