#pragma once

// Topologies with one realistic bug each. `fixed` gives the corrected twin.
#include <teacup/testkit.hpp>

#include <set>

namespace gallery {

using namespace teacup;
using namespace std::chrono_literals;
using testkit::CompletedTopology;
using testkit::require;

struct Exhibit {
  StormTopology topology;
  testkit::CompleteOptions run;
  testkit::Check check;
};

/// A rich bolt from a function.
template <class Function>
class RichBolt : public BaseRichBolt {
 public:
  RichBolt(Fields fields, Function function) : fields_(std::move(fields)), function_(std::move(function)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare(fields_); }
  void prepare(const Config&, TopologyContext&, OutputCollector& out) override { out_ = &out; }
  void execute(const Tuple& input) override { function_(input, *out_); }

 private:
  Fields fields_;
  Function function_;
  OutputCollector* out_ = nullptr;
};

inline TopologyBuilder fedWith(std::initializer_list<std::string> fields) {
  TopologyBuilder builder;
  builder.setSpout("in", testkit::FeederSpout(fields));
  return builder;
}

/// Each key's highest count must be how often it came in.
inline void requireRightCounts(const CompletedTopology& result) {
  std::map<Value, std::int64_t> wanted, got;
  for (const Values& input : result.inputs("in")) ++wanted[input[0]];
  for (const Values& count : result.readTuples("count")) got[count[0]] = std::max(got[count[0]], count[1].asLong());
  require(got == wanted, "the counts are not those of the input");
}

/// Two tasks each count some of a word's tuples.
inline Exhibit countBehindShuffle(bool fixed) {
  TopologyBuilder builder = fedWith({"word"});
  BoltDeclarer count =
      builder.setBolt("count",
                      basicBolt({"word", "count"},
                                [seen = std::map<Value, int>()](const Tuple& in, auto& out) mutable {
                                  out.emit({in.getValue(0), ++seen[in.getValue(0)]});
                                }),
                      2);
  fixed ? count.fieldsGrouping("in", {"word"}) : count.shuffleGrouping("in");
  return {builder.createTopology(),
          {.mockedSources = {{"in", {{"a"}, {"b"}, {"c"}, {"a"}, {"b"}, {"a"}}}}},
          requireRightCounts};
}

/// A join takes it that an order always arrives before its payment, which goes the longer way.
inline Exhibit joinAssumesOrder(bool fixed) {
  TopologyBuilder builder = fedWith({"order"});
  builder.setBolt("pay", basicBolt({"order"}, [](const Tuple& in, auto& out) { out.emit(in.getValues()); }))
      .shuffleGrouping("in");
  builder
      .setBolt("join", basicBolt({"order"},
                                 [fixed, halves = std::set<Value>()](const Tuple& in, auto& out) mutable {
                                   const bool isPayment = in.getSourceComponent() == "pay";
                                   if ((fixed || isPayment) && halves.contains(in.getValue(0)))
                                     out.emit(in.getValues());
                                   if (fixed || !isPayment) halves.insert(in.getValue(0));
                                 }))
      .globalGrouping("in")
      .globalGrouping("pay");
  return {
      builder.createTopology(), {.mockedSources = {{"in", {{1}, {2}, {3}}}}}, [](const CompletedTopology& result) {
        require(result.readTuples("join").size() == result.inputs("in").size(),
                "an order was never joined with its payment");
      }};
}

/// An early return skips the ack.
inline Exhibit forgottenAck(bool fixed) {
  TopologyBuilder builder = fedWith({"word"});
  builder
      .setBolt("filter", RichBolt({"word"},
                                  [fixed](const Tuple& in, OutputCollector& out) {
                                    if (in.getString(0) == "the") return fixed ? out.ack(in) : void();
                                    out.emit(in, in.getValues());
                                    out.ack(in);
                                  }))
      .shuffleGrouping("in");
  return {builder.createTopology(),
          {.mockedSources = {{"in", {{"over"}, {"the"}, {"lazy"}, {"dog"}}}}},
          [](const CompletedTopology& result) { require(result.failed("in").empty(), "a message failed"); }};
}

/// A replay is counted again, because the counter does not remember what it has seen.
inline Exhibit doubleCountOnReplay(bool fixed) {
  TopologyBuilder builder = fedWith({"page", "visit"});
  builder
      .setBolt("count", basicBolt({"page", "count"},
                                  [fixed, visits = std::map<Value, std::multiset<Value>>()](const Tuple& in,
                                                                                            auto& out) mutable {
                                    std::multiset<Value>& seen = visits[in.getValue(0)];
                                    if (!fixed || !seen.contains(in.getValue(1))) seen.insert(in.getValue(1));
                                    out.emit({in.getValue(0), seen.size()});
                                  }))
      .fieldsGrouping("in", {"page"});
  builder.setBolt("store", basicBolt({}, [](const Tuple&, auto&) {})).shuffleGrouping("count");
  return {builder.createTopology(),
          {.mockedSources = {{"in", {{"/", 1}, {"/tea", 2}, {"/", 3}}}},
           .replayFailed = true,
           .faults = {Fault::drop("count", "store", 0.1, 2)}},
          requireRightCounts};
}

/// Without its anchor, a lost tuple is never replayed.
inline Exhibit lostAnchor(bool fixed) {
  TopologyBuilder builder = fedWith({"event"});
  builder
      .setBolt("parse", RichBolt({"event"},
                                 [fixed](const Tuple& in, OutputCollector& out) {
                                   fixed ? out.emit(in, in.getValues()) : out.emit(in.getValues());
                                   out.ack(in);
                                 }))
      .shuffleGrouping("in");
  builder.setBolt("store", basicBolt({"event"}, [](const Tuple& in, auto& out) { out.emit(in.getValues()); }))
      .shuffleGrouping("parse");
  return {builder.createTopology(),
          {.mockedSources = {{"in", {{1}, {2}, {3}, {4}}}},
           .replayFailed = true,
           .faults = {Fault::drop("parse", "store", 0.1, 2)}},
          [](const CompletedTopology& result) {
            require(result.readTuples("store").size() == result.inputs("in").size(), "an event was never stored");
          }};
}

/// A tick flushes the buffer. The bolt takes it that the tick of second n comes after the tuples of that second.
inline Exhibit flushRacesTick(bool fixed) {
  TopologyBuilder builder = fedWith({"second"});
  builder
      .setBolt("clock", basicBolt({"second"},
                                  [](const Tuple& in, auto& out) {
                                    teacup::sleep(TimePoint(std::chrono::seconds(in.getLong(0))) - teacup::now());
                                    out.emit(in.getValues());
                                  }))
      .shuffleGrouping("in");
  builder
      .setBolt("buffer", RichBolt({"second"},
                                  [fixed, held = std::vector<Tuple>(), ticks = 0](const Tuple& in,
                                                                                  OutputCollector& out) mutable {
                                    if (!in.isTick()) return held.push_back(in);
                                    ++ticks;
                                    for (const Tuple& tuple : std::exchange(held, {})) {
                                      if (fixed || tuple.getLong(0) == ticks) out.emit(tuple, tuple.getValues());
                                      out.ack(tuple);
                                    }
                                  }))
      .shuffleGrouping("clock")
      .addConfiguration("topology.tick.tuple.freq.secs", 1);
  return {
      builder.createTopology(), {.mockedSources = {{"in", {{1}, {2}, {3}}}}}, [](const CompletedTopology& result) {
        require(result.readTuples("buffer").size() == result.inputs("in").size(), "a tuple missed its flush");
      }};
}

/// Two updates of one account overtake each other in parallel tasks, and the older one wins.
inline Exhibit staleWrite(bool fixed) {
  TopologyBuilder builder = fedWith({"account", "version"});
  BoltDeclarer enrich = builder.setBolt(
      "enrich", basicBolt({"account", "version"}, [](const Tuple& in, auto& out) { out.emit(in.getValues()); }), 2);
  fixed ? enrich.fieldsGrouping("in", {"account"}) : enrich.shuffleGrouping("in");
  builder
      .setBolt("write",
               basicBolt({"account", "version"}, [](const Tuple& in, auto& out) { out.emit(in.getValues()); }))
      .globalGrouping("enrich");
  return {builder.createTopology(),
          {.mockedSources = {{"in", {{"ann", 1}, {"ann", 2}, {"ann", 3}, {"ann", 4}}}}},
          [](const CompletedTopology& result) {
            require(result.inputs("in").empty() || result.readTuples("write").back() == result.inputs("in").back(),
                    "an old version was written last");
          }};
}

/// A tuple is acked while it is only in memory, so a crash loses it for good.
inline Exhibit ackBeforeWrite(bool fixed) {
  TopologyBuilder builder = fedWith({"row"});
  class Writer : public BaseRichBolt {
   public:
    explicit Writer(bool acksEarly) : acksEarly_(acksEarly) {}
    void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"row"}); }
    void prepare(const Config&, TopologyContext& context, OutputCollector& out) override {
      out_ = &out;
      context.onFlush([this](FlushReason) {
        for (const Tuple& row : std::exchange(rows_, {})) {
          out_->emit(row.getValues());
          if (!acksEarly_) out_->ack(row);
        }
      });
    }
    void execute(const Tuple& row) override {
      rows_.push_back(row);
      if (acksEarly_) out_->ack(row);
    }

   private:
    bool acksEarly_;
    OutputCollector* out_ = nullptr;
    std::vector<Tuple> rows_;
  };
  builder.setBolt("write", Writer(!fixed)).shuffleGrouping("in");
  return {builder.createTopology(),
          {.mockedSources = {{"in", {{1}, {2}, {3}, {4}}}},
           .replayFailed = true,
           .faults = {Fault::crash("write", 0.2)}},
          [](const CompletedTopology& result) {
            require(result.readTuples("write").size() >= result.inputs("in").size(),
                    "an acked row was never written");
          }};
}

inline const std::map<std::string, Exhibit (*)(bool fixed)> kExhibits = {
    {"CountBehindShuffle", countBehindShuffle},
    {"JoinAssumesOrder", joinAssumesOrder},
    {"ForgottenAck", forgottenAck},
    {"DoubleCountOnReplay", doubleCountOnReplay},
    {"LostAnchor", lostAnchor},
    {"FlushRacesTick", flushRacesTick},
    {"StaleWrite", staleWrite},
    {"AckBeforeWrite", ackBeforeWrite}};

}  // namespace gallery
