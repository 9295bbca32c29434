#pragma once

#include "bolt_plan.hpp"

namespace teacup::streams::detail {

/// Holds all that a StreamBuilder has been told.
class Plan {
 public:
  /// Without an id, the bolt is named after `operation`.
  BoltPlan& addBolt(std::string_view operation, BoltPlan::Kind kind, int parallelism, std::string id = "");
  /// Numbers the ids of each prefix from 1, as in "spout1" or "join-2".
  std::string nextId(const std::string& prefix) {
    int& number = numbers_[prefix];
    ++number;
    return prefix + std::to_string(number);
  }
  /// Returns a flag for a new window. The build fails unless an aggregate has set the flag.
  std::shared_ptr<bool> expectAggregate() { return windowsInUse_.emplace_back(std::make_shared<bool>()); }
  void expectConsumer(std::shared_ptr<const Fork> fork, std::string_view operation) {
    steps_.emplace_back(std::move(fork), operation);
  }
  void atBuild(std::function<void()> finish) { finishers_.push_back(std::move(finish)); }
  void requireUnbuilt() const;

  StormTopology build();

  TopologyBuilder builder;

 private:
  void checkUses() const;

  std::vector<std::shared_ptr<BoltPlan>> bolts_;
  std::map<std::string, int> numbers_;
  std::vector<std::shared_ptr<bool>> windowsInUse_;
  std::vector<std::pair<std::shared_ptr<const Fork>, std::string>> steps_;
  std::vector<std::function<void()>> finishers_;
  bool isBuilt_ = false;
};

}  // namespace teacup::streams::detail
