// One suite for the MemoryKafka and, where TEACUP_KAFKA has its address, for a real broker.
#include <teacup/connectors/kafka.hpp>

#include <random>

#include "real_kafka.hpp"
#include "silent_server.hpp"
#include "support.hpp"

namespace teacup::tests {
namespace {

using Record = MemoryKafka::Record;
using enum FirstPollOffsetStrategy;
enum class Backend { Simulated, Threads, Real };

struct CountByTime : BaseAggregatingWindowedBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"end", "count", "further"});
  }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void add(Value& count, const Tuple&) override { count = count.isNull() ? 1 : count.asLong() + 1; }
  void execute(const TupleWindow& window) override {
    out->emit({window.getEndTimestamp(), window.getAggregate(), window.isFurtherFiring()});
  }
  OutputCollector* out = nullptr;
};

class Kafka : public testing::TestWithParam<Backend> {
 protected:
  Kafka() {
    if (GetParam() == Backend::Real) real.emplace(std::getenv("TEACUP_KAFKA"));
  }

  template <class Call>
  auto on(const Call& call) {
    return real ? call(*real) : call(memory);
  }
  KafkaBrokers brokers() const { return real ? KafkaBrokers(std::getenv("TEACUP_KAFKA")) : KafkaBrokers(memory); }
  void create(const std::string& name, int partitions) {
    on([&](auto& kafka) { kafka.createTopic(name, partitions); });
  }
  void send(const std::string& name, const std::vector<Record>& records) {
    for (const Record& record : records) on([&](auto& kafka) { kafka.send(name, record); });
    if (real) real->flush();
  }
  /// Sends the values from `first` on, dealt out over the partitions, each with its number as its time.
  void sendNumbers(int first, int count, int partitions = 1) {
    std::vector<Record> records;
    for (int n = first; n < first + count; ++n) records.push_back({{}, std::to_string(n), n + 1, n % partitions});
    send(topic, records);
  }
  std::optional<std::int64_t> committed(int partition = 0) {
    return on([&](auto& kafka) { return kafka.committed(topic, topic, partition); });
  }
  std::vector<Values> read(const std::string& name) {
    std::vector<Values> rows;
    for (const Record& record : on([&](auto& kafka) { return kafka.read(name); })) {
      rows.push_back({record.key ? Value(*record.key) : Value(), record.value ? Value(*record.value) : Value(),
                      *record.partition});
    }
    return rows;
  }

  /// A transaction shows a moment after its commit has been answered.
  std::vector<Record> awaitRecords(const std::string& name, std::size_t count) {
    std::vector<Record> records;
    while (records.size() < count) records = on([&](auto& kafka) { return kafka.read(name); });
    return records;
  }

  KafkaSpoutConfig config() const {
    return KafkaSpoutConfig(brokers(), {topic})
        .setGroupId(topic)
        .setOutputFields({"value"})
        .setPartitionRefreshPeriodMs(100);
  }
  /// Returns the values of one run up to the topic's end.
  std::string valuesOf(KafkaSpoutConfig given) {
    std::string values;
    for (const Values& tuple : complete(pair(KafkaSpout(given.setStopAtEnd()), sink())).readTuples("spout")) {
      values += tuple[0].asString();
    }
    return values;
  }
  testkit::CompletedTopology complete(const TopologyBuilder& builder, const Config& conf = quiet()) {
    return completeTopology(
        builder.createTopology(),
        {.conf = conf, .realThreads = GetParam() != Backend::Simulated, .timeout = 200s, .realOutputs = true});
  }
  Bolt noting(const std::function<bool(const Tuple&)>& acks = {}) {
    return {{"n"}, [this, acks](const Tuple& input, OutputCollector& out) {
              if (!acks || acks(input)) {
                out.ack(input);
              } else {
                out.fail(input);
              }
              notes.add(input.getValues());
            }};
  }
  void letTimePass() {
    if (cluster.isSimulated()) {
      cluster.advanceClusterTime(10ms);
    } else {
      std::this_thread::yield();
    }
  }
  std::vector<Values> noted(std::size_t count) {
    while (cluster.isSimulated() && notes.items().size() < count) cluster.advanceClusterTime(1ms);
    return notes.items(count);
  }
  /// Returns why the topology "t" fails, which the caller has seen to.
  std::string failure() {
    while (cluster.getTopologyInfo("t").status != TopologyStatus::Failed) letTimePass();
    std::string cause = thrown([&] { cluster.awaitCompletion("t"); });
    thrown([&] { cluster.killTopology("t", {.wait_secs = 0}); });
    return cause;
  }
  /// Commits an offset to the group, as another program would.
  void commitByHand(std::int64_t offset) {
    if (!real) {
      // Only a spout commits to a MemoryKafka, so one reads up to that offset of records that then vanish.
      const auto end = static_cast<int>(memory.read(topic).size());
      sendNumbers(end, static_cast<int>(offset) - end);
      valuesOf(config());
      memory.truncate(topic, 0, end);
      return;
    }
    const RealKafka::Client consumer = real->client(RD_KAFKA_CONSUMER, {{"group.id", topic}});
    ASSERT_EQ(rd_kafka_commit(consumer.get(), RealKafka::listOf(topic, 0, offset).get(), 0),
              RD_KAFKA_RESP_ERR_NO_ERROR);
  }
  static std::int64_t metric(const TopologyInfo& info, const std::string& name) {
    double sum = 0;
    for (const TaskInfo& task : info.tasks) {
      for (const MetricSnapshot& one : task.metrics) sum += one.name == name ? one.value : 0;
    }
    return static_cast<std::int64_t>(sum);
  }

  MemoryKafka memory;
  std::optional<RealKafka> real;
  const std::string topic = GetParam() == Backend::Real ? text::cat("t", std::random_device()()) : "t";
  // It outlives the cluster, in which a topology that has failed may still be closing its state.
  const TemporaryFolder folder;
  Notes<Values> notes;
  LocalCluster cluster{GetParam() == Backend::Simulated ? ClusterOptions{.simulation = variedSimulation(5)}
                                                        : ClusterOptions()};
};

std::vector<Backend> backends() {
  return std::getenv("TEACUP_KAFKA") != nullptr ? std::vector{Backend::Real}
                                                : std::vector{Backend::Simulated, Backend::Threads};
}
std::string nameOf(const testing::TestParamInfo<Backend>& backend) {
  if (backend.param == Backend::Real) return "ARealBroker";
  return backend.param == Backend::Threads ? "MemoryOnThreads" : "MemorySimulated";
}
INSTANTIATE_TEST_SUITE_P(On, Kafka, testing::ValuesIn(backends()), nameOf);

TEST_P(Kafka, EmitsStormsFieldsAndTellsNullFromEmpty) {
  create(topic, 1);
  send(topic, {{"k", std::string("\0\xFF", 2)}, {{}, ""}, {"", {}}});
  EXPECT_THAT(
      complete(pair(KafkaSpout(KafkaSpoutConfig(brokers(), {topic}).setStopAtEnd()), sink())).readTuples("spout"),
      TuplesAre({{topic, 0, 0, "k", Bytes{0, 255}}, {topic, 0, 1, nullptr, ""}, {topic, 0, 2, "", nullptr}}));
}

TEST_P(Kafka, EachPartitionHasOneTaskAndKeepsItsOrder) {
  create(topic, 6);
  sendNumbers(0, 600, 6);
  TopologyBuilder builder;
  builder.setSpout("spout", KafkaSpout(config().setOutputFields({"partition", "offset"}).setStopAtEnd()), 3);
  const auto result = complete(builder);
  std::map<int, std::set<Value>> partitionsByTask;
  std::map<Value, std::int64_t> counts;
  for (const auto& tuple : result.captured("spout")) {
    partitionsByTask[tuple.task].insert(tuple.values[0]);
    EXPECT_EQ(tuple.values[1], Value(counts[tuple.values[0]]));
    ++counts[tuple.values[0]];
  }
  EXPECT_THAT(partitionsByTask,
              AllOf(testing::SizeIs(3), testing::Each(testing::Pair(testing::_, testing::SizeIs(2)))));
  EXPECT_THAT(counts, AllOf(testing::SizeIs(6), testing::Each(testing::Pair(testing::_, 100))));
  EXPECT_EQ(committed(5), 100);
}

TEST_P(Kafka, ATestMovesNoOffsetOfARealGroup) {
  create(topic, 1);
  sendNumbers(0, 3);
  const auto result = completeTopology(pair(KafkaSpout(config().setStopAtEnd()), sink()).createTopology(),
                                       {.realThreads = GetParam() != Backend::Simulated, .timeout = 200s});
  EXPECT_THAT(result.readTuples("spout"), TuplesAre({{"0"}, {"1"}, {"2"}}));
  EXPECT_EQ(committed(), real ? std::nullopt : std::optional<std::int64_t>(3));
}

TEST_P(Kafka, EachStrategyStartsWhereStormsDoes) {
  create(topic, 1);
  sendNumbers(0, 4);
  const auto from = [&](FirstPollOffsetStrategy strategy, const std::string& group) {
    return valuesOf(config().setFirstPollOffsetStrategy(strategy).setStartTimeStamp(3).setGroupId(topic + group));
  };
  EXPECT_EQ(from(UNCOMMITTED_EARLIEST, "a") + "|" + from(UNCOMMITTED_LATEST, "b") + "|" +
                from(UNCOMMITTED_TIMESTAMP, "c"),
            "0123||23");
  sendNumbers(4, 1);
  EXPECT_EQ(from(UNCOMMITTED_EARLIEST, "a") + "|" + from(UNCOMMITTED_LATEST, "b") + "|" +
                from(UNCOMMITTED_TIMESTAMP, "c"),
            "4|4|4");
  sendNumbers(5, 1);
  EXPECT_EQ(from(EARLIEST, "a") + "|" + from(LATEST, "b") + "|" + from(TIMESTAMP, "c"), "012345||2345");
}

TEST_P(Kafka, CommitsOnlyUpToTheFirstRecordThatIsNotAcked) {
  create(topic, 1);
  sendNumbers(0, 6);
  const Bolt keepsThree({"n"}, [](const Tuple& input, OutputCollector& out) {
    if (input.getString(0) != "3") out.ack(input);
  });
  struct Hook : ITaskHook {
    void spoutAck(const Value&) override { seen->add({}); }
    Notes<Values>* seen = nullptr;
  } hook;
  hook.seen = &notes;
  TopologyBuilder builder = pair(KafkaSpout(config()), keepsThree);
  builder.addTaskHook(hook);
  cluster.submitTopology("t", quiet(), builder.createTopology());
  noted(5);
  cluster.killTopology("t", {.wait_secs = 0});
  EXPECT_EQ(committed(), 3);
  EXPECT_EQ(valuesOf(config()), "345");
}

TEST_P(Kafka, RetriesAFailedRecordAloneUntilItsLimit) {
  create(topic, 1);
  sendNumbers(0, 3);
  const auto result = complete(pair(KafkaSpout(config().setRetry({.maxRetries = 2}).setStopAtEnd()),
                                    noting([](const Tuple& input) { return input.getString(0) != "1"; })));
  EXPECT_THAT(notes.items(), UnorderedTuplesAre({{"0"}, {"1"}, {"1"}, {"1"}, {"2"}}));
  EXPECT_EQ(metric(result.info(), "dropped_records"), 1);
  EXPECT_EQ(committed(), 3);
}

TEST_P(Kafka, ReadsNoFurtherThanItsLimitPastAFailingRecord) {
  create(topic, 1);
  sendNumbers(0, 9);
  complete(pair(KafkaSpout(config().setMaxUncommittedOffsets(3).setStopAtEnd()),
                noting([fails = std::make_shared<int>(0)](const Tuple& input) {
                  if (input.getString(0) != "0") return true;
                  ++*fails;
                  return *fails > 7;
                })));
  std::string order;
  for (const Values& tuple : notes.items()) order += tuple[0].asString();
  EXPECT_EQ(order.size(), 16U);
  EXPECT_EQ(order.substr(order.find('3')), "345678");
}

TEST_P(Kafka, TheOtherGuaranteesRetryNothing) {
  create(topic, 1);
  for (const auto guarantee : {ProcessingGuarantee::AT_MOST_ONCE, ProcessingGuarantee::NO_GUARANTEE}) {
    const auto next = static_cast<int>(notes.items().size());
    sendNumbers(next, 1);
    const auto fails = [&](const Tuple&) {
      if (guarantee == ProcessingGuarantee::AT_MOST_ONCE) {
        EXPECT_EQ(committed(), 1);
      }
      return false;
    };
    complete(pair(KafkaSpout(config().setProcessingGuarantee(guarantee).setStopAtEnd()), noting(fails)));
    EXPECT_EQ(committed(), next + 1);
  }
  EXPECT_THAT(notes.items(), TuplesAre({{"0"}, {"1"}}));
}

TEST_P(Kafka, ATranslatorMayPassRecordsOver) {
  create(topic, 1);
  sendNumbers(0, 5);
  const auto odd = [](const KafkaRecord& record) {
    return record.offset % 2 == 1 ? std::optional(Values{*record.value}) : std::nullopt;
  };
  EXPECT_EQ(valuesOf(config().setRecordTranslator(odd, {"n"})), "13");
  EXPECT_EQ(committed(), 5);
}

TEST_P(Kafka, NewPartitionsAndTopicsAreReadFromTheirStartEvenAfterLatest) {
  create(topic, 1);
  sendNumbers(0, 1);
  KafkaSpoutConfig latest(brokers(), {"^" + topic + "(-more)?"});
  latest.setGroupId(topic).setOutputFields({"value"}).setPartitionRefreshPeriodMs(100).setFirstPollOffsetStrategy(
      LATEST);
  cluster.submitTopology("t", quiet(), pair(KafkaSpout(latest), noting()).createTopology());
  while (!committed()) letTimePass();
  for (const std::string& name : {topic + "-other", topic + "-more", topic}) {
    create(name, 2);
    send(name, {{{}, name, 1, 1}});
  }
  EXPECT_THAT(noted(2), UnorderedTuplesAre({{topic}, {topic + "-more"}}));
}

TEST_P(Kafka, ARestartedTaskDoesNotChooseItsStartAgain) {
  create(topic, 1);
  cluster.submitTopology("t", quiet(),
                         pair(KafkaSpout(config().setFirstPollOffsetStrategy(LATEST)), noting()).createTopology());
  while (!committed()) letTimePass();
  cluster.deactivate("t");
  sendNumbers(0, 2);
  cluster.killWorker(cluster.getTopologyInfo("t").workers[0].id);
  cluster.activate("t");
  EXPECT_THAT(noted(2), TuplesAre({{"0"}, {"1"}}));
}

TEST_P(Kafka, RecordsThatWereDeletedUnreadFailTheJobUnlessItSkipsThem) {
  create(topic, 1);
  sendNumbers(0, 2);
  valuesOf(config());
  sendNumbers(2, 4);
  on([&](auto& kafka) { kafka.deleteRecords(topic, 0, 5); });
  for (const Config& conf : {quiet(), exactlyOnce()}) {
    EXPECT_THAT(thrown([&] { complete(pair(KafkaSpout(config().setStopAtEnd()), sink()), conf); }),
                AllOf(HasSubstr("offsets 2 to 4 of partition 0"), HasSubstr("setSkipDeletedRecords")));
  }
  const auto result = complete(pair(KafkaSpout(config().setSkipDeletedRecords().setStopAtEnd()), sink()));
  EXPECT_THAT(result.readTuples("spout"), TuplesAre({{"5"}}));
  EXPECT_EQ(metric(result.info(), "missed_records"), 3);
}

TEST_P(Kafka, RecordsThatAreDeletedUnreadDuringARunFailTheJobUnlessItSkipsThem) {
  create(topic, 1);
  constexpr int kCount = 40;
  // Each record is a batch of its own, and the client queues one, so that most stay on the broker.
  for (int n = 0; n < kCount; ++n) sendNumbers(n, 1);
  std::int64_t deleted = 0;
  const auto run = [&](bool skips) {
    KafkaSpoutConfig slow =
        config().setFirstPollOffsetStrategy(EARLIEST).setMaxUncommittedOffsets(1).setStopAtEnd();
    slow.setProp("queued.min.messages", 1).setProp("fetch.message.max.bytes", 1).setSkipDeletedRecords(skips);
    const std::int64_t first = deleted;
    deleted = skips ? kCount - 1 : kCount / 2;
    return complete(pair(KafkaSpout(slow), noting([&](const Tuple& input) {
                           if (input.getString(0) != std::to_string(first)) return true;
                           on([&](auto& kafka) { kafka.deleteRecords(topic, 0, deleted); });
                           return true;
                         })));
  };
  EXPECT_THAT(thrown([&] { run(false); }), HasSubstr("to 19 of partition 0"));
  const auto result = run(true);
  const std::vector<Values> tuples = result.readTuples("spout");
  EXPECT_EQ(tuples.back(), Values{"39"});
  EXPECT_GT(metric(result.info(), "missed_records"), 0);
  EXPECT_EQ(metric(result.info(), "missed_records") + std::ssize(tuples), kCount / 2);
}

TEST_P(Kafka, ATopicThatIsMadeAnewDuringARunFailsTheJobAndItsRestart) {
  create(topic, 1);
  sendNumbers(0, 100);
  const Config conf = withStateIn(folder).put(keys::kCheckpointInterval, 20);
  cluster.submitTopology("t", conf, pair(KafkaSpout(config()), sink()).createTopology());
  while (committed() != 100) letTimePass();
  on([&](auto& kafka) { kafka.recreateTopic(topic); });
  EXPECT_THAT(failure(), HasSubstr("made anew"));
  sendNumbers(1000, 150);
  EXPECT_THAT(thrown([&] { runToTheEnd(cluster, pair(KafkaSpout(config().setStopAtEnd()), sink()), conf); }),
              HasSubstr("made anew"));
}

TEST_P(Kafka, AGroupThatVanishesDuringARunIsTakenForANewTopic) {
  create(topic, 1);
  sendNumbers(0, 1);
  const auto deletes = [&](const Tuple&) {
    on([&](auto& kafka) { kafka.deleteGroup(topic); });
    return true;
  };
  cluster.submitTopology("t", forReal(quiet()), pair(KafkaSpout(config()), noting(deletes)).createTopology());
  noted(1);
  cluster.deactivate("t");
  EXPECT_THAT(failure(), HasSubstr("has gone while the spout was running"));
  EXPECT_EQ(committed(), std::nullopt);
}

TEST_P(Kafka, AGroupsOffsetPastTheEndIsResetAtLeastOnceAndRefusedExactlyOnce) {
  create(topic, 1);
  sendNumbers(0, 3);
  valuesOf(config());
  commitByHand(100);
  EXPECT_THAT(thrown([&] { complete(pair(KafkaSpout(config().setStopAtEnd()), sink()), exactlyOnce()); }),
              HasSubstr("is 100, but the partition ends at 3"));
  EXPECT_EQ(valuesOf(config()), "012");
  EXPECT_EQ(committed(), 3);
}

TEST_P(Kafka, TheOffsetOfAQuietPartitionIsCommittedAgain) {
  create(topic, 1);
  sendNumbers(0, 2);
  cluster.submitTopology("t", quiet(),
                         pair(KafkaSpout(config().setOffsetCommitPeriodMs(10)), sink()).createTopology());
  while (committed() != 2) letTimePass();
  // A broker needs a minute to let an offset expire. Another program's commit shows as well whether one is renewed.
  // This program commits its start, and fails before it can commit more.
  const auto fails = [](const KafkaRecord&) -> std::optional<Values> { throw Error("it has committed 0"); };
  EXPECT_THAT(
      thrown([&] { valuesOf(config().setFirstPollOffsetStrategy(EARLIEST).setRecordTranslator(fails, {"n"})); }),
      HasSubstr("it has committed 0"));
  while (committed() != 2) letTimePass();
}

TEST_P(Kafka, APatternMeansWhatItDoesInJavaAndMustMatchWhenTheSpoutStopsAtTheEnd) {
  for (const std::string& name : {topic + ".a-b_1", topic + ".a.b"}) {
    create(name, 1);
    send(name, {{{}, name, 1}});
  }
  const auto valuesFor = [&](const std::string& pattern) {
    return valuesOf(KafkaSpoutConfig(brokers(), {"^" + topic + pattern}).setOutputFields({"value"}));
  };
  EXPECT_EQ(valuesFor(R"(\.(?:[\w-]+\d|a))"), topic + ".a-b_1");
  EXPECT_THAT(thrown([&] { valuesFor("-none.*"); }), HasSubstr("no topic matches"));
  EXPECT_THAT(thrown<UsageError>([&] { valuesFor("[a-z&&[^b]]"); }), HasSubstr("intersects classes"));
  EXPECT_THAT(thrown<UsageError>([&] { valuesFor("("); }), HasSubstr("is not a regular expression"));
}

TEST_P(Kafka, ACopyKeepsBytesHeadersAndTimestampsUnderEachGuarantee) {
  create(topic, 1);
  const std::vector<Record> records{{.key = "\xFF",
                                     .value = "\xC3",
                                     .timestamp = 7,
                                     .headers = {{"a", "1"}, {"a", ""}, {"b", std::nullopt}, {"c", "\xFE"}}},
                                    {.value = "tea", .timestamp = 8}};
  send(topic, records);
  for (const bool isExact : {false, true}) {
    const std::string copy = text::cat(topic, "-", isExact ? "exact" : "acked");
    create(copy, 1);
    KafkaSpoutConfig source = config().setGroupId(copy).setOutputFields({"key", "value", "timestamp", "headers"});
    KafkaBolt bolt(brokers(), copy);
    bolt.withMessageField("value").withTimestampField("timestamp").withHeadersField("headers");
    const auto result = complete(pair(KafkaSpout(source.setStopAtEnd()), bolt.setProp("transactional.id", copy)),
                                 isExact ? exactlyOnce() : quiet());
    const Value headers = Value::list({Value::list({"a", "1"}), Value::list({"a", ""}), Value::list({"b", nullptr}),
                                       Value::list({"c", Bytes{0xFE}})});
    EXPECT_THAT(result.readTuples("spout"),
                TuplesAre({{Bytes{0xFF}, Bytes{0xC3}, 7, headers}, {nullptr, "tea", 8, ValueList()}}));
    const std::vector<Record> copied = awaitRecords(copy, records.size());
    const auto partsOf = [](const Record& one) { return std::tie(one.key, one.value, one.timestamp, one.headers); };
    ASSERT_EQ(copied.size(), records.size());
    for (std::size_t i = 0; i < records.size(); ++i) EXPECT_EQ(partsOf(copied[i]), partsOf(records[i]));
  }
}

TEST_P(Kafka, AMissingTopicIsNamed) {
  EXPECT_THAT(thrown([&] { valuesOf(config()); }), HasSubstr(text::quote(topic) + " does not exist"));
}

TEST_P(Kafka, APartitionThatLagsIsNotLateAndAnEmptyOneHoldsNothingBack) {
  constexpr int kCount = 3000;
  create(topic, 3);
  std::vector<Record> records;
  for (int n = 1; n <= kCount; ++n) records.push_back({{}, {}, n, 0});
  for (int n = 1; n <= kCount; n += 100) records.push_back({{}, {}, n, 1});  // It gets to its end at once.
  records.insert(records.end(), {{{}, {}, 9000, 0}, {{}, {}, 9000, 1}});
  send(topic, records);
  const Bolt slow({"timestamp"}, [](const Tuple& input, OutputCollector& out) {
    if (input.getLong(0) % 50 == 0) sleep(10ms);
    out.emit(input, input.getValues());
    out.ack(input);
  });
  TopologyBuilder builder;
  builder.setSpout("spout", KafkaSpout(config().setOutputFields({"timestamp"})));
  builder.setBolt("slow", slow).shuffleGrouping("spout");
  builder
      .setBolt(
          "count",
          windowed(CountByTime()).withTumblingWindow(1s).withTimestampField("timestamp").withWatermarkInterval(5ms))
      .globalGrouping("slow");
  builder.setBolt("note", noting()).globalGrouping("count");
  Config conf = quiet().put(keys::kIdleTimeout, 50).put(keys::kReceiveBuffer, 16);
  // With real brokers, the job would otherwise leave its state in the working folder.
  if (real) conf = withStateIn(folder, conf);
  cluster.submitTopology("t", conf, builder.createTopology());
  std::vector<Values> fired = noted(3);
  fired.resize(3);
  EXPECT_THAT(fired, ElementsAre(Values{1000, 1010, false}, Values{2000, 1010, false}, Values{3000, 1010, false}));
  EXPECT_EQ(cluster.getTopologyInfo("t").countsOf("count").late, 0U);
}

TEST_P(Kafka, TheBoltPartitionsAsJavasClientDoes) {
  create(topic, 10);
  const std::vector<Values> inputs{
      {"21", "a"}, {"foobar", Value::list({1})}, {"a-little-bit-long-string", nullptr}, {"abc", Bytes{65}}};
  complete(pair(FixedTupleSpout({"key", "message"}, inputs), KafkaBolt(brokers(), topic)));
  // Their hashes are -973932308, -790332482, -985981536 and 479470107.
  EXPECT_THAT(
      read(topic),
      UnorderedTuplesAre(
          {{"21", "a", 0}, {"foobar", "[1]", 6}, {"a-little-bit-long-string", nullptr, 2}, {"abc", "A", 7}}));
}

TEST_P(Kafka, TheBoltRefusesWhatKafkaWould) {
  create(topic, 1);
  const auto failure = [&](const Values& input) {
    return thrown([&] {
      complete(pair(FixedTupleSpout({"to", "message"}, {input}), KafkaBolt(brokers(), topic).withTopicField("to")),
               exactlyOnce());
    });
  };
  EXPECT_THAT(failure({nullptr, std::string(1'000'000, 'x')}), HasSubstr("too large for message.max.bytes"));
  EXPECT_THAT(failure({"a b", ""}), HasSubstr("cannot be a topic's name"));
  EXPECT_THAT(read(topic), IsEmpty());
}

TEST_P(Kafka, FromTopicToTopicNothingIsLostOrDoubledThoughWorkersDie) {
  create(topic, 3);
  create(topic + "-out", 2);
  TopologyBuilder builder;
  builder.setSpout("spout", KafkaSpout(config()), 2);
  builder
      .setBolt("out",
               KafkaBolt(brokers(), topic + "-out").withMessageField("value").setProp("transactional.id", topic), 2)
      .shuffleGrouping("spout");
  builder.setBolt("note", noting()).shuffleGrouping("spout");
  const Config conf = withStateIn(folder).put(keys::kCheckpointInterval, 20).setNumWorkers(2);
  cluster.submitTopology("t", conf, builder.createTopology());
  std::vector<Values> expected;
  for (int round = 0; round < 4; ++round) {
    const std::size_t before = notes.items().size();
    sendNumbers(round * 100, 100, 3);
    noted(before + 100);
    cluster.killWorker(cluster.getTopologyInfo("t").workers[static_cast<std::size_t>(round % 2)].id);
  }
  cluster.killTopology("t", {.wait_secs = 0});
  builder = TopologyBuilder();
  builder.setSpout("spout", KafkaSpout(config().setStopAtEnd()), 2);
  builder
      .setBolt("out",
               KafkaBolt(brokers(), topic + "-out").withMessageField("value").setProp("transactional.id", topic), 2)
      .shuffleGrouping("spout");
  runToTheEnd(cluster, builder, conf);
  std::vector<Values> found;
  // A transaction shows a moment after its commit has been answered.
  for (int looks = 0; found.size() < 400 && looks < 100; ++looks) found = read(topic + "-out");
  for (Values& row : found) row = {std::stoi(std::string(row[1].asString()))};
  expected.reserve(400);
  for (int n = 0; n < 400; ++n) expected.push_back({n});
  EXPECT_EQ(sorted(found), expected);
  EXPECT_EQ(committed(0), 134);
}

TEST_P(Kafka, ASecondProgramWithTheSameTransactionalIdStopsTheFirst) {
  create(topic, 1);
  const auto writer = [&](const ComponentObject& spout) {
    return pair(spout, KafkaBolt(brokers(), topic).setProp("transactional.id", topic)).createTopology();
  };
  const std::string lines = folder.write("in", "a\n");
  cluster.submitTopology("first", exactlyOnce().put(keys::kCheckpointInterval, 20),
                         writer(componentObject(FileSpout(lines, FileFormat::Lines, {"message"}).following())));
  while (read(topic).empty()) letTimePass();
  cluster.submitTopology("second", exactlyOnce(), writer(componentObject(FixedTupleSpout({"message"}, {{"b"}}))));
  cluster.awaitCompletion("second");
  append(lines, "c\n");
  EXPECT_THAT(thrown([&] { cluster.awaitCompletion("first"); }),
              HasSubstr("another program has taken the transactional.id"));
}

TEST(ARealBroker, ExactlyOnceNamesTheRightsThatItLacksAndNeedsNoOthers) {
  const char* address = std::getenv("TEACUP_KAFKA");
  if (address == nullptr) GTEST_SKIP() << "only a real broker has access control lists";
  RealKafka kafka(address);
  const std::string name = text::cat("t", std::random_device()());
  kafka.createTopic(name, 1);
  std::string user;
  std::string password;
  std::ifstream(TEACUP_ROOT "/build/kafka/login") >> user >> password;
  const int saslPort = std::stoi(std::strchr(address, ':') + 1) + 1;
  KafkaBolt bolt(text::cat("127.0.0.1:", saslPort), name);
  bolt.setProp("security.protocol", "SASL_PLAINTEXT").setProp("sasl.mechanism", "PLAIN");
  bolt.setProp("sasl.username", "guest").setProp("sasl.password", password).setProp("transactional.id", name);
  const TemporaryFolder folder;
  const auto run = [&] {
    LocalCluster cluster;
    runToTheEnd(cluster, pair(FixedTupleSpout({"message"}, {{"tea"}}), bolt), withStateIn(folder));
  };
  const auto namesRights =
      AllOf(HasSubstr("Write and Read on its topics"), HasSubstr("Read on the group \"" + name + "-0"));

  kafka.allowGuest(RD_KAFKA_ACL_OPERATION_WRITE, RD_KAFKA_RESOURCE_TOPIC, name);
  kafka.allowGuest(RD_KAFKA_ACL_OPERATION_DESCRIBE, RD_KAFKA_RESOURCE_GROUP, name);
  EXPECT_THAT(thrown(run), AllOf(HasSubstr("Group authorization failed"), namesRights));
  kafka.allowGuest(RD_KAFKA_ACL_OPERATION_READ, RD_KAFKA_RESOURCE_GROUP, name);
  EXPECT_THAT(thrown(run), AllOf(HasSubstr("Topic authorization failed"), namesRights));
  kafka.allowGuest(RD_KAFKA_ACL_OPERATION_READ, RD_KAFKA_RESOURCE_TOPIC, name);
  run();
  std::vector<Record> records;
  while (records.empty()) records = kafka.read(name);
  EXPECT_THAT(records, ElementsAre(testing::Field(&Record::value, "tea")));
}

TEST(MemoryKafkas, ATruncationIsNoticedThoughThePartitionHasGrownAgain) {
  const MemoryKafka kafka;
  kafka.createTopic("in");
  for (int n = 0; n < 5; ++n) kafka.send("in", {});
  LocalCluster cluster{Simulation{}};
  cluster.submitTopology("t", quiet(), pair(KafkaSpout(KafkaSpoutConfig(kafka, {"in"})), sink()).createTopology());
  while (kafka.committed("t-spout", "in", 0) != 5) cluster.advanceClusterTime(1s);
  kafka.truncate("in", 0, 3);
  for (int n = 0; n < 5; ++n) kafka.send("in", {});
  EXPECT_EQ(kafka.read("in").size(), 8U);
  EXPECT_THAT(thrown([&] { cluster.awaitCompletion("t"); }), HasSubstr("made anew or truncated"));
}

TEST(MemoryKafkas, TheBoltTakesHeadersFromAMapAndRefusesWhatItWouldAlter) {
  const MemoryKafka kafka;
  kafka.createTopic("t");
  const auto write = [&](const Value& time, const Value& headers) {
    completeTopology(pair(FixedTupleSpout({"message", "time", "headers"}, {{"m", time, headers}}),
                          KafkaBolt(kafka, "t").withTimestampField("time").withHeadersField("headers"))
                         .createTopology());
  };
  write(nullptr, ValueMap{{"retries", 2}});
  EXPECT_THAT(kafka.read("t").at(0).headers, ElementsAre(testing::Pair("retries", "2")));
  for (const Value& time : ValueList{0, 1.5, "1"}) {
    EXPECT_THAT(thrown([&] { write(time, nullptr); }), HasSubstr("whole number of milliseconds"));
  }
  EXPECT_THAT(thrown([&] { write(1, Value::list({"a", "b"})); }), HasSubstr("a map or a list of [name, value]"));
  EXPECT_THAT(thrown([&] { write(1, ValueMap{{"a", std::string(1'000'000, 'x')}}); }), HasSubstr("too large"));
}

TEST(MemoryKafkas, KeepEachGuaranteeUnderFaultsAndOutages) {
  forEachSeed(100, [](std::uint64_t seed) {
    const MemoryKafka kafka;
    kafka.createTopic("in", 3);
    kafka.createTopic("out", 2);
    std::vector<Values> expected;
    for (int n = 0; n < 40; ++n) {
      expected.push_back({std::to_string(n)});
      kafka.send("in", {{}, std::to_string(n)});
    }
    TopologyBuilder builder;
    builder.setSpout("spout",
                     KafkaSpout(KafkaSpoutConfig(kafka, {"in"})
                                    .setOffsetCommitPeriodMs(100)
                                    .setFirstPollOffsetStrategy(EARLIEST)
                                    .setStopAtEnd()),
                     2);
    builder.setBolt("bolt", KafkaBolt(kafka, "out").withMessageField("value"), 2).shuffleGrouping("spout");
    LocalCluster cluster(faultySimulation(seed, 100));
    cluster.submitTopology("t", seed % 2 == 0 ? exactlyOnce() : quiet(), builder.createTopology());
    Random random(seed);
    for (const bool available : {false, true, false, true}) {
      cluster.advanceClusterTime(1ms * random.below(1500));
      kafka.setAvailable(available);
    }
    cluster.awaitCompletion("t");
    std::vector<Values> found;
    for (const Record& record : kafka.read("out")) found.push_back({*record.value});
    EXPECT_EQ(seed % 2 == 0 ? sorted(found) : distinct(found), sorted(expected));
  });
}

TEST(MemoryKafkas, WindowsOverPartitionsAreRightUnderAnySchedule) {
  forEachSeed(60, [](std::uint64_t seed) {
    const MemoryKafka kafka;
    kafka.createTopic("in", 4);
    Random random(seed);
    std::map<std::int64_t, int> counts;
    std::array<std::int64_t, 3> times{};
    for (int n = 0; n < 90; ++n) {
      const std::size_t partition = random.below(3);
      times[partition] += 1 + static_cast<std::int64_t>(random.below(std::size_t{30} << 2 * partition));
      kafka.send("in", {{}, {}, times[partition], static_cast<int>(partition)});
      ++counts[(times[partition] + 999) / 1000 * 1000];
    }
    const Ledger ledger;
    TopologyBuilder builder;
    builder.setSpout("spout",
                     KafkaSpout(KafkaSpoutConfig(kafka, {"in"}).setOutputFields({"timestamp"}).setStopAtEnd()),
                     1 + static_cast<int>(seed % 2));
    builder.setBolt("relay", relay({"timestamp"}), 2).shuffleGrouping("spout");
    builder
        .setBolt("count", windowed(CountByTime())
                              .withTumblingWindow(1s)
                              .withTimestampField("timestamp")
                              .withWatermarkInterval(20ms))
        .globalGrouping("relay");
    builder.setBolt("ledger", ledger).globalGrouping("count");
    LocalCluster cluster(faultySimulation(seed, 600));
    runToTheEnd(cluster, builder, exactlyOnce().put(keys::kIdleTimeout, 100));
    std::vector<Values> expected;
    expected.reserve(counts.size());
    for (const auto& [end, count] : counts) expected.push_back({end, count, false});
    EXPECT_EQ(sorted(ledger.committed()), expected);
  });
}

TEST(MemoryKafkas, TheCommitFollowsAcksAndFailsInAnyOrder) {
  forEachSeed(20, [](std::uint64_t seed) {
    const MemoryKafka kafka;
    kafka.createTopic("in");
    for (int n = 0; n < 300; ++n) kafka.send("in", {{}, std::to_string(n)});
    testkit::SpoutHarness harness(KafkaSpout(KafkaSpoutConfig(kafka, {"in"})
                                                 .setGroupId("g")
                                                 .setOffsetCommitPeriodMs(1)
                                                 .setOutputFields({"offset", "value"})),
                                  Config().put(keys::kEnableTimeouts, false));
    Random random(seed);
    std::vector<testkit::Emitted> pending;
    std::set<std::int64_t> unacked;
    for (int n = 0; n <= 300; ++n) unacked.insert(n);
    for (std::size_t seen = 0; unacked.size() > 1;) {
      for (std::size_t polls = random.below(4); polls > 0; --polls) harness.nextTuple();
      for (; seen < harness.emitted().size(); ++seen) pending.push_back(harness.emitted()[seen]);
      // Mostly the latest tuple is answered, so that old ones straggle.
      for (std::size_t answers = random.below(5); answers > 0 && pending.size() > (seen < 250 ? 2U : 0U);
           --answers) {
        if (random.below(30) == 0) std::swap(pending.front(), pending.back());
        const testkit::Emitted& tuple = pending.back();
        ASSERT_EQ(tuple.values[1], Value(tuple.values[0].toString()));
        if (random.below(8) != 0) {
          harness.ack(tuple.messageId);
          ASSERT_EQ(unacked.erase(tuple.values[0].asLong()), 1U);
        } else {
          harness.fail(tuple.messageId);
        }
        pending.pop_back();
      }
      harness.advanceTime(50ms);
      ASSERT_LE(kafka.committed("g", "in", 0).value_or(0), *unacked.begin());
    }
    harness.close();
    EXPECT_EQ(kafka.committed("g", "in", 0), 300);
  });
}

TEST(MemoryKafkas, ATopicThatWasMadeAnewIsNotTakenForTheOld) {
  const TemporaryFolder folder;
  const auto run = [&](int records, std::int64_t firstTime) {
    const MemoryKafka kafka;
    kafka.createTopic("t");
    for (int n = 0; n < records; ++n) kafka.send("t", {{}, std::to_string(n), firstTime + n});
    const KafkaSpout spout(KafkaSpoutConfig(kafka, {"t"}).setOutputFields({"value"}).setStopAtEnd());
    return completeTopology(pair(spout, sink()).createTopology(), {.conf = withStateIn(folder)})
        .readTuples("spout");
  };
  EXPECT_THAT(run(2, 100), TuplesAre({{"0"}, {"1"}}));
  EXPECT_THAT(run(2, 100), IsEmpty());
  for (const int records : {1, 5}) EXPECT_THAT(thrown([&] { run(records, 200); }), HasSubstr("made anew"));
  EXPECT_THAT(run(3, 100), TuplesAre({{"2"}}));
}

// With real brokers, that is the only sign of a topic that was made anew and has grown past the spout's position.
TEST(MemoryKafkas, RecordsThatComeAfterTheGroupHasVanishedGetIntoNoCheckpoint) {
  const MemoryKafka kafka;
  kafka.createTopic("t");
  const Ledger ledger;
  LocalCluster cluster{Simulation{}};
  kafka.send("t", {{}, "old"});
  const KafkaSpout spout(KafkaSpoutConfig(kafka, {"t"}).setGroupId("group").setOutputFields({"value"}));
  cluster.submitTopology("t", exactlyOnce(), pair(spout, ledger).createTopology());
  cluster.advanceClusterTime(5500ms);
  kafka.deleteGroup("group");
  kafka.send("t", {{}, "new"});
  EXPECT_THAT(thrown([&] { cluster.awaitCompletion("t"); }), HasSubstr("made anew"));
  EXPECT_THAT(ledger.committed(), TuplesAre({{"old"}}));
}

TEST(MemoryKafkas, ARecordThatIsTooLargeGetsIntoNoCheckpoint) {
  const TemporaryFolder folder;
  const MemoryKafka kafka;
  kafka.createTopic("t");
  const auto run = [&](const std::string& line) {
    LocalCluster cluster{Simulation{}};
    runToTheEnd(cluster,
                pair(FileSpout::lines(folder.write("in", line)), KafkaBolt(kafka, "t").withMessageField("line")),
                withStateIn(folder));
  };
  EXPECT_THAT(thrown([&] { run(std::string(1'000'001, 'a')); }), HasSubstr("message.max.bytes"));
  run("b");
  EXPECT_EQ(kafka.read("t").size(), 1U);
}

TEST(MemoryKafkas, ASeedRepeatsItsDeliveriesAndAnotherChangesThem) {
  const auto orderOf = [](std::uint64_t seed) {
    const MemoryKafka kafka;
    kafka.createTopic("in", 3);
    for (int n = 0; n < 60; ++n) kafka.send("in", {{}, std::to_string(n)});
    return completeTopology(
               pair(KafkaSpout(KafkaSpoutConfig(kafka, {"in"}).setStopAtEnd()), sink()).createTopology(),
               {.seed = seed})
        .readTuples("spout");
  };
  EXPECT_EQ(orderOf(1), orderOf(1));
  EXPECT_NE(orderOf(1), orderOf(2));
}

TEST(KafkaSettings, AWrongOneIsRefusedWithoutItsSecret) {
  const SilentServer broker;
  KafkaSpoutConfig config(broker.address(), {"t"});
  const auto refusal = [&](const char* name, const Value& value) {
    return thrown<std::invalid_argument>([&] { config.setProp(name, value); });
  };
  EXPECT_THAT(refusal("sasl.pasword", "hunter2"),
              AllOf(HasSubstr("sasl.pasword"), testing::Not(HasSubstr("hunter2"))));
  EXPECT_THAT(refusal("fetch.min.bytes", "many"), HasSubstr("fetch.min.bytes"));
  EXPECT_THAT(refusal("enable.auto.commit", true), HasSubstr("not been acked"));
  EXPECT_THAT(failureOf(pair(KafkaSpout(config), sink())), HasSubstr("use a MemoryKafka"));
}

}  // namespace
}  // namespace teacup::tests
