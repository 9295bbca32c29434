// storm_word_count CORPUS FOLDER acked|unacked|exactly_once bolts|streams --submit HOST:PORT
// Word count without end, as ClusterWordCount.java has it. Each second, every counting task adds the time and the
// words that it has counted to a file of its own in FOLDER.
#include <teacup/streams.hpp>
#include <teacup/teacup.hpp>
#include <teacup/text.hpp>

#include <fstream>

#include "bench/plain_words.hpp"

namespace {

using namespace teacup;

template <class Base>
class Lines : public Base {
 public:
  Lines(std::string corpus, bool tracked) : corpus_(std::move(corpus)), tracked_(tracked) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"line"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override {
    constexpr std::size_t kLines = 200'000;
    out_ = &out;
    std::ifstream file(corpus_);
    for (std::string line; lines_.size() < kLines && std::getline(file, line);) lines_.push_back(line);
  }
  void nextTuple() override {
    ++sent_;
    out_->emit({lines_[sent_ % lines_.size()]}, tracked_ ? Value(sent_) : Value());
  }

 private:
  std::string corpus_;
  bool tracked_;
  std::vector<std::string> lines_;
  std::size_t sent_ = 0;
  SpoutOutputCollector* out_ = nullptr;
};

/// For exactly once. Its lines are made up, so it has no position to keep.
struct StatefulLines : Lines<BaseStatefulSpout> {
  using Lines::Lines;
  void initState(KeyValueState&) override {}
};

/// It takes words, or words with their counts so far.
class Count : public BaseBasicBolt {
 public:
  explicit Count(std::string folder) : file_(std::move(folder)) {}
  void prepare(const Config&, TopologyContext& context) override {
    file_ += text::cat("/", context.getThisTaskId());
    context.scheduleEvery(std::chrono::seconds(1), [this] {
      std::ofstream(file_, std::ios::app)
          << text::cat(std::chrono::duration<double>(now().time_since_epoch()).count(), " ", words_, "\n");
    });
  }
  void execute(const Tuple& input, BasicOutputCollector&) override {
    std::int64_t& count = counts_[input.getValue(0)];
    const std::int64_t more = input.size() == 1 ? 1 : input.getLong(1) - count;
    count += more;
    words_ += more;
  }

 private:
  std::string file_;
  bench::WordCounts counts_;
  std::int64_t words_ = 0;
};

void submit(const std::vector<std::string>& args) {
  streams::StreamBuilder typed;
  TopologyBuilder& builder = typed.topology();
  if (args.at(2) == "exactly_once") {
    builder.conf().put("teacup.guarantee", "exactly-once");
    builder.setSpout("lines", StatefulLines(args.at(0), false));
  } else {
    builder.setSpout("lines", Lines<BaseRichSpout>(args.at(0), args.at(2) == "acked"));
  }
  if (args.at(3) == "streams") {
    typed.streamOf({"lines"}, streams::ValueMapper<std::string_view>(0), 2)
        .flatMap<std::string_view>([](std::string_view line, auto& emit) { bench::forEachWord(line, emit); })
        .mapToPair([](std::string_view word) { return std::pair(word, 1); })
        .countByKey()
        .to("count", Count(args.at(1)), 2);
  } else {
    builder.setBolt("split", bench::PlainSplitBolt(), 2).shuffleGrouping("lines");
    builder.setBolt("count", Count(args.at(1)), 2).fieldsGrouping("split", {"word"});
  }
  StormSubmitter::submitTopology("words", {}, typed.build());
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, submit); }
