#include <teacup/text.hpp>

#include <tbb/flow_graph.h>
#include <tbb/global_control.h>

#include "bench/support.hpp"
#include "examples/word_count/bolts.hpp"

namespace bench {
namespace {

using word_count::forEachWord;
using word_count::WordCounts;

class Tally : public BaseBasicBolt {
 public:
  explicit Tally(std::vector<WordCounts>& results) : results_(&results) {}
  void prepare(const Config&, TopologyContext& context) override {
    index_ = static_cast<std::size_t>(context.getThisTaskIndex());
  }
  void execute(const Tuple& input, BasicOutputCollector&) override { ++counts_[input.getValue(0)]; }
  void executeRun(TupleRun& run, OutputCollector& out) override {
    const std::span<const Tuple> words = run.takeAll();
    for (const Tuple& word : words) ++counts_[word.getValue(0)];
    for (const Tuple& word : words) out.ack(word);
  }
  void cleanup() override { (*results_)[index_] = std::move(counts_); }

 private:
  std::vector<WordCounts>* results_;
  std::size_t index_ = 0;
  WordCounts counts_;
};

class StatefulTally : public BaseStatefulBolt {
 public:
  explicit StatefulTally(std::vector<WordCounts>& results) : results_(&results) {}
  void prepare(const Config&, TopologyContext& context, OutputCollector& out) override {
    result_ = &(*results_)[static_cast<std::size_t>(context.getThisTaskIndex())];
    out_ = &out;
  }
  void initState(KeyValueState& state) override { state_ = &state; }
  void execute(const Tuple& input) override {
    state_->put(input.getValue(0), state_->get(input.getValue(0), 0).asLong() + 1);
    out_->ack(input);
  }
  void cleanup() override {
    state_->forEach([this](const Value& word, const Value& count) { (*result_)[word] = count.asLong(); });
  }

 private:
  std::vector<WordCounts>* results_;
  WordCounts* result_ = nullptr;
  OutputCollector* out_ = nullptr;
  KeyValueState* state_ = nullptr;
};

class RewindingLines : public BaseStatefulSpout {
 public:
  explicit RewindingLines(int passes) : passes_(static_cast<std::size_t>(passes)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"value"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override { out_ = &out; }
  void initState(KeyValueState& state) override { state_ = &state; }
  void nextTuple() override {
    const auto next = static_cast<std::size_t>(state_->get("next", 0).asLong());
    if (next == lines_->size() * passes_) return out_->finish();
    out_->emit({(*lines_)[next % lines_->size()]});
    state_->put("next", next + 1);
  }

 private:
  const std::vector<std::string>* lines_ = &Corpus::get().lines;
  std::size_t passes_;
  SpoutOutputCollector* out_ = nullptr;
  KeyValueState* state_ = nullptr;
};

double plainLoop() {
  const Corpus& corpus = Corpus::get();
  std::vector<WordCounts> counts(1);
  const double seconds = timed([&] {
    for (const std::string& line : corpus.lines)
      forEachWord(line, [&](std::string_view word) { ++counts[0][word]; });
  });
  corpus.verify(counts, 1);
  return static_cast<double>(corpus.words) / seconds;
}

/// Batches of lines go in, and a batch of copied words comes out for each of two counters, chosen by the hash of
/// the whole word. A limiter keeps the batches in cache.
void runTbbGraph(const Corpus& corpus, std::size_t linesInBatch, std::vector<WordCounts>& counts) {
  namespace flow = tbb::flow;
  using Words = std::shared_ptr<std::vector<Value>>;
  flow::graph graph;
  std::size_t next = 0;
  flow::input_node<std::size_t> source(graph, [&](tbb::flow_control& control) {
    if (next >= corpus.lines.size()) control.stop();
    return std::exchange(next, next + linesInBatch);
  });
  flow::limiter_node<std::size_t> limiter(graph, 16);
  const auto counter = [&](WordCounts& own) {
    return flow::function_node<Words>(graph, flow::serial, [&own](const Words& words) {
      for (const Value& word : *words) ++own[word];
    });
  };
  flow::function_node<Words> first = counter(counts[0]), second = counter(counts[1]);
  flow::function_node<std::size_t> split(graph, 2, [&](std::size_t from) {
    std::array<Words, 2> out;
    for (Words& words : out) (words = std::make_shared<Words::element_type>())->reserve(linesInBatch * 7);
    for (std::size_t i = from; i < std::min(from + linesInBatch, corpus.lines.size()); ++i)
      forEachWord(corpus.lines[i], [&](std::string_view text) {
        Value word = text;
        out[word.hash() >> 32 & 1]->push_back(std::move(word));
      });
    first.try_put(out[0]);
    second.try_put(out[1]);
  });
  flow::make_edge(source, limiter);
  flow::make_edge(limiter, split);
  flow::make_edge(first, limiter.decrementer());
  source.activate();
  graph.wait_for_all();
}

double tbbFlowGraph(std::size_t linesInBatch) {
  const Corpus& corpus = Corpus::get();
  std::vector<WordCounts> counts(2);
  const double seconds = timed([&] { runTbbGraph(corpus, linesInBatch, counts); });
  corpus.verify(counts, 1);
  return static_cast<double>(corpus.words) / seconds;
}

}  // namespace

double teacupWordCount(const WordCountShape& shape) {
  const Corpus& corpus = Corpus::get();
  std::vector<WordCounts> counts(static_cast<std::size_t>(shape.executors));
  TopologyBuilder builder;
  builder.conf() = shape.conf;
  const LoopSpout lines([&corpus, acking = shape.acking, passes = shape.passes,
                         next = std::size_t{0}](SpoutOutputCollector& out) mutable {
    if (passes == 0) return out.finish();
    out.emit({corpus.lines[next]}, acking ? Value(next) : Value());
    if (++next == corpus.lines.size()) next = 0, --passes;
  });
  builder.setSpout("lines", shape.rewinds ? componentObject(RewindingLines(shape.passes)) : componentObject(lines));
  builder.setBolt("split", word_count::SplitBolt(), shape.executors).shuffleGrouping("lines");
  builder
      .setBolt("count", shape.stateful ? componentObject(StatefulTally(counts)) : componentObject(Tally(counts)),
               shape.executors)
      .fieldsGrouping("split", {"word"});
  LocalCluster cluster;
  const std::shared_ptr<void> companion = shape.companion ? shape.companion(cluster) : nullptr;
  const std::size_t words = corpus.words * static_cast<std::size_t>(shape.passes);
  const double seconds = complete(cluster, builder, "count", words);
  corpus.verify(counts, shape.passes);
  return static_cast<double>(words) / seconds;
}

namespace {

void addWordCounts() {
  const auto rate = [](const std::string& name, const std::function<double()>& measure) {
    add("wordcount/" + name, 7, [measure] { return Figures{{"per_second", measure()}}; });
  };
  const auto teacup = [&](const std::string& name, const WordCountShape& shape) {
    rate(name, [shape] { return teacupWordCount(shape); });
  };
  rate("loop", plainLoop);
  for (const std::size_t lines : {64U, 256U, 1024U, 4096U})
    rate(text::cat("tbb/", lines), [lines] { return tbbFlowGraph(lines); });
  teacup("teacup", {});
  teacup("acked", {.acking = true});
  teacup("executors64", {.executors = 64});
  teacup("workers4", {.conf = Config().setNumWorkers(4)});
}

const Suite kWordCounts(addWordCounts);

}  // namespace
}  // namespace bench
