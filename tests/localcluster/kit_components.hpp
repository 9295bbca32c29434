#pragma once

#include <teacup/state/two_phase_commit_bolt.hpp>

#include "tests/support/support.hpp"

// Small components of each kind, for the tests of the test kit.
namespace teacup::tests::kit {

/// Emits each key with its count so far.
struct StatefulCount : BaseStatefulBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key", "count"}); }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { state = &given; }
  void execute(const Tuple& input) override {
    const std::int64_t count = state->get(input.getValue(0), 0).asLong() + 1;
    state->put(input.getValue(0), count);
    out->emit(input, {input.getValue(0), count});
    out->ack(input);
  }
  OutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

/// Emits the end of each window with its number of tuples.
struct WindowSize : BaseWindowedBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"end", "size"}); }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void execute(const TupleWindow& window) override { out->emit({window.getEndTimestamp(), window.get().size()}); }
  OutputCollector* out = nullptr;
};

/// Writes down the calls that it gets.
struct Transactions : BaseTwoPhaseCommitBolt {
  void execute(const Tuple&) override { ++open; }
  Value prepareTransaction(std::int64_t) override { return open > 0 ? Value(std::exchange(open, 0)) : Value(); }
  void commitTransaction(const Value& handle) override { *calls += text::cat("commit ", handle.asLong(), ", "); }
  void abortTransactions() override {
    open = 0;
    *calls += "abort, ";
  }
  int open = 0;
  std::shared_ptr<std::string> calls = std::make_shared<std::string>();
};

}  // namespace teacup::tests::kit
