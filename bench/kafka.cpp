// The Kafka spout beside a bare consumer, on the broker that TEACUP_KAFKA names. Both times include connecting.
#include <teacup/connectors/kafka.hpp>
#include <teacup/text.hpp>

#include <unistd.h>

#include "bench/support.hpp"
#include "tests/connectors/real_kafka.hpp"

namespace bench {
namespace {

using tests::RealKafka;

struct FilledTopic {
  static constexpr int kPartitions = 4;
  static constexpr std::size_t kValueBytes = 100;

  static const FilledTopic& get() {
    static const FilledTopic kTopic;
    return kTopic;
  }
  FilledTopic() {
    kafka.createTopic(name, kPartitions);
    for (std::size_t i = 0; i < records; ++i)
      kafka.send(name, {std::to_string(i), std::string(kValueBytes, 'x'), 1, i % kPartitions});
    kafka.flush();
  }

  RealKafka kafka{std::getenv("TEACUP_KAFKA")};
  std::string name = text::cat("bench-", ::getpid());
  std::size_t records = scaled(8'000'000);
};

// With its default queue, librdkafka 2.0 pauses for up to a second whenever that is full.
const std::map<std::string, std::string> kLongQueue{{"queued.min.messages", "10000000"},
                                                    {"queued.max.messages.kbytes", "1000000"}};

Figures bareConsumer(std::map<std::string, std::string> props) {
  const FilledTopic& topic = FilledTopic::get();
  props.insert({{"group.id", "bare"}, {"enable.auto.commit", "false"}});
  std::size_t bytes = 0;
  RealKafka::Client consumer(nullptr, nullptr);
  const double seconds = timed([&] {
    consumer = topic.kafka.client(RD_KAFKA_CONSUMER, props);
    for (int partition = 0; partition < FilledTopic::kPartitions; ++partition)
      rd_kafka_incremental_assign(consumer.get(), RealKafka::listOf(topic.name, partition, 0).get());
    for (std::size_t i = 0; i < topic.records; ++i) {
      rd_kafka_message_t* message = rd_kafka_consumer_poll(consumer.get(), 60'000);
      check(message != nullptr, "a record is missing");
      bytes += message->len;
      rd_kafka_message_destroy(message);
    }
  });
  check(bytes == topic.records * FilledTopic::kValueBytes, "the records are wrong");
  return {{"per_second", static_cast<double>(topic.records) / seconds}};
}

Figures kafkaSpout(const char* guarantee, const std::map<std::string, std::string>& props) {
  const FilledTopic& topic = FilledTopic::get();
  connectors::KafkaSpoutConfig config(std::getenv("TEACUP_KAFKA"), {topic.name});
  config.setFirstPollOffsetStrategy(connectors::FirstPollOffsetStrategy::EARLIEST).setStopAtEnd();
  for (const auto& [name, value] : props) config.setProp(name, value);
  TopologyBuilder builder;
  builder.conf().put(keys::kGuarantee, guarantee).put(keys::kStateProvider, "memory");
  builder.setSpout("kafka", connectors::KafkaSpout(config));
  builder.setBolt("sink", sinkBolt()).shuffleGrouping("kafka");
  LocalCluster cluster;
  const double seconds = timed([&] {
    cluster.submitTopology("bench", {}, builder.createTopology());
    cluster.awaitCompletion("bench");
  });
  check(cluster.getTopologyInfo("bench").countsOf("kafka").emitted == topic.records,
        "records were lost or repeated");
  return {{"per_second", static_cast<double>(topic.records) / seconds}};
}

void addKafka() {
  if (std::getenv("TEACUP_KAFKA") == nullptr) return;
  for (const bool isLong : {false, true}) {
    const std::string queue = isLong ? "/long_queue" : "/defaults";
    const auto props = isLong ? kLongQueue : std::map<std::string, std::string>();
    add("kafka/bare" + queue, 3, [props] { return bareConsumer(props); });
    add("kafka/at_least_once" + queue, 3, [props] { return kafkaSpout("at-least-once", props); });
    add("kafka/exactly_once" + queue, 3, [props] { return kafkaSpout("exactly-once", props); });
  }
}

const Suite kKafka(addKafka);

}  // namespace
}  // namespace bench
