#pragma once

#include "tests/support/support.hpp"

namespace teacup::tests {

/// Emits 1, 2, … up to `count`, one each 100 ms, and again those that fail. It finishes only if it `ends`.
inline Spout tenASecond(std::int64_t count, bool ends) {
  Spout spout([=, next = std::int64_t{1}](SpoutOutputCollector& out) mutable {
    if (next > count) return ends ? out.finish() : out.waitForWake();
    out.emit({next}, next);
    ++next;
    teacup::sleep(100ms);
  });
  spout.onAnswer = [](const Value& id, bool acked, SpoutOutputCollector& out) {
    if (!acked) out.emit({id}, id);
  };
  return spout;
}

inline Value firstValues(std::span<const Tuple> tuples) {
  ValueList values;
  for (const Tuple& tuple : tuples) values.push_back(tuple.getValue(0));
  return values;
}

/// Emits (all, new, expired, end).
struct ShowWindow : BaseWindowedBolt {
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override {
    declarer.declare({"all", "new", "expired", "end"});
  }
  void prepare(const Config&, TopologyContext&, OutputCollector& collector) override { out = &collector; }
  void execute(const TupleWindow& window) override {
    out->emit({firstValues(window.get()), firstValues(window.getNew()), firstValues(window.getExpired()),
               window.getEndTimestamp()});
  }
  OutputCollector* out = nullptr;
};

inline std::vector<std::string> contentsOf(const std::vector<Values>& windows) {
  std::vector<std::string> shown(windows.size());
  std::ranges::transform(windows, shown.begin(), [](const Values& window) { return window[0].toString(); });
  return shown;
}

/// A simulated topology "t", whose bolt "window" is a ShowWindow, and what that has emitted.
struct ShownWindows {
  explicit ShownWindows(TopologyBuilder builder, const Config& conf = quiet(), Simulation simulation = {})
      : config(conf), cluster(std::move(simulation)) {
    builder.setBolt("shown", basicBolt({}, [this](const Tuple& input, auto&) { firings.add(input.getValues()); }))
        .globalGrouping("window");
    cluster.submitTopology("t", conf, topology = builder.createTopology());
  }
  void upgrade(std::string_view component) {
    cluster.submitTopology("t", config.put(keys::kUpgrade, true).put(keys::kUpgradeComponent, component), topology);
  }
  std::vector<std::string> contents() { return contentsOf(firings.items()); }
  Counts countsOf(std::string_view component) { return cluster.getTopologyInfo("t").countsOf(component); }

  Notes<Values> firings;
  Config config;
  StormTopology topology;
  LocalCluster cluster;
};

/// "spout" → global → "window"
template <class SpoutSource, class Window>
TopologyBuilder intoWindow(const SpoutSource& spout, const Window& window, int spouts = 1) {
  TopologyBuilder builder;
  builder.setSpout("spout", spout, spouts);
  builder.setBolt("window", window).globalGrouping("spout");
  return builder;
}

inline Windowed<ShowWindow> tumblingOnEventTime(std::chrono::milliseconds length) {
  return windowed(ShowWindow()).withTumblingWindow(length).withTimestampField("n");
}

}  // namespace teacup::tests
