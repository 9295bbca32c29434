#include <teacup/config/layers.hpp>
#include <teacup/connectors/kafka.hpp>
#include <teacup/connectors/redis.hpp>
#include <teacup/flux.hpp>

#include "support.hpp"

namespace teacup::tests {
namespace {

struct Greeting {
  std::string word;
};

struct Greeter : BaseBasicBolt {
  Greeter(std::vector<Greeting> given, int times) : greetings(std::move(given)), repeats(times) {}
  void setSuffix(std::string text) { suffix = std::move(text); }
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"text"}); }
  void execute(const Tuple& input, BasicOutputCollector& out) override {
    for (const Greeting& greeting : greetings) {
      out.emit({text::cat(greeting.word, " ", input.getString(0), suffix)});
    }
  }
  std::vector<Greeting> greetings;
  int repeats;
  std::string suffix;
};

struct SizeOfWindow : BaseWindowedBolt {
  void execute(const TupleWindow&) override {}
};
struct ToFirstTask : CustomStreamGrouping {
  void prepare(const GroupingContext&) override {}
  void chooseTasks(ValuesView, std::vector<int>&) override {}
};
struct Hook : IWorkerHook {};
struct WordsSource {};

constexpr std::string_view kWords = "spouts: [{id: words, className: org.apache.storm.testing.TestWordSpout}]\n";

class Flux : public testing::Test {
 protected:
  Flux() {
    registry.add<Greeting>("my.Greeting").factory("of", [](std::string word) { return Greeting{std::move(word)}; });
    registry.add<Greeter>("my.Greeter")
        .constructor<std::vector<Greeting>, int>()
        .method("setSuffix", &Greeter::setSuffix);
    registry.add<SizeOfWindow>("my.Window");
    registry.add<ToFirstTask>("my.Grouping");
    registry.add<Hook>("my.Hook");
    registry.add<WordsSource>("my.Source").topology("getTopology", [](WordsSource&, const Config& conf) {
      return pair(numbers(conf.get("count").asLong()), sink()).createTopology();
    });
  }
  flux::Topology load(std::string_view yaml, std::string_view properties = "") {
    return flux::load(folder.write("t.yaml", yaml), registry,
                      {.filter = properties.empty() ? "" : folder.write("p", properties)});
  }
  Config configOf(std::string_view entries, std::string_view properties) {
    return load(text::cat(kWords, "config:\n", entries), properties).topology.conf;
  }
  std::string refusalOf(std::string_view yaml, std::string_view properties = "") {
    const std::string message = thrown([&] { load(text::cat(kWords, yaml), properties); });
    return message.starts_with(folder.path("")) ? message.substr(folder.path("").size()) : message;
  }
  static std::string bolt(std::string_view rest) {
    return text::cat("streams: [{from: words, to: b, grouping: {type: ALL}}]\nbolts:\n  - id: b\n", rest);
  }

  TemporaryFolder folder;
  flux::Registry registry = flux::Registry::standard();
};

TEST_F(Flux, BuildsClassesOfYourOwnFromArgumentsReferencesAndProperties) {
  const flux::Topology loaded = load(text::cat(kWords, R"(
name: greetings
components:
  - {id: hello, className: my.Greeting, factory: of, factoryArgs: [hello]}
  - {id: bye, className: my.Greeting, factory: of, factoryArgs: [bye]}
bolts:
  - id: greet
    className: my.Greeter
    parallelism: 2
    numTasks: 4
    constructorArgs: [{reflist: [hello, bye]}, 3]
    properties: [{name: suffix, value: "!"}]
    configMethods: [{name: addComponentConfig, args: [colour, [red]]}]
streams:
  - {from: words, to: greet, grouping: {type: FIELDS, args: [word]}}
workerHooks: [{id: hook, className: my.Hook}]
)"));
  EXPECT_EQ(loaded.name, "greetings");
  EXPECT_EQ(loaded.find<Greeter>("greet")->repeats, 3);
  const ComponentCommon& greet = loaded.topology.find("greet")->common;
  EXPECT_EQ(greet.parallelism_hint, 2);
  EXPECT_EQ(greet.json_conf, (Config{{"colour", Value::list({"red"})}, {"topology.tasks", 4}}));
  EXPECT_EQ(loaded.topology.worker_hooks.size(), 1U);
  EXPECT_THAT(completeTopology(loaded.topology, {.mockedSources = {{"words", {{"tea"}}}}}).readTuples("greet"),
              TuplesAre({{"hello tea!"}, {"bye tea!"}}));
}

struct AddSuffix : BaseBasicBolt {
  explicit AddSuffix(std::string text) : suffix(std::move(text)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"text"}); }
  void execute(const Tuple& input, BasicOutputCollector& out) override {
    out.emit({text::cat(input.getString(0), suffix)});
  }
  std::string suffix;
};

struct ToLastTask : CustomStreamGrouping {
  void prepare(const GroupingContext& context) override { last = context.targetTasks.back(); }
  void chooseTasks(ValuesView, std::vector<int>& chosen) override { chosen.push_back(last); }
  int last = 0;
};

TEST_F(Flux, WhatIsRegisteredOnceCanBeNamedByFluxAndByJson) {
  registry.add<AddSuffix>("by.Class").constructor<std::string>();
  registry.add("by.Function", [](const ValueList& args) { return AddSuffix(std::string(args.at(0).asString())); });
  registry.add<ToLastTask>("by.GroupingClass");
  registry.addGrouping("by.Prototype", ToLastTask());

  const StormTopology fromFlux = load(text::cat(kWords, R"(bolts:
  - {id: a, className: by.Class, constructorArgs: ["!"]}
  - {id: b, className: by.Function, constructorArgs: ["?"]}
streams:
  - {from: words, to: a, grouping: {type: CUSTOM, customClass: {className: by.GroupingClass}}}
  - {from: a, to: b, grouping: {type: CUSTOM, customClass: {className: by.Prototype}}}
)"))
                                     .topology;
  constexpr std::string_view kJson = R"({"format": "teacup-topology", "version": 1,
    "spouts": {"words": {"name": "org.apache.storm.testing.TestWordSpout"}},
    "bolts": {
      "a": {"name": "by.Class", "args": ["!"],
            "inputs": [{"component": "words", "grouping": "custom", "name": "by.GroupingClass"}]},
      "b": {"name": "by.Function", "args": ["?"],
            "inputs": [{"component": "a", "grouping": "custom", "name": "by.Prototype"}]}}})";
  const StormTopology fromJson = topologyFromJson(kJson, registry);
  const StormTopology writtenAndRead = topologyFromJson(topologyToJson(fromJson), registry);

  for (const StormTopology& topology : {fromFlux, fromJson, writtenAndRead}) {
    EXPECT_THAT(completeTopology(topology, {.mockedSources = {{"words", {{"tea"}}}}}).readTuples("b"),
                TuplesAre({{"tea!?"}}));
  }
}

TEST_F(Flux, AnUnknownClassIsRefusedInTheSameWordsAsInJson) {
  const auto saysUnknown = HasSubstr(R"("my.Greter", a class that Teacup lacks; did you mean "my.Greeter"?)");
  constexpr std::string_view kJson =
      R"({"format": "teacup-topology", "version": 1, "bolts": {"b": {"name": "my.Greter"}}})";
  EXPECT_THAT(refusalOf(bolt("    className: my.Greter")), saysUnknown);
  EXPECT_THAT(thrown([&] { topologyFromJson(kJson, registry); }), saysUnknown);
}

TEST_F(Flux, TakesAPlainComponentRegistry) {
  ComponentRegistry plain;
  plain.add("numbers", [](const ValueList& args) { return numbers(args.at(0).asLong()); });
  const std::string path = folder.write("t.yaml", "spouts: [{id: n, className: numbers, constructorArgs: [3]}]");
  EXPECT_EQ(completeTopology(flux::load(path, plain).topology).readTuples("n").size(), 3U);
}

TEST_F(Flux, KnowsEachGrouping) {
  for (const auto& [written, expected] : std::map<std::string, std::string>{
           {"SHUFFLE", "shuffle"},
           {"ALL", "all"},
           {"GLOBAL", "global"},
           {"NONE", "none"},
           {"DIRECT", "direct"},
           {"LOCAL_OR_SHUFFLE", "localOrShuffle"},
           {"FIELDS, args: [word]", "fields [word]"},
           {"HOT_KEY, args: [word]", "hotKey [word]"},
           {"CUSTOM, customClass: {className: my.Grouping}", "custom"},
           {"CUSTOM, customClass: {className: org.apache.storm.grouping.PartialKeyGrouping, constructorArgs: "
            "[[word]]}",
            "partialKey [word]"}}) {
    const flux::Topology loaded =
        load(text::cat(kWords, "bolts: [{id: b, className: org.apache.storm.testing.TestWordCounter}]\n",
                       "streams: [{from: words, to: b, grouping: {type: ", written, "}}]"));
    EXPECT_EQ(loaded.topology.find("b")->common.inputs.at({"words"}).toString(), expected);
  }
}

TEST_F(Flux, AWindowGetsStormsSetters) {
  const flux::Topology loaded = load(text::cat(
      kWords, R"(components:
  - {id: five, className: "org.apache.storm.topology.base.BaseWindowedBolt$Count", constructorArgs: [5]}
  - {id: slide, className: "org.apache.storm.topology.base.BaseWindowedBolt$Duration", constructorArgs: [2, SECONDS]}
)",
      bolt("    className: my.Window\n    configMethods: [{name: withWindow, args: [ref: five, ref: slide]}]")));
  const WindowSettings& settings = loaded.find<SizeOfWindow>("b")->getWindowSettings();
  EXPECT_EQ(
      std::tuple(settings.length->amount, settings.length->isTime, settings.slide.amount, settings.slide.isTime),
      std::tuple(5, false, 2000, true));
}

TEST_F(Flux, TakesAStreamOfTicksAndAHashMap) {
  const flux::Topology loaded = load(text::cat(kWords, R"(
components:
  - {id: map, className: java.util.HashMap, configMethods: [{name: put, args: [size, 3]}]}
bolts: [{id: log, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt}]
streams:
  - {from: words, to: log, grouping: {type: SHUFFLE}}
  - {from: __system, to: log, grouping: {type: ALL, streamId: __tick}})"));
  EXPECT_TRUE(loaded.topology.bolts.contains("log"));
}

TEST_F(Flux, ATopologySourceGetsTheConfig) {
  EXPECT_EQ(completeTopology(load("config: {count: 3}\ntopologySource: {className: my.Source}").topology)
                .readTuples("spout")
                .size(),
            3U);
}

TEST_F(Flux, StormsKafkaClassesMakeTheConnectors) {
  const flux::Topology loaded = load(R"(components:
  - id: builder
    className: "org.apache.storm.kafka.spout.KafkaSpoutConfig$Builder"
    constructorArgs: ["localhost:1", [a, b]]
    properties: [{name: firstPollOffsetStrategy, value: LATEST}]
    configMethods:
      - {name: setProp, args: [{group.id: g, value.deserializer: org.apache.kafka.common.serialization.StringDeserializer}]}
      - {name: setProp, args: [fetch.min.bytes, 10]}
  - {id: config, className: org.apache.storm.kafka.spout.KafkaSpoutConfig, constructorArgs: [ref: builder]}
spouts: [{id: kafka, className: org.apache.storm.kafka.spout.KafkaSpout, constructorArgs: [ref: config]}]
)");
  const KafkaSpoutConfig::Settings& settings = loaded.find<KafkaSpout>("kafka")->config().settings();
  EXPECT_EQ(settings.strategy, FirstPollOffsetStrategy::LATEST);
  EXPECT_THAT(settings.topics, ElementsAre("a", "b"));
  EXPECT_EQ(settings.brokers.props(),
            (std::map<std::string, std::string>{
                {"bootstrap.servers", "localhost:1"}, {"fetch.min.bytes", "10"}, {"group.id", "g"}}));
}

TEST_F(Flux, AnIncludeAddsAndOverridesOnlyIfAsked) {
  folder.write("base.yaml", text::cat("name: base\nconfig: {a: 1, b: 1}\n", kWords));
  folder.write("top.yaml", "config: {b: 3}");
  const flux::Topology loaded = load(
      "name: own\nconfig: {a: 2}\nincludes: [{file: base.yaml}, {file: /top.yaml, resource: true, override: "
      "true}]");
  EXPECT_EQ(loaded.name, "own");
  EXPECT_EQ(loaded.topology.conf, (Config{{"a", 2}, {"b", 3}}));
  EXPECT_THAT(refusalOf("includes: [{file: t.yaml}]"),
              HasSubstr("t.yaml:2: \"includes/0/file\" includes a file that includes this one"));
  folder.write("bad.yaml", "\n\nbolts: [{id: x, className: y}]");
  EXPECT_THAT(refusalOf("includes: [{file: bad.yaml}]"), HasSubstr("bad.yaml:3: "));
}

TEST_F(Flux, SubstitutionKeepsTypesAndTextStaysText) {
  ::setenv("TEACUP_TEST_VARIABLE", "7", 1);
  EXPECT_EQ(
      configOf(
          "  a: ${n}\n  b: '${n}'\n  c: [${n}, x${n}${n}]\n  d: ${list}\n  e: ${list[1]}\n  f: ${odd}\n  ${n}: "
          "${ENV-TEACUP_TEST_VARIABLE}\n"
          "  g: ${db.password}\n  h: echo ${HOME} # ${missing}",
          "n = 5\r\nlist: [\"x\", \\\r\n   \"y\"]\r\n# note\r\nodd=a: \"b\" # \\u00e9\\n${n}\r\ndb.password=0123"),
      (Config{{"a", 5},
              {"b", "5"},
              {"c", Value::list({5, "x55"})},
              {"d", Value::list({"x", "y"})},
              {"e", "y"},
              {"f", "a: \"b\" # é\n${n}"},
              {"5", 7},
              {"g", "0123"},
              {"flux.secrets", Value::list({"0123"})},
              {"h", "echo ${HOME}"}}));
  EXPECT_THAT(refusalOf("name: ${my.name}"), HasSubstr("t.yaml:2: ${my.name} needs a file of properties"));
  EXPECT_THAT(refusalOf("name: ${my.name}", "my.nam=x"), HasSubstr("did you mean \"my.nam\""));
}

TEST_F(Flux, AMistakeIsNamedWithItsLine) {
  const std::string counter = "    className: org.apache.storm.testing.TestWordCounter\n";
  for (const auto& [yaml, expected] : std::vector<std::pair<std::string, std::string>>{
           {bolt("    className: com.example.Java"),
            "t.yaml:5: \"bolts/0/className\" is \"com.example.Java\", a class that Teacup lacks"},
           {bolt("    className: FileSink"), "did you mean \"teacup.FileSink\""},
           {bolt(counter + "    paralelism: 2"), "t.yaml:6: \"bolts/0/paralelism\" is not one of"},
           {bolt(counter + "    parallelism: 0"), "t.yaml:6: "},
           {bolt(counter + "  - id: b"), "t.yaml:6: \"bolts/1/id\" is \"b\" for the second time"},
           {bolt("    className: org.apache.storm.testing.TestWordSpout"),
            "t.yaml:4: \"bolts/0\" is refused: component \"b\": it is a spout"},
           {bolt("    className: my.Greeter\n    constructorArgs: [1]"),
            "t.yaml:6: \"bolts/0/constructorArgs\" gives (an integer) to my.Greeter, which takes (a list, an "
            "integer)"},
           {bolt("    className: my.Greeter\n    constructorArgs:\n      - ref: nothing"), "t.yaml:7: "},
           {bolt("    className: my.Window\n    configMethods:\n      - name: withWindw"),
            "t.yaml:7: \"bolts/0/configMethods/0\" needs the method \"withWindw\""},
           {"components: [{id: a, className: java.util.Properties, constructorArgs: [ref: a]}]",
            "depend on itself"},
           {"config:\n  topology.workers: many", "t.yaml:3: config key \"topology.workers\" must be"},
           {"streams:\n  - {from: words, to: nobody, grouping: {type: ALL}}",
            "t.yaml:3: \"streams/0/to\" is \"nobody\""},
           {"bolts:\n  - id: b\n" + counter +
                "streams:\n  - from: words\n    to: b\n    grouping: {type: FIELDS, args: [wrd]}",
            "t.yaml:8: \"streams/0/grouping\" takes the field \"wrd\""}}) {
    EXPECT_THAT(refusalOf(yaml), HasSubstr(expected));
  }
}

TEST_F(Flux, NoMessageShowsASecret) {
  const std::string writer =
      "    className: org.apache.storm.kafka.bolt.KafkaBolt\n    configMethods:\n      - name: setProp\n        "
      "args: ";
  for (const char* args : {"{sasl.password: hunter2}", "[sasl.password, hunter2, 1]", "${kafka.password}",
                           "[linger.ms, '${kafka.password}']"}) {
    EXPECT_THAT(refusalOf(bolt(writer + args), "kafka.password=hunter2"),
                AllOf(HasSubstr("bolts/0/configMethods/0"), testing::Not(HasSubstr("hunter2"))));
  }
}

TEST_F(Flux, ASecretStaysHiddenUnderAnotherKey) {
  const Config conf =
      configOf("  my.dsn: 'pw ${db.password}'\n  topology.state.provider.config: ':hunter3@h'\n  my.user: me\n",
               "db.password=hunter2");
  EXPECT_EQ(conf.get("my.dsn"), Value("pw hunter2"));
  EXPECT_THAT(ConfigLayers().describe(conf, {}),
              AllOf(HasSubstr("my.user: \"me\""), testing::Not(HasSubstr("hunter"))));
}

TEST_F(Flux, AFiltersValueMatchesTheTextThatSpellsIt) {
  const std::string path = folder.write("in.csv", "id,n\n1,5\n2,5\n1,6\n");
  const flux::Topology loaded = load(
      text::cat("spouts:\n  - id: s\n    className: teacup.FileSpout\n    constructorArgs: ['", path, R"(', [id, n]]
    configMethods: [{name: withNumbers, args: [[n]]}, {name: withFilter, args: [id, 1]}, {name: withFilter, args: [n, 5]}]
)"));
  EXPECT_THAT(completeTopology(loaded.topology).readTuples("s"), TuplesAre({{"1", 5.0}}));
}

TEST(RedisAddresses, AreReadAsUrlsAndAsStormsJson) {
  const auto partsOf = [](std::string_view setting) {
    const RedisSettings parsed = RedisSettings::parse(setting);
    return Values{parsed.host, parsed.port, parsed.database, parsed.user, parsed.password, parsed.prefix};
  };
  EXPECT_EQ(partsOf("redis://db"), (Values{"db", 6379, 0, "", "", ""}));
  EXPECT_EQ(partsOf("redis://me:p%40s/s@[::1]:7/2?prefix=a%20b"), (Values{"::1", 7, 2, "me", "p@s/s", "a b"}));
  EXPECT_EQ(partsOf("redis://USER:PASSWORD@HOST:6379/0?prefix=orders&patience=30"),
            (Values{"HOST", 6379, 0, "USER", "PASSWORD", "orders"}));
  EXPECT_EQ(RedisSettings::parse("redis://db?prefix={a} #1").prefix, "{a} #1");
  EXPECT_EQ(RedisSettings::parse("redis://db?patience=7").patience, 7s);
  EXPECT_EQ(partsOf("redis://db?user=me&password.env=PASS"), (Values{"db", 6379, 0, "me", "", ""}));
  EXPECT_EQ(partsOf("redis://a+#?@b@10.0.0.1:7/?prefix=t:a+b"), (Values{"10.0.0.1", 7, 0, "", "a+#?@b", "t:a+b"}));
  for (const char* host : {"my_db", "10-0-0-1.example", "10.0.0.1.example", "1db"}) {
    EXPECT_EQ(partsOf(text::cat("redis://", host, ":7")), (Values{host, 7, 0, "", "", ""}));
  }
  EXPECT_EQ(partsOf(R"({"jedisPoolConfig": {"host": "h", "port": 7, "password": "p", "timeout": 2000}})"),
            (Values{"h", 7, 0, "", "p", ""}));
  for (const char* wrong : {"redis://:hunter2", "redis://me:hunter2", "redis://:hunter2@", "redis://:hunter2%@h",
                            "redis://:hunter2@h:65536", "redis://:hunter2@h:4294967297", "redis://:hunter2@h:7x",
                            "redis://h/hunter2", "redis://h?password=hunter2", "rediss://:hunter2@h", "hunter2",
                            R"({"jedisPoolConfig": {"password": hunter2}})"}) {
    EXPECT_THAT(thrown([&] { partsOf(wrong); }),
                AllOf(HasSubstr("the address of Redis"), testing::Not(HasSubstr("hunter2"))));
  }
}

}  // namespace
}  // namespace teacup::tests
