#pragma once

// Jobs with state or time, and one realistic bug each. `fixed` gives the corrected twin. None comes with inputs or
// with expected values.
#include <teacup/state/timer_bolt.hpp>
#include <teacup/testkit.hpp>
#include <teacup/windows/aggregate_bolt.hpp>

namespace gallery {

using namespace teacup;
using namespace std::chrono_literals;

struct Job {
  StormTopology topology;
  testkit::GeneratedInputs inputs = {};
};

/// Stands for a connector's spout. The kit puts its own records in its place.
class Source : public BaseStatefulSpout {
 public:
  explicit Source(Fields fields) : fields_(std::move(fields)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare(fields_); }
  void initState(KeyValueState&) override {}
  void nextTuple() override {}

 private:
  Fields fields_;
};

inline TopologyBuilder exactlyOnceFrom(const Fields& fields) {
  TopologyBuilder builder;
  builder.conf().put("teacup.guarantee", "exactly-once");
  builder.setSpout("in", Source(fields));
  return builder;
}

/// A stateful bolt from a function of an input and the state.
template <class Function>
class Updating : public BaseStatefulBolt {
 public:
  explicit Updating(Function function) : function_(std::move(function)) {}
  void prepare(const Config&, TopologyContext&, OutputCollector& out) override { out_ = &out; }
  void initState(KeyValueState& state) override { state_ = &state; }
  void execute(const Tuple& input) override {
    function_(input, *state_);
    out_->ack(input);
  }

 private:
  Function function_;
  OutputCollector* out_ = nullptr;
  KeyValueState* state_ = nullptr;
};

/// The count is stored, but it goes on from a plain member, which starts again at 0 after a restart.
inline Job countInPlainMember(bool fixed) {
  const auto count = [fixed, counts = std::map<Value, std::int64_t>()](const Tuple& in,
                                                                       KeyValueState& state) mutable {
    const Value& word = in.getValue(0);
    counts[word] = (fixed ? state.get(word, 0).asLong() : counts[word]) + 1;
    state.put(word, counts[word]);
  };
  TopologyBuilder builder = exactlyOnceFrom({"word"});
  builder.setBolt("count", Updating(count), 2).fieldsGrouping("in", {"word"});
  return {builder.createTopology()};
}

/// Readings come up to five seconds out of order, but the window waits only for one. A quick run hides that.
inline Job lagTooSmall(bool fixed) {
  TopologyBuilder builder = exactlyOnceFrom({"sensor", "time"});
  AggregateBolt count = AggregateBolt().count("readings");
  count.withTumblingWindow(10s).withKeyFields({"sensor"}).withTimestampField("time").withLag(fixed ? 5s : 1s);
  builder.setBolt("count", count).fieldsGrouping("in", {"sensor"});
  return {builder.createTopology(), testkit::GeneratedInputs().withDisorder(5s)};
}

/// Visits are counted by page, but grouped by user, so each task has a part of a page's count.
inline Job keyDiffersFromGrouping(bool fixed) {
  const auto count = [](const Tuple& in, KeyValueState& state) {
    const Value& page = in.getValueByField("page");
    state.put(page, state.get(page, 0).asLong() + 1);
  };
  TopologyBuilder builder = exactlyOnceFrom({"user", "page"});
  builder.setBolt("count", Updating(count), 2).fieldsGrouping("in", {fixed ? "page" : "user"});
  return {builder.createTopology()};
}

/// A total adds up the results of windows. When the input grows and the job is run again, a window fires again with
/// its whole result, and the total has some sales twice.
inline Job furtherFiringAddedTwice(bool fixed) {
  TopologyBuilder builder;
  builder.conf().put("teacup.guarantee", "exactly-once");
  builder.setSpout("in", Source({"time", "cents"})).addConfiguration("teacup.source.finite", true);
  AggregateBolt sum = AggregateBolt().sum("cents", "takings");
  sum.withTumblingWindow(1h).withTimestampField("time");
  if (fixed) sum.withFurtherFirings(FurtherFirings::Parts);
  builder.setBolt("hourly", sum).globalGrouping("in");
  const auto add = [](const Tuple& in, KeyValueState& state) {
    state.put("total", state.get("total", 0).asLong() + in.getLongByField("takings"));
  };
  builder.setBolt("total", Updating(add)).globalGrouping("hourly");
  return {builder.createTopology()};
}

/// A timer at the end of each minute emits the user's count. But by the time that the watermark lets it fire, the
/// count has clicks of later minutes too.
inline Job timerTakesLaterRecords(bool fixed) {
  class ClicksByMinute : public BaseTimerBolt {
   public:
    explicit ClicksByMinute(bool keepsMinutesApart) : keepsMinutesApart_(keepsMinutesApart) {}
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
      declarer.declare({"user", "end", "clicks"});
    }
    std::optional<EventTime> getEventTime() const override { return EventTime{.field = "time", .lag = 2s}; }
    void prepare(const Config&, TopologyContext&, OutputCollector& out) override { out_ = &out; }
    void initState(KeyValueState& state) override { state_ = &state; }
    void initTimers(KeyedTimers& timers) override { timers_ = &timers; }
    void execute(const Tuple& click) override {
      const std::int64_t end = (click.getLongByField("time") / 60'000 + 1) * 60'000;
      const Value entry = entryFor(click.getValue(0), end);
      state_->put(entry, state_->get(entry, 0).asLong() + 1);
      timers_->set({KeyedTimer::Domain::EventTime, end, click.getValue(0)});
      out_->ack(click);
    }
    void onTimer(const KeyedTimer& timer) override {
      const Value entry = entryFor(timer.key, timer.time);
      out_->emit({timer.key, timer.time, state_->get(entry, 0)});
      state_->remove(entry);
    }

   private:
    Value entryFor(const Value& user, std::int64_t end) const {
      return keepsMinutesApart_ ? Value::list({user, end}) : user;
    }

    bool keepsMinutesApart_;
    OutputCollector* out_ = nullptr;
    KeyValueState* state_ = nullptr;
    KeyedTimers* timers_ = nullptr;
  };
  TopologyBuilder builder = exactlyOnceFrom({"user", "time"});
  builder.setBolt("count", ClicksByMinute(fixed), 2).fieldsGrouping("in", {"user"});
  return {builder.createTopology()};
}

/// The latest price of each item is kept. Of two prices with the same time, the one that arrives last wins.
inline Job tieGoesByArrival(bool fixed) {
  TopologyBuilder builder = exactlyOnceFrom({"item", "time", "price"});
  const auto parse = [](const Tuple& in, BasicOutputCollector& out) { out.emit(in.getValues()); };
  builder.setBolt("parse", basicBolt({"item", "time", "price"}, parse), 2).shuffleGrouping("in");
  const auto keepLatest = [fixed](const Tuple& in, KeyValueState& state) {
    const Value offer = Value::list({in.getLongByField("time"), in.getLongByField("price")});
    const Value latest = state.get(in.getValue(0), offer);
    const bool isLater = fixed ? offer >= latest : offer.asList()[0] >= latest.asList()[0];
    if (isLater) state.put(in.getValue(0), offer);
  };
  builder.setBolt("latest", Updating(keepLatest), 2).fieldsGrouping("parse", {"item"});
  return {builder.createTopology()};
}

inline const std::map<std::string, Job (*)(bool fixed)> kJobs = {
    {"CountInPlainMember", countInPlainMember},         {"LagTooSmall", lagTooSmall},
    {"KeyDiffersFromGrouping", keyDiffersFromGrouping}, {"FurtherFiringAddedTwice", furtherFiringAddedTwice},
    {"TimerTakesLaterRecords", timerTakesLaterRecords}, {"TieGoesByArrival", tieGoesByArrival}};

}  // namespace gallery
