// Topologies for the tests of the dashboard.
#include <teacup/ui.hpp>

#include "tests/subjects/scenarios.hpp"

namespace subject {
namespace {

auto taking(Duration length) {
  return basicBolt({}, [length](const Tuple&, auto&) { teacup::sleep(length); });
}

/// Emits a tuple each 100 ms, from 50 ms on. Three of four have the key "tea".
struct Steady : BaseRichSpout {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key"}); }
  void open(const Config&, TopologyContext& context, SpoutOutputCollector& collector) override {
    out = &collector;
    const auto emit = [this] {
      ++count;
      out->emit({count % 4 == 0 ? "cups" : "tea"}, count);
    };
    context.schedule(50ms, [&context, emit] {
      context.scheduleEvery(100ms, emit);
      emit();
    });
  }
  void nextTuple() override { out->waitForWake(); }
  SpoutOutputCollector* out = nullptr;
  int count = 0;
};

/// For a simulation, in which every figure can be worked out. From second 10 on, "count" takes twice as long.
void worked(const Arguments&) {
  const auto count = [](const Tuple& input, BasicOutputCollector& out) {
    teacup::sleep(teacup::now() < TimePoint(10s) ? 10ms : 20ms);
    out.emit(input.getValues());
  };
  TopologyBuilder builder;
  builder.setSpout("clock", Steady());
  builder.setBolt("count", basicBolt({"key"}, count), 4).fieldsGrouping("clock", {"key"});
  builder.setBolt("store", taking(20ms), 1).setNumTasks(2).shuffleGrouping("count");
  submit("worked", builder);
}

/// Ten tuples a second come, and each takes 200 ms, or as many as the argument says.
void overloaded(const Arguments& arguments) {
  TopologyBuilder builder;
  builder.conf().put(keys::kReceiveBuffer, 100).setNumAckers(0);
  builder.setSpout("clock", Steady());
  builder.setBolt("store", taking(std::chrono::milliseconds(arguments.empty() ? 200 : std::stoi(arguments[0]))))
      .shuffleGrouping("clock");
  submit("overloaded", builder);
}

/// The tuple that comes at 4.05 s takes 2 s, and the others take no time.
void burst(const Arguments&) {
  const auto store = [](const Tuple&, auto&) {
    if (teacup::now() == TimePoint(4050ms)) teacup::sleep(2s);
  };
  TopologyBuilder builder;
  builder.conf().put(keys::kReceiveBuffer, 16).setNumAckers(0);
  builder.setSpout("clock", Steady());
  builder.setBolt("store", basicBolt({}, store)).shuffleGrouping("clock");
  submit("burst", builder);
}

/// No key comes twice.
void unique(const Arguments&) {
  std::vector<Values> keys;
  keys.reserve(2000);
  for (int key = 0; key < 2000; ++key) keys.push_back({key});
  TopologyBuilder builder;
  builder.setSpout("source", testkit::FixedTupleSpout({"key"}, keys));
  builder.setBolt("bolt", relay()).fieldsGrouping("source", {"key"});
  submit("unique", builder);
}

/// Each window's tuple has several anchors. The last reading is late.
void windows(const Arguments&) {
  struct Size : BaseStatefulWindowedBolt {
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"size"}); }
    void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
    void initState(KeyValueState&) override {}
    void execute(const TupleWindow& window) override { out->emit({"size " + std::to_string(window.get().size())}); }
    OutputCollector* out = nullptr;
  };
  struct Readings : Steady {
    void open(const Config&, TopologyContext& context, SpoutOutputCollector& collector) override {
      out = &collector;
      for (const int time : {1000, 2000, 15'000}) out->emit({time}, time);
      context.schedule(2500ms, [this] { out->emit({3000}, 3000); });
    }
  };
  TopologyBuilder builder;
  builder.setSpout("readings", Readings());
  builder.setBolt("window", windowed(Size()).withTumblingWindow(10s).withTimestampField("key").withLag(2s))
      .globalGrouping("readings");
  builder.setBolt("store", taking({})).shuffleGrouping("window");
  submit("windows", builder);
}

/// One tuple fans out into 400.
void fanOut(const Arguments&) {
  TopologyBuilder builder;
  builder.setSpout("source", testkit::FixedTupleSpout({"key"}, std::vector<Values>(30, {400})));
  builder
      .setBolt("fan", basicBolt({"key"},
                                [first = true](const Tuple& input, BasicOutputCollector& out) mutable {
                                  if (!std::exchange(first, false)) throw FailedException();
                                  for (int i = 0; i < input.getLong(0); ++i) out.emit({i});
                                }))
      .shuffleGrouping("source");
  submit("fan-out", builder);
}

StormTopology shop(const std::string& bolt) {
  TopologyBuilder builder;
  builder.setSpout("source", testkit::FeederSpout({"key"}));
  builder.setBolt(bolt, relay(), 3).shuffleGrouping("source");
  return builder.createTopology();
}

/// A cluster of its own, with three slots. Each line of standard input is an operation.
void operated(const Arguments&) {
  LocalCluster cluster(ClusterOptions{.supervisors = 1, .slotsPerSupervisor = 3});
  cluster.submitTopology("shop", Config().setNumWorkers(2), shop("old"));
  cluster.submitTopology("greedy", Config().setNumWorkers(4), shop("bolt"));
  const ui::Dashboard dashboard(cluster);
  for (std::string line; std::getline(std::cin, line);) {
    Config conf = Config().setNumWorkers(2);
    line == "deploy" ? conf.put(keys::kHotDeploy, true)
                     : conf.put(keys::kUpgrade, true).put(keys::kUpgradeWorkerCount, 1);
    cluster.submitTopology("shop", conf, shop("new"));
  }
}

/// A simulation of its own, with one fault of each kind.
void faulty(const Arguments&) {
  LocalCluster cluster(Simulation{.faults = {Fault::delay("source", "relay", 2s, 1, 1),
                                             Fault::duplicate("relay", "store", 1, 1), Fault::crash("store", 1)}});
  TopologyBuilder builder;
  builder.setSpout("source", testkit::FixedTupleSpout({"key"}, {{"tea"}}, true));
  builder.setBolt("relay", relay()).shuffleGrouping("source");
  builder.setBolt("store", taking({})).shuffleGrouping("relay");
  cluster.submitTopology("faulty", Config().put(keys::kLogLevel, "off"), builder.createTopology());
  const ui::Dashboard dashboard(cluster);
  std::cin.get();
}

/// Keeps each key's second value in its state. It fails the tuples whose key is "bad".
struct KeepLast : BaseStatefulBolt {
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { state = &given; }
  void execute(const Tuple& input) override {
    if (input.getValue(0) == Value("bad")) return out->fail(input);
    state->put(input.getValue(0), input.getValue(1));
    out->ack(input);
  }
  OutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

/// The arguments choose the input: "secrets" for those and markup, "bad" for a tuple that always fails, and "none"
/// for a spout that neither emits nor finishes.
void keeper(const Arguments& arguments) {
  std::vector<Values> tuples{{"api_key", "open sesame"}, {"login", "it is hunter2"}, {"<b>key</b>", "<img src=x>"}};
  if (arguments.at(0) == "bad") tuples = {{"bad", 1}};
  TopologyBuilder builder;
  builder.conf().put("db.password", "hunter2");
  if (arguments.at(0) == "none") {
    builder.setSpout("source", testkit::FeederSpout({"key", "value"}));
  } else {
    builder.setSpout("source", testkit::FixedTupleSpout({"key", "value"}, tuples, true));
  }
  builder.setBolt("keep", KeepLast()).globalGrouping("source");
  submit("keeper", builder);
}

/// The argument gives the number of bolts, whose long names differ only at the end.
void longNames(const Arguments& arguments) {
  TopologyBuilder builder;
  builder.setSpout("source", testkit::FeederSpout({"key"}));
  for (int i = 0; i < std::stoi(arguments.at(0)); ++i) {
    builder.setBolt("enrich-customer-orders-" + std::to_string(i), relay()).shuffleGrouping("source");
  }
  submit("long-names", builder);
}

}  // namespace

Scenarios dashboardScenarios() {
  return {{"worked", worked},  {"overloaded", overloaded}, {"unique", unique}, {"windows", windows},
          {"fan-out", fanOut}, {"operated", operated},     {"faulty", faulty}, {"keeper", keeper},
          {"burst", burst},    {"long-names", longNames}};
}

}  // namespace subject
