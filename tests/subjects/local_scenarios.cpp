#include <teacup/cluster/replay.hpp>

#include "examples/tests/gallery.hpp"
#include "tests/subjects/scenarios.hpp"

namespace subject {
namespace {

/// Says when it runs and when it cleans up. It blocks on standard input at the moment that `blocksIn` names.
struct Talker : BaseBasicBolt {
  explicit Talker(std::string moment) : blocksIn(std::move(moment)) {}
  void say(const std::string& moment) const {
    std::cout << moment << std::endl;  // NOLINT(performance-avoid-endl)
    if (moment == blocksIn) std::cin.get();
  }
  void execute(const Tuple& input, BasicOutputCollector&) override {
    if (input.getLong(0) == 0) say("execute");
  }
  void cleanup() override { say("cleanup"); }
  std::string blocksIn;
};

/// Every task writes the id of each checkpoint into all its entries, so a mixture of two commits shows.
struct Stamper : BaseStatefulBolt {
  void initState(KeyValueState& given) override {
    std::set<Value> stamps;
    (state = &given)->forEach([&](const Value&, const Value& stamp) { stamps.insert(stamp); });
    std::cout << text::cat("resumed ", given.size(), " ", listOf(stamps).toString(), "\n") << std::flush;
  }
  void prePrepare(std::int64_t txid) override {
    for (int key = 0; key < 2000; ++key) state->put(key, txid);
  }
  void preCommit(std::int64_t txid) override { std::cout << text::cat("committed ", txid, "\n") << std::flush; }
  void execute(const Tuple&) override {}
  KeyValueState* state = nullptr;
};

struct Measured : BaseBasicBolt {
  void prepare(const Config&, TopologyContext& context) override {
    context.registerCounter("odd \"name\"\n<b>").inc(3);
    context.registerGauge("level").set(0.5);
    context.registerHistogram("size", {1, 10}).update(5);
  }
  void execute(const Tuple&, BasicOutputCollector& out) override {
    out.reportError("<script>window.injected = 1</script>");
  }
};

template <class BoltSource>
TopologyBuilder endlessInto(const BoltSource& bolt) {
  TopologyBuilder builder;
  builder.setSpout("source", Endless());
  builder.setBolt("bolt", bolt).shuffleGrouping("source");
  return builder;
}

void slowAndSkewed(const Arguments&) {
  TopologyBuilder builder;
  builder.conf().setNumWorkers(2).put(keys::kReceiveBuffer, 256);
  builder.setSpout("clicks", Endless([](std::int64_t n) {
                     return n * 7919 % 11 < 8 ? Value("home") : Value(text::cat("page-", n % 97));
                   }));
  builder.setBolt("parse", relay(), 2).shuffleGrouping("clicks");
  builder.setBolt("count", relay(), 4).fieldsGrouping("parse", {"key"});
  builder.setBolt("store", basicBolt({}, [](const Tuple&, auto&) { teacup::sleep(200us); }), 2)
      .shuffleGrouping("count");
  builder.setBolt("audit", basicBolt({}, [](const Tuple&, auto&) {})).globalGrouping("parse");
  submit("clickstream", builder);
}

void markup(const Arguments&) {
  const std::string name = "<img src=x onerror=\"window.injected=1\">";
  TopologyBuilder builder;
  builder.setSpout("source", testkit::FixedTupleSpout({"key"}, {{"<b>bold</b>"}}));
  builder.setBolt(name, Measured()).fieldsGrouping("source", {"key"});
  submit("<i>t&amp;", builder);
}

void hundred(const Arguments&) {
  TopologyBuilder builder;
  builder.setSpout("stage-0", testkit::FixedTupleSpout({"key"}, {{1}, {2}}));
  for (int i = 1; i < 100; ++i)
    builder.setBolt(text::cat("stage-", i), relay())
        .shuffleGrouping(text::cat("stage-", i < 10 ? 0 : i - 9 - i % 2));
  submit("hundred", builder);
}

/// Adds a bolt that prints what "child" emits, and submits.
void printChild(TopologyBuilder& builder) {
  builder
      .setBolt("print", basicBolt({}, [](const Tuple& input, auto&) { std::cout << input.getString(0) << '\n'; }))
      .shuffleGrouping("child");
  submit("child", builder);
}

void throughChild(const Arguments& args) {
  TopologyBuilder builder;
  std::vector<Values> lines(60);
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i] = {text::cat("a", i, " b", i, " é", i)};
  builder.setSpout("source", testkit::FixedTupleSpout({"line"}, lines));
  builder.setBolt("child", ShellBolt(args, {"word"}), 2).shuffleGrouping("source");
  printChild(builder);
}

void fromChild(const Arguments& args) {
  TopologyBuilder builder;
  builder.setSpout("child", ShellSpout(args, {"word"}));
  printChild(builder);
}

void fromJson(const Arguments& args) {
  ComponentRegistry registry;
  registry.add("numbers", [](const ValueList& given) {
    return testkit::FixedTupleSpout({"n"},
                                    std::vector<Values>(static_cast<std::size_t>(given.at(0).asLong()), {1}));
  });
  for (const char* name : {"relay", "total"})
    registry.add(name, [](const ValueList&) { return basicBolt({"n"}, [](const Tuple&, auto&) {}); });
  std::cout << topologyToJson(loadTopology(args.at(0), registry));
}

}  // namespace

Scenarios localScenarios() {
  return {{"talker", [](const Arguments& args) { submit("talker", endlessInto(Talker(args.at(0)))); }},
          {"throws",
           [](const Arguments&) {
             submit("throws", endlessInto(basicBolt({}, [](const Tuple&, auto&) { throw Error("out of tea"); })));
           }},
          {"child",
           [](const Arguments& args) {
             submit("child", endlessInto(ShellBolt({"sh", "-c", "echo $$ >\"$0\"; exec sleep 1000", args.at(0)})));
           }},
          {"stamps",
           [](const Arguments&) {
             TopologyBuilder builder;
             builder.setSpout("source", testkit::FeederSpout({"key"}));
             builder.setBolt("bolt", Stamper(), 2).shuffleGrouping("source");
             submit("stamps", builder);
           }},
          {"gallery",
           [](const Arguments& args) {
             const gallery::Exhibit exhibit = gallery::kExhibits.at(args.at(0))(false);
             MockedSources sources;
             sources.tuples[{"in"}] = exhibit.run.mockedSources.at("in");
             StormSubmitter::submitTopology("gallery", {}, sources.applyTo(exhibit.topology));
           }},
          {"through-child", throughChild},
          {"from-child", fromChild},
          {"slow", slowAndSkewed},
          {"markup", markup},
          {"hundred", hundred},
          {"json", fromJson}};
}

}  // namespace subject
