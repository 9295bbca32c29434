// Generated pipelines on generated events, against a plain model. Every aggregate lists its events' ids, so one
// that is lost, doubled or in the wrong window shows.
#include <teacup/state/two_phase_commit_bolt.hpp>

#include "tests/streams/support.hpp"

namespace teacup::tests::stream_judge {

struct Event {
  Number id = 0, key = 0, time = 0;
};
TEACUP_STRUCT(Event, id, key, time);

using Ids = std::vector<Number>;
using Keyed = PairStream<Number, Number>;
using Groups = PairStream<Number, Ids>;
/// By key, start and end.
using Results = std::map<std::tuple<Number, Number, Number>, std::multiset<Number>>;

namespace {

enum class Step { Drop, Double, Shuffle, SplitAndMerge };
enum class Shape { Running, State, Windows, Sessions, CoGroup, Join, WindowsOfResults };

struct Job {
  Job(Random& random, bool withFaults)
      : shape(static_cast<Shape>(random.below(7))),
        length(1 + draw(random, random.below(8) == 0 && shape != Shape::Join ? 200 : 30)),
        slide(length > 30            ? 1 + length % 3
              : random.below(2) == 0 ? length
                                     : 1 + draw(random, 20)),
        lag(draw(random, 25)),
        hasFaults(withFaults),
        windowsEarly(random.below(2) == 0) {
    for (std::vector<Event>& source : sources) {
      for (Number time = -40, left = draw(random, 40); left > 0; --left)
        source.push_back({1 + std::ssize(sources[0]) + std::ssize(sources[1]), draw(random, 4),
                          (time += draw(random, 9)) - draw(random, lag + 1)});
    }
    for (Number left = draw(random, 4); left > 0; --left) steps.push_back(static_cast<Step>(random.below(4)));
  }
  static Number draw(Random& random, Number below) {
    return static_cast<Number>(random.below(static_cast<std::size_t>(below)));
  }
  bool hasSides() const { return shape == Shape::CoGroup || shape == Shape::Join; }
  bool hasWindows() const { return shape != Shape::Running && shape != Shape::State; }

  Shape shape;
  Number length, slide, lag;
  bool hasFaults, windowsEarly;
  std::array<std::vector<Event>, 2> sources;
  std::vector<Step> steps;
};

// The model.

std::vector<Event> afterSteps(std::vector<Event> events, const Job& job) {
  for (std::size_t place = 0; place < job.steps.size(); ++place) {
    if (job.steps[place] == Step::Drop) std::erase_if(events, [](const Event& event) { return event.id % 5 == 0; });
    if (job.steps[place] != Step::Double) continue;
    for (const Event& event : std::vector(events))
      events.push_back({event.id + (1000 << place), event.key + 1, event.time});
  }
  return events;
}

Number rowOf(Number left, Number right) { return left * 100'000 + right; }

/// From groups in which the right side's ids are negative.
Results rowsOf(const Results& groups) {
  Results rows;
  for (const auto& [window, ids] : groups) {
    for (const Number left : ids) {
      for (auto right = ids.begin(); left > 0 && *right < 0; ++right) rows[window].insert(rowOf(left, -*right));
    }
  }
  return rows;
}

Results expectedOf(const Job& job) {
  std::vector<Event> events = afterSteps(job.sources[0], job);
  for (Event event : afterSteps(job.sources[1], job))
    events.push_back({job.hasSides() ? -event.id : event.id, event.key, event.time});
  std::ranges::sort(events, {}, [](const Event& event) { return std::pair(event.key, event.time); });
  Results results;
  for (std::size_t first = 0, at = 0; at < events.size(); ++at) {
    const auto [id, key, time] = events[at];
    if (!job.hasWindows()) {
      results[{key, 0, 0}].insert(id);
    } else if (job.shape != Shape::Sessions) {
      for (Number end = time; end < time + job.length; ++end) {
        if (end % job.slide == 0)
          results[{job.shape == Shape::WindowsOfResults ? key / 2 : key, end - job.length, end}].insert(id);
      }
    } else if (at + 1 == events.size() || events[at + 1].key != key || events[at + 1].time > time + job.length) {
      auto& session = results[{key, events[first].time, time + job.length}];
      for (; first <= at; ++first) session.insert(events[first].id);
    }
  }
  return job.shape == Shape::Join ? rowsOf(results) : results;
}

// The subject.

struct Store {
  std::mutex mutex;
  std::map<Value, std::vector<Values>> prepared;
  std::vector<Values> committed;
};

struct StoringSink : BaseTwoPhaseCommitBolt {
  explicit StoringSink(Store& outside) : store(&outside) {}
  void execute(const Tuple& input) override { open.push_back(input.getValues()); }
  Value prepareTransaction(std::int64_t txid) override {
    const std::scoped_lock lock(store->mutex);
    store->prepared[txid] = std::exchange(open, {});
    return txid;
  }
  void commitTransaction(const Value& handle) override {
    const std::scoped_lock lock(store->mutex);
    if (const auto found = store->prepared.extract(handle))
      std::ranges::copy(found.mapped(), std::back_inserter(store->committed));
  }
  void abortTransactions() override {
    const std::scoped_lock lock(store->mutex);
    open.clear();
    store->prepared.clear();
  }

  Store* store;
  std::vector<Values> open;
};

/// It pauses now and then, so that windows fire and checkpoints fall amid the events.
struct EventSpout : BaseStatefulSpout {
  EventSpout(std::vector<Event> all, Duration length) : events(std::move(all)), pause(length) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"event"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState& given) override { state = &given; }
  void nextTuple() override {
    const auto next = state->get("next", 0).as<std::size_t>();
    if (next == events.size()) return out->finish();
    if (events[next].id % 4 == 0) teacup::sleep(pause);
    out->emit({events[next]});
    state->put("next", next + 1);
  }

  std::vector<Event> events;
  Duration pause;
  SpoutOutputCollector* out = nullptr;
  KeyValueState* state = nullptr;
};

Ids joined(Ids ids, const Ids& more) {
  ids.insert(ids.end(), more.begin(), more.end());
  return ids;
}

class Subject {
 public:
  Subject(const Job& job, Random& random, Duration beat) : job_(job), random_(random), beat_(beat) {}

  StormTopology build(Store& store) {
    const Keyed left = source(0), right = source(1);
    const Groups groups = job_.hasSides() ? coGrouped(left, right) : grouped(left.merge(right));
    const auto withoutWindow = [](const std::pair<Number, Ids>& group) {
      return InWindow<std::pair<Number, Ids>>{.value = group};
    };
    using Rows = Stream<InWindow<std::pair<Number, Ids>>>;
    (job_.hasWindows() ? Rows(groups.withWindow()) : Rows(groups.map(withoutWindow))).to(StoringSink(store));
    return builder_.build();
  }

 private:
  int tasks() { return 1 + static_cast<int>(random_.below(3)); }

  Stream<Event> windowed(const Stream<Event>& events) const {
    if (!job_.hasWindows()) return events;
    const std::chrono::milliseconds length(job_.length), slide(job_.slide), lag(job_.lag);
    const Window<> window =
        job_.shape == Shape::Sessions ? SessionWindows::of(length) : SlidingWindows::of(length, slide);
    return events.window(window.withTimestamp(&Event::time)
                             .withLag(lag)
                             .withWatermarkInterval(std::chrono::ceil<std::chrono::milliseconds>(beat_)));
  }

  Keyed source(std::size_t side) {
    // A stateful spout sends all again after any failure, which would hide a missing anchor.
    const ComponentObject spout =
        random_.below(2) == 0 ? componentObject(EventSpout(job_.sources[side], 2 * beat_))
                              : componentObject(listing({job_.sources[side].begin(), job_.sources[side].end()}));
    Stream<Event> events = builder_.newStream(spout, ValueMapper<Event>()).repartition(tasks());
    if (job_.windowsEarly) events = windowed(events);
    for (std::size_t place = 0; place < job_.steps.size(); ++place) events = step(events, place);
    return (job_.windowsEarly ? events : windowed(events)).mapToPair([](const Event& event) {
      return std::pair(event.key, event.id);
    });
  }

  Stream<Event> step(const Stream<Event>& events, std::size_t place) {
    switch (job_.steps[place]) {
      case Step::Drop: return events.filter([](const Event& event) { return event.id % 5 != 0; });
      case Step::Double:
        return events.flatMap([place](const Event& event) {
          return std::array{event, Event{event.id + (1000 << place), event.key + 1, event.time}};
        });
      case Step::Shuffle: return events.repartition(tasks());
      default:
        const auto [odd, rest] =
            events.branch([](const Event& event) { return event.id % 2; }, [](const Event&) { return true; });
        return odd.merge(rest);
    }
  }

  Groups grouped(const Keyed& pairs) {
    const auto add = [](Ids& ids, Number id) { ids.push_back(id); };
    const BoltOptions options{.parallelism = tasks()};
    if (job_.shape == Shape::State) return pairs.updateStateByKey(Ids(), add, options).toPairStream();
    Groups groups =
        random_.below(2) == 0 ? pairs.groupByKey(options) : pairs.aggregateByKey(Ids(), add, joined, options);
    if (job_.shape != Shape::WindowsOfResults) return groups;
    return groups.mapToPair([](Number key, const Ids& ids) { return std::pair(key / 2, ids); })
        .reduceByKey(joined, {.parallelism = tasks()});
  }

  Groups coGrouped(const Keyed& left, const Keyed& right) {
    if (job_.shape == Shape::Join)
      return left.join(right, {.parallelism = tasks()}).mapValues([](Number one, Number other) {
        return Ids{rowOf(one, other)};
      });
    return left.coGroupByKey(right, {.parallelism = tasks()}).mapValues([](Ids lefts, const Ids& rights) {
      for (const Number id : rights) lefts.push_back(-id);
      return lefts;
    });
  }

  const Job& job_;
  Random& random_;
  Duration beat_;
  StreamBuilder builder_;
};

Simulation withFaults(Simulation simulation, Random& random, bool withCrashes) {
  for (const Fault& fault :
       {Fault::drop("", "", 0.004, 2), Fault::duplicate("", "", 0.004, 2), Fault::delay("", "", 700ms, 0.004, 3),
        Fault::crash("", 0.004, 3), Fault::killWorker("", 0.002, 2)}) {
    if (random.below(2) == 0 && (withCrashes || fault.kind < Fault::Kind::Crash))
      simulation.faults.push_back(fault);
  }
  return simulation;
}

/// What at least once promises: each id has been in each of its windows. A replay may cut a session in two.
Results withoutRepeats(const Results& results, const Job& job) {
  std::map<Results::key_type, std::set<Number>> distinct;
  for (const auto& [window, ids] : results)
    distinct[job.shape == Shape::Sessions ? Results::key_type(std::get<0>(window), 0, 0) : window].insert(
        ids.begin(), ids.end());
  Results once;
  for (const auto& [window, ids] : distinct) once[window] = {ids.begin(), ids.end()};
  return once;
}

void judge(std::uint64_t seed, bool simulated, bool exactlyOnce) {
  Random random(seed);
  const Job job(random, random.below(4) != 0);
  SCOPED_TRACE(text::cat("shape ", static_cast<int>(job.shape), ", length ", job.length, ", slide ", job.slide,
                         ", faults ", job.hasFaults));
  const Duration beat = simulated ? Duration(100ms) : 200us;
  Store store;
  Config conf =
      quiet().setNumWorkers(2).put(keys::kExplain, false).put(keys::kCheckpointInterval, simulated ? 300 : 2);
  if (exactlyOnce) conf.put(keys::kGuarantee, "exactly-once");
  // On threads, what a dead worker has lost comes again only after a message timeout.
  const bool killsWorker = !simulated && exactlyOnce && job.hasFaults,
             isExact = exactlyOnce || !simulated || !job.hasFaults;
  // At least once, a join that crashes forgets the partners of what is still to be replayed.
  const Simulation simulation =
      job.hasFaults ? withFaults(variedSimulation(seed), random, exactlyOnce || job.shape != Shape::Join)
                    : variedSimulation(seed);
  LocalCluster cluster({.simulation = simulated ? std::optional(simulation) : std::nullopt});
  cluster.submitTopology("t", conf, Subject(job, random, beat).build(store));
  if (killsWorker && !cluster.awaitCompletion("t", beat * static_cast<int>(random.below(30))))
    cluster.killWorker(cluster.getTopologyInfo("t").workers[0].id);
  cluster.awaitCompletion("t");
  for (const TaskInfo& task : cluster.getTopologyInfo("t").tasks) EXPECT_EQ(task.late, 0);
  cluster.shutdown();

  Results results;
  for (const Values& row : store.committed) {
    const auto [key, ids] = row[3].as<std::pair<Number, Ids>>();
    auto& result = results[{key, row[0].asLong(), row[1].asLong()}];
    if (isExact && job.hasWindows()) {
      EXPECT_TRUE((result.empty() || job.shape == Shape::Join) && !row[2].asBool()) << "a further firing: " << row;
    }
    const bool isRunningTotal = isExact && !job.hasWindows();  // Which only grows.
    if (isRunningTotal && ids.size() > result.size()) result.clear();
    if (!isRunningTotal || result.empty()) result.insert(ids.begin(), ids.end());
  }
  if (isExact) {
    EXPECT_EQ(results, expectedOf(job));
  } else {
    EXPECT_EQ(withoutRepeats(results, job), withoutRepeats(expectedOf(job), job));
  }
}

TEST(RandomStreamsInSimulation, AtLeastOnceEachEventReachesEachOfItsResults) {
  forEachSeed(100, [](std::uint64_t seed) { judge(seed, true, false); });
}
TEST(RandomStreamsInSimulation, ExactlyOnceTheResultsAreTheModels) {
  forEachSeed(100, [](std::uint64_t seed) { judge(seed, true, true); });
}
TEST(RandomStreamsOnThreads, AtLeastOnceTheResultsAreTheModels) {
  forEachSeed(50, [](std::uint64_t seed) { judge(seed, false, false); });
}
TEST(RandomStreamsOnThreads, ExactlyOnceTheResultsAreTheModels) {
  forEachSeed(50, [](std::uint64_t seed) { judge(seed, false, true); });
}

}  // namespace
}  // namespace teacup::tests::stream_judge
