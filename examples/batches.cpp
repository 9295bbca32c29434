// Three days of sales, each a batch with its own total.
#include <teacup/teacup.hpp>

using namespace teacup;

class DailySales : public BaseBatchSpout {
 public:
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"batch", "amount"}); }
  bool hasBatch(std::int64_t day) override { return day < 3; }
  void emitBatch(BatchId id, BatchOutputCollector& out) override {
    for (int sale = 1; sale <= id.number * 2; ++sale) out.emit({id, sale * 10});
  }
};

class DailyTotal : public BaseBatchBolt {
 public:
  void prepare(const Config&, TopologyContext&, BatchOutputCollector&, BatchId id) override { day_ = id.number; }
  void execute(const Tuple& sale) override { total_ += sale.getLongByField("amount"); }
  void finishBatch() override { std::cout << "day " << day_ << ": " << total_ << '\n'; }

 private:
  std::int64_t day_ = 0, total_ = 0;
};

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>&) {
    TopologyBuilder builder;
    builder.setSpout("sales", DailySales());
    builder.setBolt("total", DailyTotal()).globalGrouping("sales");
    StormSubmitter::submitTopology("batches", {}, builder.createTopology());
  });
}
