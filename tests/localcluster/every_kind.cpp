#include "tests/localcluster/every_kind.hpp"

#include <deque>

namespace teacup::tests::every_kind {
namespace {

void see(Record& record, const std::string& component, const Value& value) {
  const std::scoped_lock lock(record.mutex);
  ++record.seen[component][value];
}

/// Resumes from what was acked.
class DurableSpout : public BaseRichSpout {
 public:
  DurableSpout(Record& record, Duration pause) : record_(&record), pause_(pause) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"line"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override {
    out_ = &out;
    const std::scoped_lock lock(record_->mutex);
    for (std::int64_t line = 0; line < kLines; ++line) {
      if (!record_->acked.contains(line)) due_.push_back(line);
    }
  }
  void nextTuple() override {
    if (due_.empty()) return out_->finish();
    out_->emit({due_.front()}, due_.front());
    due_.pop_front();
    teacup::sleep(pause_);
  }
  void ack(const Value& id) override {
    const std::scoped_lock lock(record_->mutex);
    record_->acked.insert(id.asLong());
  }
  void fail(const Value& id) override { due_.push_back(id.asLong()); }

 private:
  Record* record_;
  Duration pause_;
  SpoutOutputCollector* out_ = nullptr;
  std::deque<std::int64_t> due_;
};

/// Waits in its prepare, amid its emits, and in its cleanup.
class Split : public BaseBasicBolt {
 public:
  Split(Record& record, const Shape& shape) : record_(&record), shape_(shape) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"word"}); }
  void prepare(const Config&, TopologyContext& context) override {
    context_ = &context;
    waitByChance();
    const std::scoped_lock lock(record_->mutex);
    ++record_->prepares;
  }
  void execute(const Tuple& line, BasicOutputCollector& out) override {
    for (int word = 0; word < kWordsInALine; ++word) {
      out.emit({line.getLong(0) * kWordsInALine + word});
      waitByChance();
    }
  }
  void cleanup() override {
    shape_.cleanupsHang && context_->random().below(4) == 0 ? context_->awaitWake() : teacup::sleep(shape_.pause);
    const std::scoped_lock lock(record_->mutex);
    ++record_->cleanups;
  }

 private:
  void waitByChance() {
    const std::size_t choice = context_->random().below(12);
    if (choice == 0) teacup::sleep(shape_.pause);
    if (choice != 1) return;
    {
      const std::scoped_lock lock(record_->mutex);
      record_->sleepers.push_back(context_->waker());
    }
    context_->awaitWake();
  }

  Record* record_;
  Shape shape_;
  TopologyContext* context_ = nullptr;
};

Bolt alarmClock(Record& record, Duration interval) {
  Bolt bolt = sink();
  bolt.onPrepare = [&record, interval](Bolt& self) {
    self.context->scheduleEvery(interval, [&record] {
      std::unique_lock lock(record.mutex);
      const std::vector<TaskWaker> sleepers = std::exchange(record.sleepers, {});
      lock.unlock();
      for (const TaskWaker& sleeper : sleepers) sleeper();
    });
  };
  return bolt;
}

struct Window : BaseWindowedBolt {
  explicit Window(Record& given) : record(&given) {}
  void execute(const TupleWindow& window) override {
    for (const Tuple& tuple : window.get()) see(*record, "window", tuple.getValue(0));
  }
  Record* record;
};

struct Table : BaseStateSpout {
  void synchronize(SynchronizeOutputCollector& table) override {
    for (int line = 0; line < kLines; ++line) table.add(line, -line);
  }
};

struct LookUp : BaseBasicBolt {
  explicit LookUp(Record& given) : record(&given) {}
  void prepare(const Config&, TopologyContext& context) override { table = &subscribedState(context, "table"); }
  void execute(const Tuple& line, BasicOutputCollector&) override {
    see(*record, "look-up", table->get(line.getValue(0)));
  }
  Record* record;
  const SubscribedState* table = nullptr;
};

/// Batch n has the numbers from 1 to n.
struct Batches : BaseBatchSpout {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"batch", "n"}); }
  bool hasBatch(std::int64_t number) override { return number < kBatches; }
  void emitBatch(BatchId id, BatchOutputCollector& out) override {
    for (int n = 1; n <= id.number; ++n) out.emit({id, n});
  }
};

struct BatchTotal : BaseBatchBolt {
  BatchTotal(Record& given, Duration wait) : record(&given), pause(wait) {}
  void prepare(const Config&, TopologyContext&, BatchOutputCollector&, BatchId id) override { number = id.number; }
  void execute(const Tuple& input) override {
    teacup::sleep(pause);
    total += input.getLong(1);
  }
  void finishBatch() override {
    const std::scoped_lock lock(record->mutex);
    record->batchTotals.insert({number, total});
  }
  Record* record;
  Duration pause;
  std::int64_t number = 0, total = 0;
};

auto counter(Record& record, const std::string& name) {
  return basicBolt({}, [&record, name](const Tuple& input, auto&) { see(record, name, input.getValue(0)); });
}

}  // namespace

TopologyBuilder build(Record& record, const Shape& shape) {
  TopologyBuilder builder;
  builder.setSpout("lines", DurableSpout(record, shape.pause));
  builder.setBolt("split", Split(record, shape), 2).setNumTasks(3).localOrShuffleGrouping("lines");
  builder.setBolt("alarm", alarmClock(record, 20 * shape.pause)).shuffleGrouping("lines");
  builder.setBolt("count", counter(record, "count"), 2).setNumTasks(4).fieldsGrouping("split", {"word"});
  builder.setBolt("store", Tally()).setNumTasks(2).fieldsGrouping("split", {"word"});
  builder.setBolt("window", windowed(Window(record)).withTumblingWindow(20ms)).shuffleGrouping("lines");
  builder.setStateSpout("table", Table());
  builder.setBolt("look-up", LookUp(record)).setNumTasks(2).shuffleGrouping("lines").subscribeState("table");
  builder.setSpout("batches", Batches());
  builder.setBolt("total", BatchTotal(record, 5 * shape.pause)).globalGrouping("batches");
  if (shape.withChild) {
    builder.setBolt("child", ShellBolt(pystorm("relay"), {"line"})).shuffleGrouping("lines");
    builder.setBolt("after child", counter(record, "child")).shuffleGrouping("child");
  }
  builder.setStateProvider(record.state);
  builder.conf().put(keys::kCheckpointInterval, 100 * shape.pause / 1ms);
  return builder;
}

}  // namespace teacup::tests::every_kind
