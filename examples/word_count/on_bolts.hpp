#pragma once

#include "bolts.hpp"
#include "sentence_spout.hpp"

namespace word_count {

inline teacup::StormTopology onBolts(const SentenceSpout& sentences, const ReportBolt& report) {
  teacup::TopologyBuilder builder;
  builder.setSpout("sentences", sentences).setNumTasks(1).setMaxSpoutPending(10'000);
  builder.setBolt("split", SplitBolt(), 2).shuffleGrouping("sentences");
  builder.setBolt("count", CountBolt(), 2).fieldsGrouping("split", {"word"});
  builder.setBolt("report", report).setNumTasks(1).globalGrouping("count");
  return builder.createTopology();
}

}  // namespace word_count
