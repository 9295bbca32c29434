// 30,000 look-ups of 20 ms each. One after another they would take ten minutes; here they take under a second.
#include "job.hpp"

using namespace teacup;

class CountByCountry : public BaseBasicBolt {
 public:
  void execute(const Tuple& order, BasicOutputCollector&) override {
    ++counts_[std::string(order.getStringByField("country"))];
  }
  void cleanup() override {
    for (const auto& [country, count] : counts_) std::cout << country << ": " << count << " orders\n";
  }

 private:
  std::map<std::string, int> counts_;
};

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>&) {
    TopologyBuilder builder = look_up::job(30'000);
    builder.setBolt("count", CountByCountry()).globalGrouping("look up");
    StormSubmitter::submitTopology("look-up", {}, builder.createTopology());
  });
}
