#pragma once

#include <teacup/streams.hpp>

#include "bolts.hpp"
#include "sentence_spout.hpp"

namespace word_count {

/// The same job on typed streams. Splitting and a first count are one bolt, so a word makes no tuple.
inline teacup::StormTopology onStreams(const SentenceSpout& sentences, const ReportBolt& report) {
  using namespace teacup::streams;
  StreamBuilder builder;
  builder.topology().setStateProvider(teacup::memoryStateProvider());  // Each run reads all of its text.
  builder.topology().setSpout("sentences", sentences).setNumTasks(1).setMaxSpoutPending(1000);
  // An ack waits for the next checkpoint, and meanwhile the spout must not reach its limit of pending pieces.
  if (sentences.isReliable()) builder.conf().put("topology.state.checkpoint.interval.ms", 100);
  builder.streamOf({"sentences"}, ValueMapper<std::string_view>(0), 2)
      .flatMap<teacup::Value>([](std::string_view text, auto& emit) { teacup::text::forEachWord(text, emit); })
      .mapToPair([](const teacup::Value& word) { return std::pair(word, 1); })
      .countByKey({.id = "count"})
      .to("report", report)
      .setNumTasks(1);
  return builder.build();
}

}  // namespace word_count
