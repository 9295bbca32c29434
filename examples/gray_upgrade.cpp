// Tries a new version on one of two workers, sees that it is wrong, and rolls it back.
#include <teacup/testkit.hpp>

using namespace teacup;

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>&) {
    testkit::FeederSpout requests({"price"});
    const auto served = std::make_shared<std::array<std::atomic<int>, 2>>();
    const auto version = [&](std::size_t number) {
      TopologyBuilder builder;
      builder.setSpout("requests", requests);
      builder
          .setBolt("quote", basicBolt({}, [=](const Tuple&, BasicOutputCollector&) { ++(*served)[number - 1]; }), 2)
          .shuffleGrouping("requests");
      return builder.createTopology();
    };
    auto& cluster = dynamic_cast<LocalCluster&>(StormSubmitter::nimbus());
    const auto sendTen = [&] {
      for (int price = 0; price < 10; ++price) requests.feed({price}, price);
      cluster.waitForIdle();
      std::cout << toString(cluster.getTopologyInfo("shop").status) << ": version 1 served "
                << (*served)[0].exchange(0) << ", version 2 served " << (*served)[1].exchange(0) << '\n';
    };

    Config conf = Config().setNumWorkers(2);
    StormSubmitter::submitTopology("shop", conf, version(1));
    sendTen();
    StormSubmitter::submitTopology("shop", conf.put("topology.upgrade", true).put("topology.upgrade.worker.num", 1),
                                   version(2));
    sendTen();
    cluster.rollbackUpgrade("shop");
    sendTen();
    requests.finish();
  });
}
