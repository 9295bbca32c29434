#include "tests/topology/judge/components.hpp"

namespace teacup::tests::time_judge {
namespace {

using Feeds = std::vector<std::pair<std::string, std::string>>;

void subscribe(BoltDeclarer bolt, const Feeds& feeds, bool byKey) {
  for (const auto& [source, stream] : feeds)
    byKey ? bolt.fieldsGrouping(source, stream, {"key"}) : bolt.shuffleGrouping(source, stream);
}

Bolt boltFor(const Job& job, std::size_t index, Duration beat) {
  const Hop::Kind kind = job.hops[index].kind;
  const std::int64_t factor = index == job.timeHop ? job.scale : 1;
  const auto pass = [kind, factor](const Tuple& input, OutputCollector& out) {
    const bool round = kind == Hop::Kind::Diamond && input.getLong(0) % 2 != 0;
    out.emit(round ? "side" : "default", input, {input.getValue(0), input.getValue(1), input.getLong(2) * factor});
    out.ack(input);
  };
  Bolt bolt({"id", "key", job.derived && index < job.timeHop ? "raw" : "ts"},
            [=](const Tuple& input, OutputCollector& out) {
              if (kind == Hop::Kind::Slow && input.getLong(0) % 3 == 0) teacup::sleep(beat);
              pass(input, out);
            });
  if (kind != Hop::Kind::Holding) return bolt;
  bolt.onPrepare = [=](Bolt& self) {
    const auto kept = std::make_shared<std::vector<Tuple>>();
    self.onExecute = [=, &self](const Tuple& input, OutputCollector&) {
      kept->push_back(input);
      if (kept->size() > 1) return;
      self.context->setBusy(true);
      self.context->schedule(4 * beat, [=, &self] {
        for (const Tuple& tuple : std::exchange(*kept, {})) pass(tuple, *self.out);
        self.context->setBusy(false);
      });
    };
  };
  return bolt;
}

template <class Window>
Window shaped(Window window, const Job& job) {
  using std::chrono::milliseconds;
  job.sessions ? window.withSessionWindow(milliseconds(job.length))
               : window.withWindow(milliseconds(job.length), milliseconds(job.slide));
  window.withTimestampField("ts").withLag(milliseconds(job.lag)).withWatermarkInterval(job.watermarkInterval);
  if (job.keyed) window.withKeyFields({"key"});
  return window;
}

TopologyBuilder build(const Job& job, World& world, Duration beat) {
  TopologyBuilder builder;
  Feeds feeds;
  for (std::size_t i = 0; i < job.sources.size(); ++i) {
    const std::string id = text::cat("source", i);
    const Emitter emitter(job, i);
    builder.setSpout(id,
                     job.statefulSpouts ? componentObject(RewindingSpout(emitter))
                                        : componentObject(ReplayingSpout(emitter, world)),
                     static_cast<int>(job.sources[i].size()));
    feeds.insert(feeds.end(), {{id, "default"}, {id, "side"}});
  }
  for (std::size_t i = 0; i < job.hops.size(); ++i) {
    const std::string id = text::cat("hop", i), detour = id + " detour";
    const Bolt bolt = boltFor(job, i, beat);
    subscribe(builder.setBolt(id, bolt, job.hops[i].tasks), feeds, job.hops[i].byKey);
    feeds = {{id, "default"}};
    if (job.hops[i].kind != Hop::Kind::Diamond) continue;
    const auto slowly = [beat](const Tuple& input, BasicOutputCollector& out) {
      teacup::sleep(beat);
      out.emit(input.getValues());
    };
    builder.setBolt(detour, basicBolt(bolt.fields, slowly), 2).shuffleGrouping(id, "side");
    feeds.emplace_back(detour, "default");
  }
  const ComponentObject window = job.aggregates ? componentObject(shaped(AggregatedWindow(), job))
                                                : componentObject(shaped(ListingWindow<BaseWindowedBolt>(), job));
  subscribe(builder.setBolt("window", window, job.windowTasks), feeds, true);
  subscribe(builder.setBolt("count", Tally(1), 2), feeds, true);
  builder.setBolt("sink", TransactionalSink(world)).globalGrouping("window");
  return builder;
}

void operate(LocalCluster& cluster, const StormTopology& topology, Random& random) {
  const std::vector<WorkerInfo> workers = cluster.getTopologyInfo("t").workers;
  const std::optional<int> wait = random.below(2) == 0 ? std::optional(0) : std::nullopt;
  switch (random.below(5)) {
    case 0: return cluster.killWorker(workers[random.below(workers.size())].id);
    case 1:
      return cluster.rebalance("t", {.wait_secs = wait, .num_workers = 2, .restart_tasks = random.below(2) == 0});
    case 2: return static_cast<void>(cluster.submitTopology("t", Config().put(keys::kHotDeploy, true), topology));
    case 3:
      cluster.submitTopology("t", Config().put(keys::kUpgrade, true).put(keys::kUpgradeWorkerCount, 1), topology);
      return cluster.completeUpgrade("t");
    default: cluster.killTopology("t", {.wait_secs = wait}); cluster.submitTopology("t", {}, topology);
  }
}

}  // namespace

Outcome run(const Job& job, Random& random, std::optional<Simulation> simulation) {
  const Duration beat = simulation ? Duration(100ms) : 100us;
  World world;
  const auto provider = memoryStateProvider();
  TopologyBuilder builder = build(job, world, beat);
  builder.setStateProvider(provider);
  builder.conf() = quiet().setNumWorkers(1 + static_cast<int>(random.below(3))).put(keys::kExplain, false);
  builder.conf().put(keys::kGuarantee, job.exactlyOnce ? "exactly-once" : "at-least-once");
  if (!simulation) builder.conf().put(keys::kCheckpointInterval, 2).put(keys::kThreads, 1 + random.below(4));
  if (job.exactlyOnce && random.below(2) == 0) builder.conf().setNumAckers(0);
  if (simulation && job.trouble == Job::Trouble::Faults) {
    const Duration lateness = random.below(2) == 0 ? 700ms : 9s;  // A source is idle after 5 s.
    const std::vector<Fault> faults = {Fault::drop("", "", 0.003, 3),
                                       Fault::duplicate("", "", 0.003, 3),
                                       Fault::delay("", "", lateness, 0.003, 3),
                                       Fault::crash("window", 0.02, 2),
                                       Fault::crash("", 0.002, 2),
                                       Fault::killWorker("", 0.002, 2)};
    std::ranges::copy_if(faults, std::back_inserter(simulation->faults),
                         [&](const Fault&) { return random.below(2) == 0; });
  }
  const StormTopology topology = builder.createTopology();
  LocalCluster cluster({.simulation = simulation});
  cluster.submitTopology("t", {}, topology);
  for (int left = job.trouble == Job::Trouble::Operations ? 3 : 0; left > 0; --left) {
    cluster.awaitCompletion("t", beat * static_cast<int>(random.below(20)));
    operate(cluster, topology, random);
  }
  cluster.awaitCompletion("t");
  Outcome outcome{.firings = {}, .countsByKey = {}, .late = cluster.getTopologyInfo("t").countsOf("window").late};
  cluster.shutdown();
  outcome.firings = world.committed;
  for (const int task : {0, 1})
    provider->load({"count", task},
                   [&](const Value& key, const Value& count) { outcome.countsByKey[key] = count.asLong(); });
  return outcome;
}

}  // namespace teacup::tests::time_judge
