#pragma once

#include <teacup/drpc.hpp>
#include <teacup/teacup.hpp>

#include <set>

namespace starter {

using namespace teacup;

/// Stands for a table in a database.
using Table = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Emits the request with each name that the table has for its second value.
inline auto lookUp(const Table& table, const std::string& field) {
  return basicBolt({"id", field}, [table](const Tuple& input, BasicOutputCollector& out) {
    const auto found = table.find(input.getString(1));
    if (found == table.end()) return;
    for (const std::string& name : found->second) out.emit({input.getValue(0), name});
  });
}

/// A new instance serves each request.
struct RequestBolt : BaseBatchBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"id", "count"}); }
  void prepare(const Config&, TopologyContext&, BatchOutputCollector& collector, BatchId id) override {
    out = &collector;
    request = id;
  }

  BatchOutputCollector* out = nullptr;
  Value request;
};

struct CountDistinct : RequestBolt {
  void execute(const Tuple& input) override { seen.insert(input.getValue(1)); }
  void finishBatch() override { out->emit({request, seen.size()}); }
  std::set<Value> seen;
};

struct SumCounts : RequestBolt {
  void execute(const Tuple& input) override { sum += input.getLong(1); }
  void finishBatch() override { out->emit({request, sum}); }
  std::int64_t sum = 0;
};

/// The function "reach": how many people follow anybody who has shared a link.
inline StormTopology reach(const drpc::LocalDRPC& server, const Table& sharers, const Table& followers) {
  drpc::LinearDRPCTopologyBuilder builder("reach");
  builder.addBolt(lookUp(sharers, "sharer"), 2);
  builder.addBolt(lookUp(followers, "follower"), 3).shuffleGrouping();
  builder.addBolt(CountDistinct(), 3).fieldsGrouping({"id", "follower"});
  builder.addBolt(SumCounts()).fieldsGrouping({"id"});
  return builder.createLocalTopology(server);
}

}  // namespace starter
