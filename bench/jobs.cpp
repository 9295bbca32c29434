// Four real jobs on each engine. bench/jobs/run.hpp says what an engine's program does.
#include <teacup/text.hpp>

#include <fstream>

#include "bench/job_data.hpp"

namespace bench {
namespace {

/// Of a bag of rows: their number, and the sum of their hashes.
using Digest = std::pair<std::size_t, std::size_t>;

Digest digestOf(const std::string& path) {
  Digest digest;
  std::ifstream rows(path);
  for (std::string row; std::getline(rows, row); ++digest.first) digest.second += std::hash<std::string>()(row);
  return digest;
}

std::vector<std::string> commandFor(const std::string& engine) {
  const bool isFlink = engine.starts_with("flink");
  if (!isFlink && !engine.starts_with("storm")) return {TEACUP_JOB_ENGINES, engine};
  const std::string classes = isFlink ? TEACUP_ROOT "/build/flink/peers.jar:" TEACUP_ROOT "/build/flink/lib/*"
                                      : TEACUP_ROOT "/build/java/peers.jar:" TEACUP_ROOT "/build/java/lib/*";
  return {"java", "-Xmx1g", "-XX:+UseParallelGC", "-cp", classes, isFlink ? "FlinkJobs" : "StormJobs", engine};
}

struct Outcome {
  std::vector<double> seconds;
  double pace = 0, megabytes = 0;
  std::map<std::int64_t, double> arrivals;
  /// Of each run.
  std::vector<Digest> rows;
};

Outcome runEngine(const std::string& engine, const std::string& job) {
  const ScratchFile out("rows");
  std::filesystem::create_directory(out.path);
  std::vector<std::string> command = commandFor(engine);
  command.insert(command.end(), {job, JobData::of(job).folder.path, out.path});
  Outcome outcome;
  warmCores();
  outcome.megabytes = Process(command, out.path + "/report").await();
  std::ifstream report(out.path + "/report");
  for (std::string line; std::getline(report, line);) {
    std::istringstream words(line);
    std::string first;
    words >> first;
    if (first == "seconds") words >> outcome.seconds.emplace_back();
    if (first == "pace") words >> outcome.pace;
    if (std::int64_t mark = 0; first == "arrival" && words >> mark) words >> outcome.arrivals[mark];
  }
  for (int run = 0; run < 5; ++run) outcome.rows.push_back(digestOf(text::cat(out.path, "/", run)));
  return outcome;
}

const Digest& rowsOfTheLoop(const std::string& job) {
  static std::map<std::string, Digest> known;
  if (!known.contains(job)) known[job] = runEngine("loop", job).rows.front();
  return known[job];
}

/// For words, from when each block was due until its count came. For windows, from when the block that closes each
/// was due until its last row came; those that only the end of the input closes are left out.
std::vector<double> latenciesOf(const Outcome& outcome, const JobData& data) {
  std::vector<double> latencies;
  std::int64_t counted = 0;
  for (const auto& [mark, seconds] : outcome.arrivals) {
    for (; data.closedBy.empty() && counted < mark; ++counted)
      latencies.push_back(seconds - static_cast<double>(counted) / outcome.pace);
    if (const auto block = std::ranges::lower_bound(data.closedBy, mark); block != data.closedBy.end())
      latencies.push_back(seconds - static_cast<double>(block - data.closedBy.begin()) / outcome.pace);
  }
  std::ranges::sort(latencies);
  return latencies;
}

Figures measureJob(const std::string& engine, const std::string& job) {
  const Digest& expected = rowsOfTheLoop(job);
  Outcome outcome = runEngine(engine, job);
  check(expected.first > 0 && outcome.seconds.size() == 3, "it has put nothing out");
  for (const Digest& rows : outcome.rows)
    check(rows == expected, text::cat("its ", rows.first, " rows are not the loop's ", expected.first));
  std::ranges::sort(outcome.seconds);
  const JobData& data = JobData::of(job);
  Figures figures{{"per_second", static_cast<double>(data.records) / outcome.seconds[1]},
                  {"megabytes", outcome.megabytes}};
  if (const std::vector<double> latencies = latenciesOf(outcome, data); !latencies.empty())
    figures["p99_us"] = latencies[latencies.size() * 99 / 100] * 1e6;
  return figures;
}

void addJobs() {
  for (const std::string job : {"wordcount", "yahoo", "nexmark5", "nexmark8"}) {
    const auto addEngine = [&](const std::string& name, const std::string& engine) {
      add(text::cat("jobs/", job, "/", name), 1, [=] { return measureJob(engine, job); });
    };
    const bool hasAllPeers = !job.starts_with("nexmark");
    addEngine("loop", "loop");
    addEngine("teacup", "teacup");
    if (hasAllPeers) addEngine("tbb", "tbb");
    for (const std::string peer : {"flink", "storm"}) {
      // scripts/bench builds them, and then says so.
      if (std::getenv(peer == "flink" ? "TEACUP_BENCH_FLINK" : "TEACUP_BENCH_STORM") == nullptr ||
          (peer == "storm" && !hasAllPeers))
        continue;
      addEngine(peer + "/plain", peer);
      if (job == "wordcount" || job == "nexmark5") addEngine(peer + "/combined", peer + "_combined");
    }
  }
}

const Suite kJobs(addJobs);

}  // namespace
}  // namespace bench
