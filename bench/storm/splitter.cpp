// storm_splitter CORPUS RESULT [COMMAND…] --submit HOST:PORT
// Sentences go to a splitter on Apache Storm: ours, or the shell command that is given to Storm in its place. The
// spout writes to RESULT how many were acked in a second, after a warm-up.
#include <teacup/text.hpp>

#include <fstream>

#include "examples/word_count/bolts.hpp"

namespace {

using namespace teacup;

class TimedSentences : public BaseRichSpout {
 public:
  TimedSentences(std::string corpus, std::string result) : corpus_(std::move(corpus)), result_(std::move(result)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"sentence"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override {
    out_ = &out;
    std::ifstream file(corpus_);
    for (std::string line; lines_.size() < kTotal && std::getline(file, line);) lines_.push_back(line);
  }
  void nextTuple() override {
    for (int burst = 0; burst < 20 && sent_ < kTotal; ++burst, ++sent_)
      out_->emit({lines_[sent_ % lines_.size()]}, sent_);
  }
  void ack(const Value&) override {
    if (++acked_ == kWarmUp) start_ = now();
    if (acked_ == kTotal)
      writeTextFile(result_, text::cat(static_cast<double>(kTotal - kWarmUp) /
                                       std::chrono::duration<double>(now() - start_).count()));
  }

 private:
  static constexpr std::size_t kWarmUp = 60'000, kTotal = 160'000;
  std::string corpus_, result_;
  std::vector<std::string> lines_;
  std::size_t sent_ = 0, acked_ = 0;
  TimePoint start_;
  SpoutOutputCollector* out_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, [](const std::vector<std::string>& args) {
    TopologyBuilder builder;
    builder.setSpout("sentences", TimedSentences(args.at(0), args.at(1))).setMaxSpoutPending(100);
    const ComponentObject splitter = args.size() > 2
                                         ? componentObject(ShellBolt({args.begin() + 2, args.end()}, {"word"}))
                                         : componentObject(word_count::SplitBolt());
    builder.setBolt("split", splitter).shuffleGrouping("sentences");
    StormSubmitter::submitTopology("splitter", {}, builder.createTopology());
  });
}
