#pragma once

#include <teacup/batches/batch.hpp>
#include <teacup/drpc/components.hpp>
#include <teacup/graph/builder.hpp>

#include <deque>

namespace teacup::drpc {
namespace detail {
struct LinearStep {
  ComponentObject bolt;
  int parallelism;
  /// By the streams of the bolt before it.
  std::map<std::string, Grouping> inputs = {};
  Config conf = {};
};
}  // namespace detail

/// Subscribes a bolt to the one before it, as a BoltDeclarer does. By default that is by shuffle. Valid while its
/// builder lives.
class LinearDRPCInputDeclarer {
  using Self = LinearDRPCInputDeclarer;
  using Kind = Grouping::Kind;

 public:
  /// For the builder.
  explicit LinearDRPCInputDeclarer(detail::LinearStep& step) : step_(&step) {}

  ///@{
  /// As for a BoltDeclarer.
  Self& shuffleGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::Shuffle}); }
  Self& localOrShuffleGrouping(std::string_view stream = kDefaultStream) {
    return grouping(stream, {Kind::LocalOrShuffle});
  }
  Self& noneGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::None}); }
  Self& globalGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::Global}); }
  Self& allGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::All}); }
  Self& directGrouping(std::string_view stream = kDefaultStream) { return grouping(stream, {Kind::Direct}); }
  Self& fieldsGrouping(Fields key) { return fieldsGrouping(kDefaultStream, std::move(key)); }
  Self& fieldsGrouping(std::string_view stream, Fields key) {
    return grouping(stream, {Kind::Fields, std::move(key)});
  }
  Self& partialKeyGrouping(Fields key) { return partialKeyGrouping(kDefaultStream, std::move(key)); }
  Self& partialKeyGrouping(std::string_view stream, Fields key) {
    return grouping(stream, {Kind::PartialKey, std::move(key)});
  }
  template <std::derived_from<CustomStreamGrouping> Custom>
  Self& customGrouping(Custom prototype) {
    return grouping(kDefaultStream, Grouping::of(std::move(prototype)));
  }
  Self& grouping(std::string_view stream, Grouping how) {
    step_->inputs.insert_or_assign(std::string(stream), std::move(how));
    return *this;
  }
  Self& addConfiguration(std::string_view key, Value value) {
    step_->conf.put(key, std::move(value));
    return *this;
  }
  ///@}

 private:
  detail::LinearStep* step_;
};

/// Builds a topology for one function from a row of bolts, "bolt0", "bolt1" and so on. The first gets ("request",
/// "args"). Each emits the request as its first value, and the last emits (request, result). To a batch bolt, each
/// request is a batch. Misuse throws UsageError.
class LinearDRPCTopologyBuilder {
 public:
  /// The name that callers give.
  explicit LinearDRPCTopologyBuilder(std::string function) : function_(std::move(function)) {}

  /// A basic, rich, stateful or batch bolt. If the last is a batch bolt it has one task, so that it answers once.
  template <class Bolt>
  LinearDRPCInputDeclarer addBolt(Bolt&& bolt, int parallelism = 1) {
    steps_.push_back({componentObject(std::forward<Bolt>(bolt)), parallelism});
    return LinearDRPCInputDeclarer(steps_.back());
  }
  /// For that server.
  StormTopology createLocalTopology(const ILocalDRPC& drpc) const;

 private:
  std::string function_;
  std::deque<detail::LinearStep> steps_;
};

}  // namespace teacup::drpc
