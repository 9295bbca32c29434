#pragma once

#include <teacup/testkit.hpp>

#include <sstream>

using namespace teacup;

inline StormTopology wordCount() {
  auto split = basicBolt({"word"}, [](const Tuple& in, BasicOutputCollector& out) {
    std::istringstream line{std::string(in.getString(0))};
    for (std::string word; line >> word;) out.emit({word});
  });
  auto count = basicBolt({"word", "count"},
                         [seen = std::map<Value, int>()](const Tuple& in, BasicOutputCollector& out) mutable {
                           out.emit({in.getValue(0), ++seen[in.getValue(0)]});
                         });
  TopologyBuilder builder;
  builder.setSpout("lines", testkit::FeederSpout({"line"}));
  builder.setBolt("split", split, 2).shuffleGrouping("lines");
  builder.setBolt("count", count, 2).fieldsGrouping("split", {"word"});
  return builder.createTopology();
}
