// yahoo_from_kafka BROKER TOPIC ADS.csv OUT.db: the job of examples/yahoo, on events that are JSON records in
// Kafka.
#include <teacup/connectors/kafka.hpp>
#include <teacup/values/json.hpp>

#include "examples/yahoo/job.hpp"

int main(int argc, char** argv) {
  using namespace yahoo;
  return run(argc, argv, [](const std::vector<std::string>& args) {
    KafkaSpoutConfig events(args.at(0), {args.at(1)});
    events.setRecordTranslator(
        [](const KafkaRecord& record) -> std::optional<Values> {
          const Value event = parseJson(record.value.value_or("{}"));
          if (event["event_type"] != Value("view")) return std::nullopt;
          return Values{event["ad_id"], event["event_type"], event["event_time"]};
        },
        {"ad_id", "event_type", "event_time"});
    StormSubmitter::submitTopology("yahoo", {}, countViews(KafkaSpout(events), args.at(2), args.at(3)));
  });
}
