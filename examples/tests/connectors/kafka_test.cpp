#include <gtest/gtest.h>
#include <teacup/connectors/kafka.hpp>
#include <teacup/testkit.hpp>

namespace {

using namespace teacup;
using namespace teacup::connectors;

StormTopology copying(const KafkaBrokers& brokers) {
  TopologyBuilder builder;
  builder.conf().put("teacup.guarantee", "exactly-once");
  builder.setSpout("in", KafkaSpout(KafkaSpoutConfig(brokers, {"orders"}).setGroupId("copier").setStopAtEnd()));
  builder.setBolt("out", KafkaBolt(brokers, "copies").withMessageField("value")).shuffleGrouping("in");
  return builder.createTopology();
}

TEST(KafkaExample, CopiesEachOrderOnceThoughTasksCrash) {
  testkit::explore(
      [](testkit::Trial& trial) {
        const MemoryKafka kafka;
        kafka.createTopic("orders", 2);
        kafka.createTopic("copies");
        for (const char* order : {"tea", "cake", "jam"}) kafka.send("orders", {.value = order});
        trial.completeTopology(copying(kafka));
        EXPECT_EQ(kafka.read("copies").size(), 3U);
      },
      {.schedules = 100, .faults = {Fault::crash("", 0.05, 2)}});
}

}  // namespace
