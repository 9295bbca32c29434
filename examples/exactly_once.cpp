// exactly_once FOLDER [ORDERS]: counts orders by item in windows of a second, into files in the folder. Kill it at
// any moment and run it again: each count is written once.
#include <teacup/files/text_reader.hpp>
#include <teacup/state/two_phase_commit_bolt.hpp>
#include <teacup/teacup.hpp>
#include <teacup/text.hpp>

using namespace teacup;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

struct Orders : BaseStatefulSpout {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"item", "time"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { state = &given; }
  void nextTuple() override {
    const std::int64_t next = state->get("next", 0).asLong();
    if (next == count) return out->finish();
    out->emit({next % 3 == 0 ? "cake" : "tea", next + 1});
    state->put("next", next + 1);
  }
  std::int64_t count = 0;
  SpoutOutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

struct CountOrders : BaseAggregatingWindowedBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"end", "item", "count"});
  }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void add(Value& count, const Tuple&) override { count = count.isNull() ? 1 : count.asLong() + 1; }
  void execute(const TupleWindow& window) override {
    out->emit({window.getEndTimestamp(), window.getKey(), window.getAggregate()});
  }
  OutputCollector* out = nullptr;
};

/// A transaction is a file, which is committed by giving it its final name. Against a loss of power it would also
/// have to be synced.
struct FileForEachCheckpoint : BaseTwoPhaseCommitBolt {
  void execute(const Tuple& input) override {
    lines += text::cat(input.getLong(0), " ", input.getString(1), " ", input.getLong(2), "\n");
  }
  Value prepareTransaction(std::int64_t txid) override {
    if (lines.empty()) return {};
    writeTextFile(folder / text::cat(txid, ".prepared"), std::exchange(lines, {}));
    return std::to_string(txid);
  }
  void commitTransaction(const Value& handle) override {
    const fs::path prepared = folder / text::cat(handle.asString(), ".prepared");
    if (fs::exists(prepared)) fs::rename(prepared, fs::path(prepared).replace_extension("txt"));
  }
  void abortTransactions() override {
    lines.clear();
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
      if (file.path().extension() == ".prepared") fs::remove(file);
    }
  }
  fs::path folder;
  std::string lines;
};

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>& args) {
    if (args.empty()) throw Error("give a folder for the state and the results");
    Orders orders;
    orders.count = args.size() > 1 ? std::stoll(args[1]) : 3000;
    FileForEachCheckpoint sink;
    fs::create_directories(sink.folder = args[0]);

    TopologyBuilder builder;
    builder.setSpout("orders", orders);
    builder
        .setBolt("count",
                 windowed(CountOrders()).withTumblingWindow(1s).withKeyFields({"item"}).withTimestampField("time"),
                 2)
        .fieldsGrouping("orders", {"item"});
    builder.setBolt("files", sink).globalGrouping("count");
    builder.conf().put("teacup.guarantee", "exactly-once");
    builder.conf()
        .put("topology.state.provider", "sqlite")
        .put("topology.state.provider.config", (sink.folder / "job.db").string());
    StormSubmitter::submitTopology("orders", {}, builder.createTopology());
  });
}
