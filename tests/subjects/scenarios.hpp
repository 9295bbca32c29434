#pragma once

#include <teacup/testkit.hpp>
#include <teacup/text.hpp>

#include <fstream>

namespace subject {

using namespace teacup;
using namespace std::chrono_literals;
using Arguments = std::vector<std::string>;
using Scenarios = std::map<std::string, std::function<void(const Arguments&)>>;

Scenarios bridgeScenarios();
Scenarios crashScenarios();
Scenarios dashboardScenarios();
Scenarios localScenarios();
Scenarios operatorScenarios();
Scenarios stormScenarios();

/// One write, so that the lines of several processes do not mix.
inline void appendLine(const std::string& path, const std::string& line) {
  std::ofstream(path, std::ios::app) << line + '\n';
}

inline void submit(const std::string& name, const TopologyBuilder& builder) {
  StormSubmitter::submitTopologyWithProgressBar(name, {}, builder.createTopology());
}

/// Emits next(0), next(1), … for ever.
class Endless : public BaseRichSpout {
 public:
  explicit Endless(std::function<Value(std::int64_t)> next = [](std::int64_t n) { return Value(n); })
      : next_(std::move(next)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override { out_ = &out; }
  void nextTuple() override {
    out_->emit({next_(count_)}, count_);
    ++count_;
  }

 private:
  std::function<Value(std::int64_t)> next_;
  SpoutOutputCollector* out_ = nullptr;
  std::int64_t count_ = 0;
};

inline auto relay() {
  return basicBolt({"key"}, [](const Tuple& input, BasicOutputCollector& out) { out.emit(input.getValues()); });
}

}  // namespace subject
