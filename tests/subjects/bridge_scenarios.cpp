// What only the bridge to Apache Storm carries, and the ways in which user code can go wrong there.

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <thread>

#include "tests/subjects/scenarios.hpp"

namespace subject {
namespace {

/// Emits each item once, with its place as the message id.
struct Items : BaseRichSpout {
  Items(std::string path, ValueList all) : file(std::move(path)), items(std::move(all)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"item", "place"}); }
  void open(const Config&, TopologyContext& context, SpoutOutputCollector& collector) override {
    out = &collector;
    name = context.getThisComponentId();
  }
  void nextTuple() override {
    if (next == items.size()) return out->finish();
    out->emit({items[next], next}, Value::list({name, next}));
    ++next;
  }
  void ack(const Value& id) override { appendLine(file, "ack " + id.toString()); }
  void fail(const Value& id) override { appendLine(file, "fail " + id.toString()); }

  std::string file, name;
  ValueList items;
  std::size_t next = 0;
  SpoutOutputCollector* out = nullptr;
};

Value anyValue(Random& random, int depth) {
  const auto bytes = [&] {
    Bytes all(random.below(std::uint64_t{1} << random.below(18)));
    for (std::uint8_t& byte : all) byte = static_cast<std::uint8_t>(random.next());
    return all;
  };
  ValueList items(depth < 3 ? random.below(3) : 0);
  for (Value& item : items) item = anyValue(random, depth + 1);
  switch (random.below(6)) {
    case 0: return static_cast<std::int64_t>(random.next()) >> random.below(64);
    case 1: return std::bit_cast<double>(random.next());
    case 2: return bytes();
    case 3: {
      const Bytes letters = bytes();
      return std::string(letters.begin(), letters.end());
    }
    case 4: return items;
    default: return ValueMap{{"", items}, {text::cat(random.next()), random.below(2) == 0}};
  }
}

/// Writes down whether each tuple is the item that its place names.
struct Comparer : BaseBasicBolt {
  Comparer(std::string path, ValueList all) : file(std::move(path)), items(std::move(all)) {}
  void prepare(const Config&, TopologyContext& given) override { context = &given; }
  void execute(const Tuple& input, BasicOutputCollector&) override {
    const std::string& id = context->getThisComponentId();
    const bool isSame = input.getValue(0) == items.at(input.get<std::size_t>(1));
    appendLine(file, text::cat(isSame ? "same " : "other ", id, " ", input.getLong(1), " ",
                               id == "near" ? 0 : context->getThisTaskIndex()));
    context->registerCounter("compared").inc();
    context->registerGauge("half").set(0.5);
    context->registerHistogram("places", {10}).update(input.getDouble(1));
  }
  std::string file;
  ValueList items;
  TopologyContext* context = nullptr;
};

struct Neighbours : CustomStreamGrouping {
  void prepare(const GroupingContext& context) override {
    tasks.assign(context.targetTasks.begin(), context.targetTasks.end());
  }
  void chooseTasks(ValuesView values, std::vector<int>& chosen) override {
    const auto place = values[1].as<std::size_t>();
    for (std::size_t step = 0; step < place % 3; ++step) chosen.push_back(tasks[(place + step) % tasks.size()]);
  }
  std::vector<int> tasks;
};

/// Keeps "reset" for longer than twice the timeout, but resets that. It forgets "forget", and keeps "late" for
/// longer than its spout's own timeout only.
struct Keeper : BaseRichBolt {
  void prepare(const Config&, TopologyContext& given, OutputCollector& collector) override {
    context = &given;
    out = &collector;
  }
  void execute(const Tuple& input) override {
    if (input.getString(0) == "forget") return;
    const int seconds = input.getString(0) == "reset" ? 11 : 3;
    for (int second = 1; second < seconds && input.getString(0) == "reset"; ++second)
      context->schedule(second * 1s, [this, input] { out->resetTimeout(input); });
    context->schedule(seconds * 1s, [this, input] { out->ack(input); });
  }
  TopologyContext* context = nullptr;
  OutputCollector* out = nullptr;
};

/// Waits inside its call for a thread of its own, which emits and acks.
struct Delegator : BaseRichBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"item", "place"}); }
  void prepare(const Config&, TopologyContext& given, OutputCollector& collector) override {
    context = &given;
    out = &collector;
  }
  void execute(const Tuple& input) override {
    const std::jthread helper([&, wake = context->waker()] {
      out->emit(input, input.getValues());
      out->ack(input);
      wake();
    });
    context->awaitWake();
  }
  TopologyContext* context = nullptr;
  OutputCollector* out = nullptr;
};

struct TaskWitness : BaseTaskHook {
  explicit TaskWitness(std::string path) : file(std::move(path)) {}
  void prepare(const Config&, TopologyContext& context) override { name = context.getThisComponentId(); }
  void emit(const EmitInfo& info) override {
    if (name == "items")
      appendLine(file, text::cat("hook emit ", info.values[1].asLong(), " ", info.outTasks.size()));
  }
  void cleanup() override { appendLine(file + ".end", "task " + name); }
  std::string file, name;
};

struct WorkerWitness : BaseWorkerHook {
  explicit WorkerWitness(std::string path) : file(std::move(path)) {}
  void start(const Config&, const WorkerContext& context) override {
    for (const int task : context.tasks) appendLine(file, text::cat("hook worker has ", task));
    appendLine(file + ".processes", std::to_string(::getpid()));
  }
  void shutdown() override { appendLine(file + ".end", "worker"); }
  std::string file;
};

/// FILE SEED
void carried(const Arguments& args) {
  const std::string& file = args.at(0);
  ValueList items{nullptr, std::nan(""), -INFINITY, "\xff", Bytes(), INT64_MIN, Bytes(3 << 20, 7), true};
  for (Random random(std::stoull(args.at(1))); items.size() < 60;) items.push_back(anyValue(random, 0));
  TopologyBuilder builder;
  builder.conf().setNumWorkers(2).setMessageTimeoutSecs(5);
  builder.addTaskHook(TaskWitness(file));
  builder.addWorkerHook(WorkerWitness(file));
  builder.setSpout("items", Items(file + ".answers", items));
  const Comparer comparer(file, items);
  builder.setBolt("custom", comparer, 3).customGrouping("items", Neighbours());
  builder.setBolt("partial", comparer, 2).setNumTasks(5).partialKeyGrouping("items", {"place"});
  builder.setBolt("hot", comparer, 2).setNumTasks(3).hotKeyGrouping("items", {"place"});
  builder.setBolt("near", comparer, 2).localFirstGrouping("items");
  builder.setBolt("delegator", Delegator()).globalGrouping("items");
  builder.setBolt("fields", comparer, 3).fieldsGrouping("delegator", {"item"});
  builder.setSpout("patient", Items(file, {"reset", "forget", "late"}));
  builder.setBolt("keeper", Keeper()).globalGrouping("patient");
  submit("carried", builder);
}

/// Emits some times, and then blocks for good.
struct Stuck : BaseRichSpout {
  explicit Stuck(ValueList all) : times(std::move(all)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"item"}); }
  void open(const Config&, TopologyContext& given, SpoutOutputCollector& collector) override {
    context = &given;
    out = &collector;
  }
  void nextTuple() override {
    for (const Value& time : std::exchange(times, {})) out->emit({time});
    context->awaitWake();
  }
  ValueList times;
  TopologyContext* context = nullptr;
  SpoutOutputCollector* out = nullptr;
};

struct WindowSizes : BaseWindowedBolt {
  explicit WindowSizes(std::string path) : file(std::move(path)) {}
  void execute(const TupleWindow& window) override {
    appendLine(file, text::cat("window ", window.getEndTimestamp(), " ", window.get().size()));
  }
  std::string file;
};

struct FlushWitness : BaseBasicBolt {
  explicit FlushWitness(std::string path) : file(std::move(path)) {}
  void prepare(const Config&, TopologyContext& context) override {
    context.onFlush(
        [this](FlushReason reason) { appendLine(file, reason == FlushReason::Drain ? "drain" : "end"); });
  }
  void execute(const Tuple&, BasicOutputCollector&) override {}
  std::string file;
};

/// Timeouts of a spout's own, a source that is blocked, and one that never ends.
void impatient(const Arguments& args) {
  TopologyBuilder builder;
  builder.setSpout("patient", Items(args.at(0), {"late"})).addConfiguration(keys::kMessageTimeout, 20);
  builder.setSpout("impatient", Items(args.at(0), {"late"}));
  builder.conf().setMessageTimeoutSecs(1);
  builder.setBolt("keeper", Keeper()).globalGrouping("patient").globalGrouping("impatient");
  builder.conf().put(keys::kIdleTimeout, 1000);
  builder.setSpout("stuck", Stuck({500}));
  builder.setSpout("ahead", Stuck({700, 5500}));
  builder.setBolt("window", windowed(WindowSizes(args.at(0))).withTumblingWindow(1s).withTimestampField("item"))
      .globalGrouping("stuck")
      .globalGrouping("ahead");
  builder.setSpout("endless", Endless([](std::int64_t n) { return teacup::sleep(20ms), Value(n); }));
  builder.setBolt("relay", relay(), 2).shuffleGrouping("endless");
  builder.setBolt("flushed", FlushWitness(args.at(0) + ".flushes")).globalGrouping("relay");
  submit("impatient", builder);
}

/// Emits `count` copies of a value, as fast as it may.
struct Flood : BaseRichSpout {
  Flood(std::string path, Value one, std::int64_t count, bool isTracked)
      : file(std::move(path)), item(std::move(one)), left(count), tracked(isTracked) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"item"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& collector) override { out = &collector; }
  void nextTuple() override {
    if (left == 0) return out->finish();
    out->emit({item}, tracked ? Value(left) : Value());
    --left;
  }
  void fail(const Value&) override { appendLine(file, "fail"); }

  std::string file;
  Value item;
  std::int64_t left;
  bool tracked;
  SpoutOutputCollector* out = nullptr;
};

struct LargeTable : BaseStateSpout {
  void synchronize(SynchronizeOutputCollector& table) override {
    const Value megabyte = Bytes(1 << 20);
    for (int key = 0; key < 300; ++key) table.add(key, megabyte);
  }
};

struct TableWitness : BaseBasicBolt {
  explicit TableWitness(std::string path) : file(std::move(path)) {}
  void prepare(const Config&, TopologyContext& context) override { table = &subscribedState(context, "table"); }
  void execute(const Tuple&, BasicOutputCollector&) override {
    appendLine(file, text::cat("table ", table->entries().size()));
  }
  std::string file;
  SubscribedState* table = nullptr;
};

/// What Storm's own queues do not survive: more bytes than a worker's heap, more work than a timeout, and a cycle.
void floods(const Arguments& args) {
  const std::string& file = args.at(0);
  const auto counter = [&](const char* name, std::int64_t all, Duration each) {
    return basicBolt({}, [=, seen = std::int64_t{0}](const Tuple&, BasicOutputCollector&) mutable {
      teacup::sleep(each);
      if (++seen == all) appendLine(file, name);
    });
  };
  TopologyBuilder builder;
  builder.conf().setNumWorkers(2).setMessageTimeoutSecs(6);
  builder.setSpout("large", Flood(file, Bytes(1 << 20), 1500, false));
  builder.setBolt("bytes", counter("bytes", 1500, 8ms)).shuffleGrouping("large");
  builder.setSpout("tracked", Flood(file, 0, 1500, true));
  builder.setBolt("work", counter("work", 1500, 10ms)).shuffleGrouping("tracked");
  const auto doubler = basicBolt({"item"}, [](const Tuple& input, BasicOutputCollector& out) {
    for (int copy = 0; copy < 2 && input.getLong(0) < 18; ++copy) out.emit({input.getLong(0) + 1});
  });
  builder.setSpout("seed", Flood(file, 0, 1, false));
  builder.setBolt("forth", doubler).shuffleGrouping("seed").shuffleGrouping("back");
  builder.setBolt("back", doubler).shuffleGrouping("forth");
  builder.setBolt("rounds", counter("rounds", ((1 << 20) - 4) / 3, {})).shuffleGrouping("back");
  builder.setStateSpout("table", LargeTable());
  builder.setBolt("subscribers", TableWitness(file), 2).allGrouping("seed").subscribeState("table");
  submit("floods", builder);
}

/// Each tuple of the cycle makes two more, for ever.
void runaway(const Arguments& args) {
  const auto doubler = basicBolt({"item"}, [](const Tuple& input, BasicOutputCollector& out) {
    out.emit(input.getValues());
    out.emit(input.getValues());
  });
  TopologyBuilder builder;
  builder.setSpout("seed", Flood(args.at(0), 0, 1, false));
  builder.setBolt("forth", doubler).shuffleGrouping("seed").shuffleGrouping("back");
  builder.setBolt("back", doubler).shuffleGrouping("forth");
  submit("runaway", builder);
}

/// It blocks in prepare and in its first execute, and notes each start.
struct Sluggard : BaseBasicBolt {
  explicit Sluggard(std::string path) : file(std::move(path)) {}
  void prepare(const Config&, TopologyContext&) override {
    appendLine(file, "start");
    std::this_thread::sleep_for(4s);
  }
  void execute(const Tuple&, BasicOutputCollector&) override { std::this_thread::sleep_for(4s); }
  std::string file;
};

void sluggish(const Arguments& args) {
  TopologyBuilder builder;
  builder.conf().put(keys::kSubprocessTimeout, 2);
  builder.setSpout("items", Items(args.at(0), {1}));
  builder.setBolt("slow", Sluggard(args.at(0))).globalGrouping("items");
  submit("sluggish", builder);
}

/// FILE: the bolt goes wrong in another way at each start of its worker.
void accidents(const Arguments& args) {
  TopologyBuilder builder;
  builder.setSpout("items", Items(args.at(0), {"poison"}));
  builder.setBolt("bystander", Delegator()).shuffleGrouping("items");
  builder
      .setBolt("victim", basicBolt({},
                                   [file = args.at(0) + ".count"](const Tuple&, BasicOutputCollector&) {
                                     appendLine(file, "");
                                     if (std::filesystem::file_size(file) == 1)
                                       static_cast<void>(std::raise(SIGSEGV));
                                     if (std::filesystem::file_size(file) == 2) throw Error("it was poisoned");
                                   }))
      .globalGrouping("items");
  submit("accidents", builder);
}

}  // namespace

Scenarios bridgeScenarios() {
  return {{"carried", carried}, {"impatient", impatient}, {"floods", floods},
          {"runaway", runaway}, {"sluggish", sluggish},   {"accidents", accidents}};
}

}  // namespace subject
