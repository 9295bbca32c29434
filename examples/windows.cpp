// The sum of the last ten seconds of readings, every five seconds of event time.
#include <teacup/testkit.hpp>

using namespace teacup;
using namespace std::chrono_literals;

class SlidingSum : public BaseWindowedBolt {
 public:
  void execute(const TupleWindow& window) override {
    for (const Tuple& reading : window.getNew()) sum_ += reading.getLongByField("value");
    for (const Tuple& reading : window.getExpired()) sum_ -= reading.getLongByField("value");
    std::cout << "up to " << window.getEndTimestamp() << " ms: " << sum_ << '\n';
  }

 private:
  std::int64_t sum_ = 0;
};

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>&) {
    TopologyBuilder builder;
    builder.setSpout("readings",
                     testkit::FixedTupleSpout({"time", "value"}, {{1000, 1}, {7000, 10}, {4000, 2}, {12000, 100}}));
    builder.setBolt("sum", windowed(SlidingSum()).withWindow(10s, 5s).withTimestampField("time").withLag(3s))
        .globalGrouping("readings");
    StormSubmitter::submitTopology("windows", {}, builder.createTopology());
  });
}
