// Word count with its splitter in Python. The argument is a Python that has pystorm:
//   python_word_count build/venv/bin/python
#include "word_count/bolts.hpp"
#include "word_count/sentence_spout.hpp"

using namespace teacup;

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>& args) {
    TopologyBuilder builder;
    builder.setSpout("sentences", word_count::SentenceSpout(nullptr, /*reliable=*/true));
    builder.setBolt("split", ShellBolt({args.empty() ? "python3" : args[0], SPLITTER}, {"word"}), 2)
        .shuffleGrouping("sentences");
    builder.setBolt("count", word_count::CountBolt(), 2).fieldsGrouping("split", {"word"});
    builder.setBolt("report", word_count::ReportBolt(SIZE_MAX, "")).globalGrouping("count");
    StormSubmitter::submitTopology("python-word-count", {}, builder.createTopology());
  });
}
