#include <teacup/cluster/replay.hpp>

#include "tests/support/support.hpp"

namespace teacup::tests {
namespace {

TEST(ConfigFile, ReadsTheSameHoweverItWasSaved) {
  const TemporaryFolder folder;
  const Config expected =
      Config().setNumWorkers(2).setDebug(true).put("name", "7").put("nimbus.seeds", Value::list({"a"}));
  const std::string yaml =
      "# workers\ntopology.workers: 2\n\ntopology.debug: true\nname: \"7\"\nnimbus.seeds: [a]\n";
  std::string crlf;
  std::string utf16 = "\xFF\xFE";
  for (const char byte : yaml) {
    crlf += byte == '\n' ? "\r\n" : std::string(1, byte);
    utf16 += {byte, '\0'};
  }
  for (const std::string& saved : {yaml, "\xEF\xBB\xBF" + crlf, utf16}) {
    EXPECT_EQ(loadConfig(folder.write("storm.yaml", saved)), expected);
  }
  EXPECT_EQ(loadConfig(folder.write("a.json",
                                    "\xEF\xBB\xBF// note\r\n{\"topology.workers\": 2, \"topology.debug\": true, "
                                    "\"name\": \"7\", \"nimbus.seeds\": [\"a\"]}")),
            expected);
  EXPECT_EQ(loadConfig(folder.write("empty.yaml", "# nothing\n")), Config());
}

TEST(TextFile, BrokenUtf16BecomesReplacementCharacters) {
  using namespace std::string_view_literals;
  const TemporaryFolder folder;
  const auto read = [&](std::string_view bytes) { return readTextFile(folder.write("text", bytes), 1 << 20); };
  EXPECT_EQ(read("\xFE\xFF\xD8\x3C\xDF\x75"sv), "\U0001F375");
  EXPECT_EQ(read("\xFE\xFF\xD8\x3C\0x\xDF\x75\0y"sv), "\uFFFDx\uFFFDy");
  EXPECT_EQ(read("\xFF\xFEx\0\x3C\xD8"sv), "x\uFFFD");
  EXPECT_EQ(read("\xFF\xFEx\0y"sv), "x\uFFFD");
}

TEST(TextFile, ASurrogatePairMaySpanTwoReads) {
  std::string bytes = "\xFE\xFF";
  std::string expected;
  for (int i = 0; i < 20'000; ++i) {
    bytes += "\xD8\x3C\xDF\x75";
    expected += "\U0001F375";
  }
  const TemporaryFolder folder;
  EXPECT_EQ(readTextFile(folder.write("text", bytes), 1 << 20), expected);
}

TEST(ConfigFile, AMistakeHasItsFileAndLine) {
  const TemporaryFolder folder;
  const auto refusal = [&](const std::string& name, const std::string& content) {
    return thrown([&] { loadConfig(folder.write(name, content)); });
  };
  EXPECT_THAT(refusal("a.yaml", "x: 1\ntopology.workers: many\n"),
              HasSubstr("a.yaml:2: config key \"topology.workers\" must be an integer"));
  EXPECT_THAT(refusal("a.yaml", "x: 1\ny: !!int four\n"), HasSubstr("a.yaml:2: \"four\" is no !!int"));
  EXPECT_THAT(refusal("a.yaml", "x: 0x8000000000000000"), HasSubstr("does not fit"));
  EXPECT_THAT(refusal("a.yaml", "x: \"a\ny: 2\n"), HasSubstr("a quote is never closed"));
  EXPECT_THAT(refusal("a.yaml", std::string("x: 1\ny: a\0b", 11)), HasSubstr("a.yaml:2: it holds a NUL"));
  EXPECT_THAT(refusal("a.yaml", std::string("\xFF\xFE\0\0x\0\0\0", 8)), HasSubstr("UTF-32"));
  EXPECT_THAT(refusal("a.yaml", std::string("x\0:\0", 4)), HasSubstr("UTF-16 without a byte order mark"));
  EXPECT_THAT(refusal("a.yaml", "<<: 1"), HasSubstr("takes a map"));
  EXPECT_THAT(refusal("a.yaml", "x: 1\ny: [1\n"), HasSubstr("a.yaml:3:"));
  EXPECT_THAT(refusal("a.json", "{\n\"x\": 1,\n\"topology.debug\": 1}"), HasSubstr("a.json:3: config key"));
  EXPECT_THAT(refusal("a.json", "{\n\"x\": ,}"), HasSubstr("a.json:2:"));
  EXPECT_THAT(refusal("a.yaml", "x: " + std::string(5000, '[') + std::string(5000, ']')), HasSubstr("limit of 64"));
  EXPECT_THAT(refusal("a.yaml", std::string(2 << 20, '#')), HasSubstr("limit of 1 MiB"));
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += text::cat("a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
  EXPECT_THAT(refusal("a.yaml", bomb), HasSubstr("aliases expand"));
}

TEST(ConfigFile, YamlIsReadAsStormReadsIt) {
  const TemporaryFolder folder;
  const auto read = [&](const std::string& yaml) { return loadConfig(folder.write("a.yaml", yaml)); };
  EXPECT_EQ(read("x: [0x10, !!int 4, -010, 0b11, 1_000, 1:30, 09, !!str 5, !!float 2, 1.5e+3, off]").get("x"),
            Value::list({16, 4, -8, 3, 1000, 90, "09", "5", 2.0, 1500.0, false}));
  EXPECT_EQ(read("---\nx: |\n  a\n...\n").get("x"), Value("a\n"));
  EXPECT_EQ(read("a: &a {p: 1, q: 1}\nx: {q: 2, <<: *a}").get("x"), Value(ValueMap{{"p", 1}, {"q", 2}}));
  EXPECT_THAT(logOf([&] { EXPECT_EQ(read("x: 1\nx: 2\n").get("x"), Value(2)); }),
              HasSubstr("a.yaml:2: the key \"x\" appears twice; the last one counts"));
}

TEST(ConfigKeys, AllOfStormsThatAreIgnoredShareOneWarning) {
  const Config conf = {{"storm.zookeeper.port", 2181}, {"ui.port", 8080}, {"topology.wokers", 1}};
  const std::string log =
      logOf([&] { completeTopology(pair(numbers(1), sink()).createTopology(), {.conf = conf}); });
  EXPECT_THAT(log, AllOf(HasSubstr("2 config keys are Storm's"), HasSubstr("did you mean \"topology.workers\"")));
  EXPECT_EQ(std::ranges::count(log, '\n'), 2) << log;
}

TEST(ConfigLayers, LaterOnesWinAndSayWhereTheyCameFrom) {
  ConfigLayers layers{{{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}}};
  layers.addSetting("d=[4]");
  layers.addSetting("e=not json");
  EXPECT_THAT(
      layers.describe({{"b", 2}, {"c", 2}, {"d", 2}}, {{"c", 3}, {"d", 3}}),
      AllOf(HasSubstr(
                "a: 1  # config file\nb: 2  # builder\nc: 3  # submit\nd: [4]  # command line\ne: \"not json\""),
            HasSubstr("topology.workers: 1  # default")));
  EXPECT_THAT(keys::warningAbout("topology.wokers"), HasSubstr("did you mean \"topology.workers\""));
  EXPECT_THAT(keys::warningAbout("storm.zookeeper.port"), HasSubstr("ignores"));
  EXPECT_EQ(keys::warningAbout("my.own.key"), "");
}

TEST(ConfigKeys, EachIsInTheManual) {
  const std::string manual = readTextFile(TEACUP_ROOT "/docs/config.md", 1 << 20);
  for (const std::string& key : keys::all()) EXPECT_THAT(manual, HasSubstr('`' + key + '`'));
}

struct Total : BaseStatefulBolt {
  void initState(KeyValueState&) override {}
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void execute(const Tuple& input) override { out->ack(input); }
  OutputCollector* out = nullptr;
};

ComponentRegistry registry() {
  ComponentRegistry named;
  named.add("numbers", [](const ValueList& args) { return numbers(args.at(0).asLong()); });
  named.add("relay", [](const ValueList&) { return relay(); }).add("total", [](const ValueList&) {
    return Total();
  });
  return named;
}

TEST(TopologyJson, Version1OpensRunsAndIsWrittenAgainTheSame) {
  const std::string path = TEACUP_ROOT "/tests/data/topology-v1.json";
  const StormTopology topology = loadTopology(path, registry());
  EXPECT_EQ(completeTopology(topology).acked("numbers").size(), 5);
  EXPECT_EQ(topology.bolts.at("relay").object.kind, ComponentObject::Kind::Named);
  EXPECT_EQ(fingerprintOf(topologyFromJson(topologyToJson(topology), registry())), fingerprintOf(topology));
  const std::string shell =
      topologyToJson(pair(registry().create("numbers", {1}), ShellBolt({"cat", "a b"}, {"x"})).createTopology());
  EXPECT_THAT(topologyFromJson(shell, registry()).bolts.at("bolt").object.command, ElementsAre("cat", "a b"));
}

TEST(TopologyJson, TheRegistryRefusesWhatItCannotMake) {
  ComponentRegistry named = registry();
  named.add<Total>("class");
  named.add<Fields>("fields");
  named.add<ShellBolt>("shell");
  EXPECT_EQ(thrown<UsageError>([&] { named.create("class", {1}); }),
            "cannot give (an integer) to class, which takes ()");
  EXPECT_THAT(thrown<UsageError>([&] { named.create("fields"); }), HasSubstr("neither a spout nor a bolt"));
  EXPECT_THAT(thrown<UsageError>([&] { named.create("shell"); }), HasSubstr("no constructor"));
  EXPECT_THAT(thrown<UsageError>([&] { named.grouping("relay"); }), HasSubstr("is no grouping"));
  EXPECT_THROW(named.add("class", [](const ValueList&) { return relay(); }), UsageError);
}

TEST(TopologyJson, AMistakeHasItsLine) {
  const std::string good = readTextFile(TEACUP_ROOT "/tests/data/topology-v1.json", 1 << 20);
  const auto refusal = [&](const std::string& from, const std::string& to) {
    return thrown([&] {
      topologyFromJson(std::string(good).replace(good.find(from), from.size(), to), registry(), "t.json");
    });
  };
  EXPECT_THAT(refusal("\"version\": 1", "\"version\": 2"),
              HasSubstr("t.json:3: \"version\" is 2, but this Teacup reads up to version 1"));
  EXPECT_THAT(refusal("\"name\": \"relay\"", "\"name\": \"rely\""),
              AllOf(HasSubstr("t.json:8:"), HasSubstr("did you mean \"relay\"")));
  EXPECT_THAT(refusal("\"fields\": [\"n\"]", "\"fields\": [\"m\"]"),
              HasSubstr("t.json:11: bolt \"total\" groups by field \"m\""));
  EXPECT_THAT(thrown([] { topologyToJson(pair(numbers(1), sink()).createTopology()); }),
              HasSubstr("is a C++ object"));
}

}  // namespace
}  // namespace teacup::tests
