#pragma once

#include <teacup/streams.hpp>

#include <sstream>

namespace starter {

using namespace teacup::streams;
using namespace std::chrono_literals;

inline std::vector<std::string> wordsOf(std::string_view line) {
  std::istringstream words{std::string(line)};
  return {std::istream_iterator<std::string>(words), {}};
}

/// Adds the words of each 2 s to totals that are checkpointed, and looks up the words that are asked for. The
/// spouts emit (line) and (word).
template <class LineSpout, class QuerySpout>
teacup::StormTopology statefulWordCount(LineSpout lines, QuerySpout queries) {
  StreamBuilder builder;
  auto totals = builder.newStream("lines", lines, ValueMapper<std::string_view>(0), 2)
                    .flatMap(wordsOf)
                    .mapToPair([](const std::string& word) { return std::pair(word, 1); })
                    .window(TumblingWindows::of(2s))
                    .countByKey()
                    .updateStateByKey(0, std::plus(), {.id = "totals"});
  totals.toPairStream().emitAs("counts");
  builder.newStream("queries", queries, ValueMapper<std::string>(0)).stateQuery(totals).emitAs("answers");
  return builder.build();
}

}  // namespace starter
