#include <teacup/files/text_reader.hpp>
#include <teacup/text.hpp>

#include <sys/resource.h>

#include <thread>

#include "bench/support.hpp"

namespace bench {
namespace {
bool brief = false;
bool anyFailed = false;
std::optional<double> coresUsed;

std::vector<void (*)()>& suites() {
  static std::vector<void (*)()> all;
  return all;
}

/// Of this process's threads, and of the children that it has waited for.
double processorSeconds() {
  double seconds = 0;
  for (const int whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    ::getrusage(whose, &usage);
    for (const timeval& part : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(part.tv_sec) + static_cast<double>(part.tv_usec) / 1e6;
  }
  return seconds;
}

}  // namespace

Suite::Suite(void (*addAll)()) { suites().push_back(addAll); }

void warmCores() {
  if (brief) return;
  const unsigned cores = std::thread::hardware_concurrency();
  std::vector<std::jthread> spinners(cores);
  for (std::jthread& spinner : spinners) {
    spinner = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  for (const Clock::time_point start = Clock::now(); secondsSince(start) < 3;) {
    const double before = processorSeconds();
    const Clock::time_point since = Clock::now();
    std::this_thread::sleep_for(40ms);
    if (processorSeconds() - before > 0.85 * cores * secondsSince(since)) return;
  }
}

double timed(const std::function<void()>& run) {
  warmCores();
  const double before = processorSeconds();
  const Clock::time_point start = Clock::now();
  run();
  const double seconds = secondsSince(start);
  coresUsed = (processorSeconds() - before) / seconds;
  return seconds;
}

std::size_t scaled(std::size_t full) { return brief ? std::max<std::size_t>(full / 200, 2) : full; }

void check(bool holds, const std::string& what) {
  if (!holds) throw Error(what);
}

void add(const std::string& name, int repetitions, std::function<Figures()> measure) {
  const auto run = [name, measure = std::move(measure)](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) {
      try {
        coresUsed.reset();
        for (const auto& [figure, value] : measure()) state.counters[figure] = value;
        if (coresUsed) state.counters["cores"] = *coresUsed;
      } catch (const std::exception& error) {
        anyFailed = true;
        std::cerr << name << ": " << error.what() << '\n';
        state.SkipWithError(error.what());
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(1)
      ->Repetitions(brief ? 1 : repetitions)
      ->Unit(benchmark::kMillisecond);
}

double medianMicroseconds(std::size_t runs, const std::function<void()>& run) {
  std::vector<double> times(scaled(runs));
  for (double& time : times) {
    const Clock::time_point start = Clock::now();
    run();
    time = secondsSince(start) * 1e6;
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

double complete(LocalCluster& cluster, const TopologyBuilder& builder, const std::string& sink,
                std::size_t expected) {
  const double seconds = timed([&] {
    cluster.submitTopology("bench", {}, builder.createTopology());
    cluster.awaitCompletion("bench");
  });
  const std::uint64_t arrived = cluster.getTopologyInfo("bench").countsOf(sink).executed;
  check(arrived == expected, text::cat(arrived, " tuples arrived instead of ", expected));
  cluster.killTopology("bench");
  return seconds;
}

}  // namespace bench

// Besides Google Benchmark's flags: --brief only checks the results, and --corpus FILE writes word count's text.
int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const std::vector<std::string> args(argv + 1, argv + argc);
  if (args.size() == 2 && args[0] == "--corpus") {
    teacup::writeTextFile(args[1], teacup::text::join(bench::Corpus::get().lines, "\n") + "\n");
    return 0;
  }
  bench::brief = args == std::vector<std::string>{"--brief"};
  if (!bench::brief && benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  for (const auto addAll : bench::suites()) addAll();
  const std::size_t ran = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return ran == 0 || bench::anyFailed ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
