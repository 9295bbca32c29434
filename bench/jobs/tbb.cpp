// The quickest way that oneTBB has: each thread counts blocks into a table of its own, and the tables are merged
// once, at the end. So there is no result before then, and no latency to measure.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include "bench/jobs/records.hpp"
#include "bench/jobs/run.hpp"

namespace bench::jobs {
namespace {

/// `count` is given a block, and its thread's table and parser.
template <class Table, class Count>
Table countInParallel(Run& run, const Count& count) {
  struct Own {
    Run::Buffer buffer;
    Table table;
    AdParser parse;
  };
  tbb::enumerable_thread_specific<Own> threads;
  tbb::parallel_for(std::size_t{0}, run.blocks(), [&](std::size_t block) {
    Own& own = threads.local();
    count(run.read(block, own.buffer), own.table, own.parse);
  });
  Table all = std::move(threads.begin()->table);
  for (auto other = std::next(threads.begin()); other != threads.end(); ++other) {
    for (const auto& [key, number] : other->table) all[key] += number;
  }
  run.stop();
  return all;
}

void tbbWordCount(Run& run) {
  const auto counts = countInParallel<WordCounts>(run, [](std::string_view block, WordCounts& table, AdParser&) {
    forEachWord(block, [&](std::string_view word) { ++table[word]; });
  });
  for (const auto& [word, count] : counts) run.write(word.asString(), count);
}

void tbbYahoo(Run& run) {
  using Views = boost::unordered_flat_map<std::pair<std::int64_t, std::int64_t>, std::int64_t>;
  const Campaigns campaigns(run.data());
  const auto views = countInParallel<Views>(run, [&](std::string_view block, Views& table, AdParser& parse) {
    forEachLine(block, [&](std::string_view line) {
      const AdEvent event = parse(line);
      if (event.type == "view") ++table[{roundUp(event.time, kWindow), campaigns.of(event.ad)}];
    });
  });
  for (const auto& [key, count] : views) run.write(key.first, key.second, count);
}

}  // namespace

void addTbbPrograms(Programs& programs) {
  programs.insert({{"tbb/wordcount", tbbWordCount}, {"tbb/yahoo", tbbYahoo}});
}

}  // namespace bench::jobs
