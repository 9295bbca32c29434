#include <teacup/text.hpp>

#include <tbb/flow_graph.h>
#include <tbb/global_control.h>

#include "bench/support.hpp"

namespace bench {
namespace {

class Tally : public BaseBasicBolt {
 public:
  explicit Tally(std::vector<WordCounts>& results) : results_(&results) {}
  void prepare(const Config&, TopologyContext& context) override {
    index_ = static_cast<std::size_t>(context.getThisTaskIndex());
  }
  void execute(const Tuple& input, BasicOutputCollector&) override { ++counts_[input.getValue(0)]; }
  void cleanup() override { (*results_)[index_] = std::move(counts_); }

 private:
  std::vector<WordCounts>* results_;
  std::size_t index_ = 0;
  WordCounts counts_;
};

using CountTable = ValueTable<std::int64_t>;

WordCounts countsIn(const CountTable& table) {
  WordCounts counts;
  table.forEach([&](const Value& word, std::int64_t count) { counts[word] = count; });
  return counts;
}

void countRun(std::span<const Value> words, CountTable& counts) {
  counts.update(words, [](std::size_t /*row*/, std::int64_t& count) { ++count; });
}

class RunSplitter : public BaseColumnBolt {
 public:
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"word"}); }
  void execute(const ColumnRun& lines, BasicOutputCollector& out) override {
    text_.clear();
    for (const Value& line : lines.getColumn(0)) text_.append(line.asString()).push_back('\n');
    text::splitWords(text_, [&](std::span<const Value> words) { out.emitRun({words}); });
  }

 private:
  std::string text_;
};

class RunTally : public BaseColumnBolt {
 public:
  explicit RunTally(std::vector<WordCounts>& results) : results_(&results) {}
  void prepare(const Config&, TopologyContext& context) override {
    index_ = static_cast<std::size_t>(context.getThisTaskIndex());
  }
  void execute(const ColumnRun& words, BasicOutputCollector&) override { countRun(words.getColumn(0), counts_); }
  void cleanup() override { (*results_)[index_] = countsIn(counts_); }

 private:
  std::vector<WordCounts>* results_;
  std::size_t index_ = 0;
  CountTable counts_;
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

/// oneTBB runs with the splitter and the table of the bolts that take one tuple at a time.
struct PlainTools {
  using Table = WordCounts;
  static void split(std::span<const std::string> lines, const auto& take) {
    for (const std::string& line : lines) forEachWord(line, take);
  }
  static void count(std::span<const Value> words, Table& counts) {
    for (const Value& word : words) ++counts[word];
  }
  static WordCounts countsOf(const Table& table) { return table; }
};

/// It also runs with those of the bolts that use runs.
struct VectorTools {
  using Table = CountTable;
  static void split(std::span<const std::string> lines, const auto& take) {
    std::string joined;
    for (const std::string& line : lines) joined.append(line).push_back('\n');
    text::forEachWord(joined, take);
  }
  static void count(std::span<const Value> words, Table& counts) { countRun(words, counts); }
  static WordCounts countsOf(const Table& table) { return countsIn(table); }
};

/// Batches of lines go in, and a batch of copied words comes out for each of two counters, chosen by the hash of
/// the whole word. A limiter keeps the batches in cache.
template <class Tools>
void runTbbGraph(const Corpus& corpus, std::size_t linesInBatch, std::array<typename Tools::Table, 2>& counts) {
  namespace flow = tbb::flow;
  using Words = std::shared_ptr<std::vector<Value>>;
  flow::graph graph;
  std::size_t next = 0;
  flow::input_node<std::size_t> source(graph, [&](tbb::flow_control& control) {
    if (next >= corpus.lines.size()) control.stop();
    return std::exchange(next, next + linesInBatch);
  });
  flow::limiter_node<std::size_t> limiter(graph, 16);
  const auto counter = [&](typename Tools::Table& own) {
    return flow::function_node<Words>(graph, flow::serial,
                                      [&own](const Words& words) { Tools::count(*words, own); });
  };
  flow::function_node<Words> first = counter(counts[0]), second = counter(counts[1]);
  flow::function_node<std::size_t> split(graph, 2, [&](std::size_t from) {
    std::array<Words, 2> out;
    for (Words& words : out) (words = std::make_shared<Words::element_type>())->reserve(linesInBatch * 7);
    const std::size_t count = std::min(linesInBatch, corpus.lines.size() - from);
    Tools::split(std::span(corpus.lines).subspan(from, count),
                 [&](Value word) { out[word.hash() >> 32 & 1]->push_back(std::move(word)); });
    first.try_put(out[0]);
    second.try_put(out[1]);
  });
  flow::make_edge(source, limiter);
  flow::make_edge(limiter, split);
  flow::make_edge(first, limiter.decrementer());
  source.activate();
  graph.wait_for_all();
}

template <class Tools>
double tbbFlowGraph(std::size_t linesInBatch) {
  const Corpus& corpus = Corpus::get();
  std::array<typename Tools::Table, 2> counts;
  const double seconds = timed([&] { runTbbGraph<Tools>(corpus, linesInBatch, counts); });
  corpus.verify({Tools::countsOf(counts[0]), Tools::countsOf(counts[1])}, 1);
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
  ComponentObject split = componentObject(PlainSplitBolt());
  ComponentObject count = shape.stateful ? componentObject(StatefulTally(counts)) : componentObject(Tally(counts));
  if (shape.usesRuns) {
    split = componentObject(RunSplitter());
    count = componentObject(RunTally(counts));
  }
  builder.setBolt("split", split, shape.executors).shuffleGrouping("lines");
  builder.setBolt("count", count, shape.executors).fieldsGrouping("split", {"word"});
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
  for (const std::size_t lines : {64U, 256U, 1024U, 4096U}) {
    rate(text::cat("tbb/", lines), [lines] { return tbbFlowGraph<PlainTools>(lines); });
    rate(text::cat("tbb_vector/", lines), [lines] { return tbbFlowGraph<VectorTools>(lines); });
  }
  teacup("runs", {.usesRuns = true});
  teacup("runs_acked", {.usesRuns = true, .acking = true});
  teacup("runs_executors64", {.usesRuns = true, .executors = 64});
  teacup("teacup", {});
  teacup("acked", {.acking = true});
  teacup("executors64", {.executors = 64});
  teacup("workers4", {.conf = Config().setNumWorkers(4)});
}

const Suite kWordCounts(addWordCounts);

}  // namespace
}  // namespace bench
