// At least once: a bolt fails each order the first time, and the spout sends it again.
#include <teacup/teacup.hpp>

#include <deque>
#include <set>

using namespace teacup;

class OrderSpout : public BaseRichSpout {
 public:
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"order"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override { out_ = &out; }
  void nextTuple() override {
    if (due_.empty()) return out_->finish();
    out_->emit({due_.front()}, /*messageId=*/due_.front());
    due_.pop_front();
  }
  void ack(const Value& order) override { std::cout << "order " << order << " is done\n"; }
  void fail(const Value& order) override {
    std::cout << "order " << order << " failed\n";
    due_.push_back(order);
  }

 private:
  std::deque<Value> due_{1, 2, 3};
  SpoutOutputCollector* out_ = nullptr;
};

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>&) {
    TopologyBuilder builder;
    builder.setSpout("orders", OrderSpout());
    builder
        .setBolt("charge",
                 basicBolt({},
                           [tried = std::set<Value>()](const Tuple& order, BasicOutputCollector&) mutable {
                             if (tried.insert(order.getValue(0)).second) throw FailedException();
                           }),
                 2)
        .fieldsGrouping("orders", {"order"});
    StormSubmitter::submitTopology("replay", {}, builder.createTopology());
  });
}
