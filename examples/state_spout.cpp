// A table of prices, of which each task of a bolt keeps a copy.
#include <teacup/testkit.hpp>

using namespace teacup;

class Prices : public BaseStateSpout {
 public:
  void synchronize(SynchronizeOutputCollector& table) override {
    table.add("tea", 3);
    table.add("cake", 5);
  }
};

class Bill : public BaseBasicBolt {
 public:
  void prepare(const Config&, TopologyContext& context) override { prices_ = &subscribedState(context, "prices"); }
  void execute(const Tuple& order, BasicOutputCollector&) override {
    std::cout << order.getString(0) << " costs " << prices_->get(order.getValue(0)) << '\n';
  }

 private:
  SubscribedState* prices_ = nullptr;
};

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>&) {
    TopologyBuilder builder;
    builder.setStateSpout("prices", Prices());
    builder.setSpout("orders", testkit::FixedTupleSpout({"item"}, {{"tea"}, {"cake"}}));
    builder.setBolt("bill", Bill()).shuffleGrouping("orders").subscribeState("prices");
    StormSubmitter::submitTopology("state-spout", {}, builder.createTopology());
  });
}
