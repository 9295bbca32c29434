#pragma once

#include <teacup/teacup.hpp>

#include <benchmark/benchmark.h>

#include "bench/plain_words.hpp"

namespace bench {

using namespace teacup;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

using Figures = std::map<std::string, double>;

/// `full`, or a small part of it in a run that only checks the results.
std::size_t scaled(std::size_t full);
/// Registers a benchmark. It fails the run by throwing. The report takes the median of its repetitions.
void add(const std::string& name, int repetitions, std::function<Figures()> measure);
/// At namespace scope, has `addAll` called once the command line has been read.
struct Suite {
  explicit Suite(void (*addAll)());
};
void check(bool holds, const std::string& what);

/// Calls of malloc so far, by all threads.
std::uint64_t allocations();
double residentMegabytes();
double heapMegabytes();
/// Returns the most that the process grows by during `run`.
double peakMegabytes(const std::function<void()>& run);

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}
/// Returns once all cores run at the same time. Some virtual machines keep a process on one until it has been busy.
void warmCores();
/// Times one run on warm cores. The benchmark also reports its "cores": processor time over wall time.
double timed(const std::function<void()>& run);
/// The median of many short runs, in microseconds.
double medianMicroseconds(std::size_t runs, const std::function<void()>& run);

/// Ranks from 0, with the probability of rank r in proportion to 1 / (r + 1).
std::vector<std::uint32_t> zipfRanks(std::size_t count, std::size_t distinct);
/// A different word of 2 to 12 letters for each rank.
std::string wordOfRank(std::uint32_t rank);

/// 10 million Zipf words out of 100,000, ten to a line.
struct Corpus {
  static const Corpus& get();
  /// Throws unless the parts add up to the right counts.
  void verify(const std::vector<WordCounts>& parts, int passes) const;

  std::vector<std::string> lines;
  std::size_t words = 0;
  WordCounts counts;
};

/// A spout from a function.
template <class Next>
class LoopSpout : public BaseRichSpout {
 public:
  explicit LoopSpout(Next next) : next_(std::move(next)) {}
  void declareOutputFields(OutputFieldsDeclarer& declarer) const override { declarer.declare({"value"}); }
  void open(const Config&, TopologyContext&, SpoutOutputCollector& out) override { out_ = &out; }
  void nextTuple() override { next_(*out_); }

 private:
  Next next_;
  SpoutOutputCollector* out_ = nullptr;
};

/// Emits the numbers below `count`.
inline auto countingSpout(std::size_t count, bool reliable = false) {
  return LoopSpout([count, reliable, next = std::size_t{0}](SpoutOutputCollector& out) mutable {
    if (next == count) return out.finish();
    out.emit({next}, reliable ? Value(next) : Value());
    ++next;
  });
}
inline auto relayBolt() {
  return basicBolt({"value"}, [](const Tuple& input, BasicOutputCollector& out) { out.emit(input.getValues()); });
}
inline auto sinkBolt() {
  return basicBolt({}, [](const Tuple&, BasicOutputCollector&) {});
}

/// Submits, completes and kills. The time from the submission to the completion is timed().
double complete(LocalCluster& cluster, const TopologyBuilder& builder, const std::string& sink,
                std::size_t expected);

struct WordCountShape {
  /// The bolts read columns and emit runs.
  bool usesRuns = false;
  bool acking = false;
  int executors = 2;
  bool stateful = false;
  /// The spout keeps its position in its state.
  bool rewinds = false;
  Config conf = {};
  int passes = 1;
  /// Runs while the topology does; the result is dropped at its end.
  std::function<std::shared_ptr<void>(LocalCluster&)> companion = {};
};
/// Words a second.
double teacupWordCount(const WordCountShape& shape);

}  // namespace bench
