// Every kind of operator, on input that is generated from a seed. Each writes its results to the file that it is
// given, and they are the same under any schedule.
#include <boost/fiber/all.hpp>
#include <teacup/state/timer_bolt.hpp>
#include <teacup/streams.hpp>
#include <teacup/windows/join_bolt.hpp>

#include "tests/subjects/scenarios.hpp"

namespace subject {
namespace {

constexpr std::int64_t kEvents = 3000;

/// The n-th of a task's events: key, time, amount. Times are up to 400 ms out of order, and have some long gaps.
Values eventOf(std::uint64_t seed, int task, std::int64_t n) {
  Random random(seed * 1'000'003 + static_cast<std::uint64_t>(n * 2 + task));
  return {text::cat("k", random.below(7)), n * 10 + n / 700 * 5000 + static_cast<std::int64_t>(random.below(400)),
          random.below(100)};
}

/// Its position is its state.
struct Events : BaseStatefulSpout {
  explicit Events(std::uint64_t itsSeed) : seed(itsSeed) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"key", "time", "amount"});
  }
  void open(const Config&, TopologyContext& context, SpoutOutputCollector& collector) override {
    out = &collector;
    index = context.getThisTaskIndex();
  }
  void initState(KeyValueState& given) override { state = &given; }
  void nextTuple() override {
    const std::int64_t next = state->get("next", 0).asLong();
    if (next == kEvents) return out->finish();
    out->emit(eventOf(seed, index, next));
    state->put("next", next + 1);
  }

  std::uint64_t seed;
  int index = 0;
  KeyValueState* state = nullptr;
  SpoutOutputCollector* out = nullptr;
};

auto writer(const std::string& file) {
  return basicBolt({}, [file](const Tuple& input, BasicOutputCollector&) {
    appendLine(file, input.getSourceComponent() + " " + listOf(input.getValues()).toString());
  });
}

/// Emits its totals at the end of the input.
struct Totals : BaseStatefulBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key", "total"}); }
  void prepare(const Config&, TopologyContext& context, OutputCollector& collector) override {
    out = &collector;
    context.onFlush([this](FlushReason) {
      if (std::exchange(hasNews, false))
        state->forEach([this](const Value& key, const Value& total) { out->emit({key, total}); });
    });
  }
  void initState(KeyValueState& given) override { state = &given; }
  void execute(const Tuple& input) override {
    state->put(input.getValue(0), state->get(input.getValue(0), 0).asLong() + input.getLong(2));
    hasNews = true;
    out->ack(input);
  }

  bool hasNews = false;
  KeyValueState* state = nullptr;
  OutputCollector* out = nullptr;
};

struct WindowSums : BaseWindowedBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"key", "end", "size", "sum"});
  }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void execute(const TupleWindow& window) override {
    std::int64_t sum = 0;
    for (const Tuple& tuple : window.get()) sum += tuple.getLong(2);
    out->emit({window.getKey(), window.getEndTimestamp(), window.get().size(), sum});
  }
  OutputCollector* out = nullptr;
};

/// A timer on event time for each key and ten seconds.
struct Alarms : BaseTimerBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"key", "time"}); }
  std::optional<EventTime> getEventTime() const override { return EventTime{"time", 500ms, 100ms}; }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void initState(KeyValueState&) override {}
  void initTimers(KeyedTimers& given) override { timers = &given; }
  void execute(const Tuple& input) override {
    timers->set({KeyedTimer::Domain::EventTime, (input.getLong(1) / 10'000 + 1) * 10'000, input.getValue(0)});
    out->ack(input);
  }
  void onTimer(const KeyedTimer& timer) override { out->emit({timer.key, timer.time}); }

  KeyedTimers* timers = nullptr;
  OutputCollector* out = nullptr;
};

struct Batches : BaseBatchSpout {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"batch", "n"}); }
  bool hasBatch(std::int64_t number) override { return number < 6; }
  void emitBatch(BatchId id, BatchOutputCollector& out) override {
    for (std::int64_t n = 0; n < 100 + id.number; ++n) out.emit({id, n});
  }
};

/// The first attempt at batch 2 fails.
struct BatchSum : BaseBatchBolt {
  explicit BatchSum(std::string path) : file(std::move(path)) {}
  void prepare(const Config&, TopologyContext& context, BatchOutputCollector&, BatchId given) override {
    id = given;
    index = context.getThisTaskIndex();
  }
  void execute(const Tuple& input) override { sum += input.getLong(1); }
  void finishBatch() override {
    if (id.number == 2 && id.attempt == 0) throw FailedException();
    appendLine(file, text::cat("batch ", id.number, " ", id.attempt, " ", index, " ", sum));
  }
  std::string file;
  BatchId id{};
  int index = 0;
  std::int64_t sum = 0;
};

struct Names : BaseStateSpout {
  void synchronize(SynchronizeOutputCollector& table) override {
    for (int key = 0; key < 7; ++key)
      table.add(text::cat("k", key), std::string(100'000, static_cast<char>('a' + key)));
  }
};

struct LookUp : BaseBasicBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"time", "name", "size"});
  }
  void prepare(const Config&, TopologyContext& context) override { names = &subscribedState(context, "names"); }
  void execute(const Tuple& input, BasicOutputCollector& out) override {
    const Value name = names->get(input.getValue(0));
    if (input.getLong(2) == 0) out.emit({input.getValue(1), name.asString().substr(0, 3), name.asString().size()});
  }
  SubscribedState* names = nullptr;
};

/// FILE SEED
void operators(const Arguments& args) {
  const std::string& file = args.at(0);
  const std::uint64_t seed = std::stoull(args.at(1));
  streams::StreamBuilder typed;
  TopologyBuilder& builder = typed.topology();
  builder.conf().setNumWorkers(2).put(keys::kCheckpointInterval, 200).put(keys::kIdleTimeout, 60'000);
  builder.setSpout("events", Events(seed), 2);
  builder.setSpout("others", Events(seed + 1));
  const auto slowRelay = [](const Tuple& input, BasicOutputCollector& out) {
    boost::fibers::async([&] { teacup::sleep(input.getLong(2) % 3 * 1ms); }).get();
    boost::this_fiber::sleep_for(100us);
    out.emit(input.getValues());
  };
  builder.setBolt("relay", asyncBolt({"key", "time", "amount"}, slowRelay), 3).shuffleGrouping("events");

  const auto onEventTime = [](auto bolt) {
    return bolt.withTimestampField("time").withLag(500ms).withWatermarkInterval(100ms);
  };
  builder.setBolt("totals", Totals(), 3).fieldsGrouping("relay", {"key"});
  builder.setBolt("sliding", onEventTime(windowed(WindowSums()).withWindow(6s, 2s).withKeyFields({"key"})), 2)
      .fieldsGrouping("relay", {"key"});
  builder.setBolt("sessions", onEventTime(windowed(WindowSums()).withSessionWindow(1s).withKeyFields({"key"})), 2)
      .fieldsGrouping("relay", {"key"});
  builder.setBolt("alarms", Alarms(), 2).fieldsGrouping("relay", {"key"});
  builder
      .setBolt("join",
               onEventTime(JoinBolt("relay", "amount")
                               .join("others", "amount", "relay")
                               .select("relay:time, others:time")
                               .withTumblingWindow(100ms)),
               2)
      .fieldsGrouping("relay", {"amount"})
      .fieldsGrouping("others", {"amount"});
  BoltDeclarer results = builder.setBolt("results", writer(file), 2);
  for (const char* source : {"totals", "sliding", "sessions", "alarms", "join", "typed"})
    results.shuffleGrouping(source);

  using Event = std::tuple<std::string, std::int64_t, std::int64_t>;
  typed
      .streamOf(
          {"events"},
          [](const Tuple& input) { return Event(input.getString(0), input.getLong(1), input.getLong(2)); }, 2)
      .window(streams::TumblingWindows::of(5s)
                  .withTimestamp([](const Event& event) { return std::get<1>(event); })
                  .withLag(500ms))
      .mapToPair([](const Event& event) { return std::pair(std::get<0>(event), std::get<2>(event)); })
      .reduceByKey(std::plus<>())
      .withWindow()
      .emitAs("typed");

  if (args.size() == 2) {  // These have no exactly once.
    builder.setSpout("batches", Batches());
    builder.setBolt("batch sums", BatchSum(file), 2).fieldsGrouping("batches", {"n"});
    builder.setStateSpout("names", Names());
    builder.setBolt("lookup", LookUp(), 2).shuffleGrouping("events").subscribeState("names");
    results.shuffleGrouping("lookup");
  }
  StormSubmitter::submitTopology("operators", {}, typed.build());
}

}  // namespace

Scenarios operatorScenarios() { return {{"operators", operators}}; }

}  // namespace subject
